/** Finds elements by how they look: from a picture file, or from the pixels that a point was chosen in. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, explained, factsOf } from "../../core/errors.ts";
import { centre, contains, grown, moved, type Rect } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { encodeImage, type Frame } from "../../vision/image.ts";
import { type Detection, textOfPhrases } from "../../vision/scene.ts";
import { findTemplate, loadTemplate, type Template } from "../../vision/template.ts";
import type { Desktop } from "../desktop.ts";
import { type Capture, captureRegion, isFlat, patchOf, readRegion, type Region } from "./capture-region.ts";
import { blankParts, hasNoTree, regionsOf, rootOf } from "./search-regions.ts";

/** A control that is known by other means, with its box in its surface. */
export interface Known {
  element: Element;
  box: Rect;
}

/** How far from its place a picture is looked for again. */
const DRIFT = 6;

/** Reads the picture file once in a call, under the call's grants. */
function templateAt({ templates, access }: Desktop, path: string): Promise<Template> {
  const load = async (): Promise<Template> => {
    const goal = `use the picture ${quote(path)}`;
    const bytes = await explained(goal, () => access.readPicture!(path));
    try {
      return await loadTemplate(bytes);
    } catch (error) {
      throw new AgentError({ ...factsOf(error), goal });
    }
  };
  if (!templates.has(path)) templates.set(path, load());
  return templates.get(path)!;
}

/** The named controls of the surface: from its tree, and by OCR where that is blank. */
export async function knownIn(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  { read = true } = {},
): Promise<Known[]> {
  const root = surface.kind === "popup" ? undefined : await rootOf(desktop, deadline, surface);
  const tree = root && !hasNoTree(root) ? root : undefined;
  const controls = (tree ? descendants(tree) : []).filter(({ role, name, children }) =>
    role !== "generic" && (name || role === "textbox" || role === "button") &&
    (!children.length || ["combobox", "spinbutton", "tab", "menuitem"].includes(role))
  );
  const known: Known[] = (await regionsOf(desktop, deadline, surface, controls))
    .map(({ element, part }) => ({ element, box: part! }));
  if (!read || !desktop.vision.strategies.includes("ocr")) return known;
  for (const place of tree ? await blankParts(desktop, deadline, surface, tree) : [{ surface }]) {
    const seen = await captureRegion(desktop, deadline, place);
    for (const element of seen ? await readRegion(desktop, deadline, place, seen) : []) {
      known.push({ element, box: desktop.vision.placeOf(element.id)!.box });
    }
  }
  return known;
}

/** What stands there decides whether a click needs a yes, and whether it may be made at all. */
async function thingAt(
  desktop: Desktop,
  deadline: Deadline,
  { surface }: Region,
  { seen, box, greyed }: { seen: Capture; box: Rect; greyed: boolean },
): Promise<Detection> {
  const control = (await knownIn(desktop, deadline, surface, { read: false }))
    .findLast((one) => contains(one.box, centre(box)))?.element;
  const name = control?.name ??
    textOfPhrases(await (await desktop.vision.reader()).read(patchOf(seen, box)!, deadline.signal));
  const disabled = greyed || control?.states.includes("disabled");
  return { role: "img", name, box, states: disabled ? ["disabled"] : [] };
}

/** `undefined` stands for a patch of one colour. */
async function stillThere(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  thing: Detection,
  template: Template | undefined,
): Promise<Detection | undefined> {
  const seen = await captureRegion(desktop, deadline, {
    surface,
    part: template ? grown(thing.box, DRIFT) : thing.box,
  });
  if (!seen || !template) return seen && !seen.partial && isFlat(seen.frame) ? thing : undefined;
  const [match] = await findTemplate(seen.frame, template);
  return match && { ...thing, states: match.greyed ? ["disabled"] : thing.states };
}

export async function findPicture(
  desktop: Desktop,
  deadline: Deadline,
  place: Region,
  { path, seen }: { path: string; seen: Capture },
): Promise<Element[]> {
  const template = await templateAt(desktop, path);
  const things = [];
  for (const { box, greyed } of await findTemplate(seen.frame, template)) {
    things.push(await thingAt(desktop, deadline, place, { seen, box: moved(box, seen.area), greyed }));
  }
  return desktop.vision.register(
    place.surface,
    things,
    "template",
    (thing) => (later, surface) => stillThere(desktop, later, surface, thing, template),
  );
}

async function templateOf(patch: Frame): Promise<Template | undefined> {
  return await loadTemplate(await encodeImage(patch, "png")).catch(() => undefined);
}

/** The element for a box that was chosen in an earlier glimpse, if the box still looks as it did there. */
export async function elementOfChoice(
  desktop: Desktop,
  deadline: Deadline,
  place: Region,
  choice: { seen: Capture; box: Rect; known: Known[]; by: Element["foundBy"] },
): Promise<Element | undefined> {
  const { seen, box, known, by } = choice;
  const control = known.find((one) => contains(one.box, centre(box)) && contains(box, centre(one.box)))
    ?.element;
  const patch = patchOf(seen, box);
  if (!patch) return;
  const template = await templateOf(patch);
  const thing = control
    ? { ...control, box }
    : await thingAt(desktop, deadline, place, { seen, box, greyed: false });
  if (!await stillThere(desktop, deadline, place.surface, thing, template)) return;
  if (control) return { ...control, pointedAtBy: by };
  const again = (later: Deadline, surface: WindowInfo): Promise<Detection | undefined> =>
    stillThere(desktop, later, surface, thing, template);
  return desktop.vision.register(place.surface, [thing], by, () => again)[0];
}

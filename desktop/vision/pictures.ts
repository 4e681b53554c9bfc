/** Finds elements by how they look: from a picture file, or from the pixels that a point was chosen in. */
import type { Context } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { centre, contains, grown, moved, type Rect } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { explained, readRealFile } from "../../runtime/disk.ts";
import { encodeImage, type Frame } from "../../vision/image.ts";
import { textOfPhrases, type Thing } from "../../vision/scene.ts";
import { findTemplate, loadTemplate, type Template } from "../../vision/template.ts";
import type { Desktop } from "../desktop.ts";
import { type Glimpse, glimpse, isFlat, patchOf, type Place, readPlace } from "./capture-region.ts";
import { blankParts, isBlind, placesOf, rootOf } from "./search-regions.ts";
import type { Looking } from "./vision.ts";

/** A control that is known by other means, with its box in its surface. */
export interface Known {
  element: Element;
  box: Rect;
}

/** How far from its place a picture is looked for again. */
const DRIFT = 6;

const templates = new WeakMap<Context, Map<string, Promise<Template>>>();

/** The file is read once in a call, under the call's grants. */
function templateAt(context: Looking, path: string): Promise<Template> {
  const loaded = templates.get(context) ?? new Map<string, Promise<Template>>();
  templates.set(context, loaded);
  const load = async (): Promise<Template> => {
    const goal = `use the picture ${quote(path)}`;
    const bytes = await explained(
      goal,
      async () => readRealFile(await context.permissions!.path("read", path)),
    );
    return await loadTemplate(bytes).catch((error) => {
      throw new AgentError(`Cannot ${goal}:${messageOf(error).replace(/^Cannot [^:]*:/, "")}`);
    });
  };
  if (!loaded.has(path)) loaded.set(path, load());
  return loaded.get(path)!;
}

/** The named controls of the surface: from its tree, and by OCR where that is blank. */
export async function knownIn(
  desktop: Desktop,
  context: Context,
  surface: WindowInfo,
  { read = true } = {},
): Promise<Known[]> {
  const root = surface.kind === "popup" ? undefined : await rootOf(desktop, context, surface);
  const tree = root && !isBlind(root) ? root : undefined;
  const controls = (tree ? descendants(tree) : []).filter(({ role, name, children }) =>
    role !== "generic" && (name || role === "textbox" || role === "button") &&
    (!children.length || ["combobox", "spinbutton", "tab", "menuitem"].includes(role))
  );
  const known: Known[] = (await placesOf(desktop, context, surface, controls))
    .map(({ element, part }) => ({ element, box: part! }));
  if (!read || !desktop.sight.rungs.includes("ocr")) return known;
  for (const place of tree ? await blankParts(desktop, context, surface, tree) : [{ surface }]) {
    const seen = await glimpse(desktop, context, place);
    for (const element of seen ? await readPlace(desktop, context, place, seen) : []) {
      known.push({ element, box: desktop.sight.placeOf(element.id)!.box });
    }
  }
  return known;
}

/** What stands there decides whether a click needs a yes, and whether it may be made at all. */
async function thingAt(
  desktop: Desktop,
  context: Context,
  { surface }: Place,
  { seen, box, greyed }: { seen: Glimpse; box: Rect; greyed: boolean },
): Promise<Thing> {
  const control = (await knownIn(desktop, context, surface, { read: false }))
    .findLast((one) => contains(one.box, centre(box)))?.element;
  const name = control?.name ??
    textOfPhrases(await (await desktop.sight.reader()).read(patchOf(seen, box)!, context.signal));
  const disabled = greyed || control?.states.includes("disabled");
  return { role: "img", name, box, states: disabled ? ["disabled"] : [] };
}

/** `undefined` stands for a patch of one colour. */
async function stillThere(
  desktop: Desktop,
  context: Context,
  surface: WindowInfo,
  thing: Thing,
  template: Template | undefined,
): Promise<Thing | undefined> {
  const seen = await glimpse(desktop, context, {
    surface,
    part: template ? grown(thing.box, DRIFT) : thing.box,
  });
  if (!seen || !template) return seen && !seen.partial && isFlat(seen.frame) ? thing : undefined;
  const [match] = await findTemplate(seen.frame, template);
  return match && { ...thing, states: match.greyed ? ["disabled"] : thing.states };
}

export async function findPicture(
  desktop: Desktop,
  context: Looking,
  place: Place,
  { path, seen }: { path: string; seen: Glimpse },
): Promise<Element[]> {
  const template = await templateAt(context, path);
  const things = [];
  for (const { box, greyed } of await findTemplate(seen.frame, template)) {
    things.push(await thingAt(desktop, context, place, { seen, box: moved(box, seen.area), greyed }));
  }
  return desktop.sight.register(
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
  context: Context,
  place: Place,
  choice: { seen: Glimpse; box: Rect; known: Known[]; by: Element["seen"] },
): Promise<Element | undefined> {
  const { seen, box, known, by } = choice;
  const control = known.find((one) => contains(one.box, centre(box)) && contains(box, centre(one.box)))
    ?.element;
  const patch = patchOf(seen, box);
  if (!patch) return;
  const template = await templateOf(patch);
  const thing = control
    ? { ...control, box }
    : await thingAt(desktop, context, place, { seen, box, greyed: false });
  if (!await stillThere(desktop, context, place.surface, thing, template)) return;
  if (control) return { ...control, chosen: by };
  const again = (later: Context, surface: WindowInfo): Promise<Thing | undefined> =>
    stillThere(desktop, later, surface, thing, template);
  return desktop.sight.register(place.surface, [thing], by, () => again)[0];
}

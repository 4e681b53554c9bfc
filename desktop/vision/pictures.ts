/** Finds elements by their pixels: from a picture file, or from the capture in which a box was chosen. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, type FoundBy, type Role } from "../../core/element.ts";
import { AgentError, explained, factsOf } from "../../core/errors.ts";
import { centre, contains, offsetBy, type Rect, withMargin } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { encodeImage, type Frame } from "../../vision/image.ts";
import { type Detection, textOfPhrases } from "../../vision/scene.ts";
import { findTemplate, loadTemplate, type Template } from "../../vision/template.ts";
import type { Desktop } from "../desktop.ts";
import { hasNoTree, readWholeTree } from "../tree.ts";
import {
  type Capture,
  captureRegion,
  cropToBox,
  isOneColour,
  readRegion,
  type Region,
} from "./capture-region.ts";
import { findBlankRegions, regionsOf } from "./search-regions.ts";

/** A control that is known from the tree or by OCR, with its box in its surface. */
export interface KnownControl {
  element: Element;
  box: Rect;
}

/** A picture is searched for again within this many pixels of where it was. */
const MAX_DRIFT = 6;
/** Elements of these roles count as one control although they have children. */
const COMPOSITE_ROLES: ReadonlySet<Role> = new Set(["combobox", "spinbutton", "tab", "menuitem"]);

async function readTemplate({ access }: Desktop, path: string): Promise<Template> {
  const goal = `use the picture ${quote(path)}`;
  const bytes = await explained(goal, () => access.readPicture!(path));
  try {
    return await loadTemplate(bytes);
  } catch (error) {
    throw new AgentError({ ...factsOf(error), goal });
  }
}

/** Reads the picture file once in a call, under the call's grants. */
function cachedTemplate(desktop: Desktop, path: string): Promise<Template> {
  if (!desktop.templates.has(path)) desktop.templates.set(path, readTemplate(desktop, path));
  return desktop.templates.get(path)!;
}

function isControl({ role, name, children }: Element): boolean {
  if (role === "generic") return false;
  if (!name && role !== "textbox" && role !== "button") return false;
  return !children.length || COMPOSITE_ROLES.has(role);
}

/**
 * Returns the controls of the surface: from its tree, and unless `ocr` is false, by OCR where the tree is
 * blank.
 */
export async function findKnownControls(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  { ocr = true } = {},
): Promise<KnownControl[]> {
  const root = surface.kind === "popup" ? undefined : await readWholeTree(desktop, deadline, surface);
  const tree = root && !hasNoTree(root) ? root : undefined;
  const controls = tree ? descendants(tree).filter(isControl) : [];
  const controlRegions = await regionsOf(desktop, deadline, surface, controls);
  const known = controlRegions.map(({ element, part }) => ({ element, box: part }));
  if (!ocr || !desktop.vision.strategies.includes("ocr")) return known;
  const blankRegions = tree ? await findBlankRegions(desktop, deadline, surface, tree) : [{ surface }];
  for (const region of blankRegions) {
    const capture = await captureRegion(desktop, deadline, region);
    if (!capture) continue;
    for (const element of await readRegion(desktop, deadline, region, capture)) {
      known.push({ element, box: desktop.vision.locationOf(element.id)!.box });
    }
  }
  return known;
}

/**
 * Describes what is in a box. The name comes from the tree or else from OCR, and decides whether a click needs
 * confirmation and whether it is allowed at all.
 */
async function detectionAt(
  desktop: Desktop,
  deadline: Deadline,
  { surface }: Region,
  { capture, box, greyed }: { capture: Capture; box: Rect; greyed: boolean },
): Promise<Detection> {
  const controls = await findKnownControls(desktop, deadline, surface, { ocr: false });
  const control = controls.findLast((known) => contains(known.box, centre(box)))?.element;
  let name = control?.name;
  if (name === undefined) {
    const reader = await desktop.vision.ocrReader();
    name = textOfPhrases(await reader.read(cropToBox(capture, box)!, deadline.signal));
  }
  const disabled = greyed || control?.states.includes("disabled");
  return { role: "img", name, box, states: disabled ? ["disabled"] : [] };
}

/** Finds an earlier detection again by its pixels. A missing `template` stands for a box of one colour. */
async function redetectByTemplate(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  detection: Detection,
  template: Template | undefined,
): Promise<Detection | undefined> {
  const part = template ? withMargin(detection.box, MAX_DRIFT) : detection.box;
  const capture = await captureRegion(desktop, deadline, { surface, part });
  if (!capture) return undefined;
  if (!template) return !capture.partial && isOneColour(capture.frame) ? detection : undefined;
  const [match] = await findTemplate(capture.frame, template);
  if (!match) return undefined;
  return { ...detection, states: match.greyed ? ["disabled"] : detection.states };
}

/** Returns an element for each spot of the capture that looks like the picture file. */
export async function findPicture(
  desktop: Desktop,
  deadline: Deadline,
  region: Region,
  { path, capture }: { path: string; capture: Capture },
): Promise<Element[]> {
  const template = await cachedTemplate(desktop, path);
  const detections = [];
  for (const { box, greyed } of await findTemplate(capture.frame, template)) {
    detections.push(
      await detectionAt(desktop, deadline, region, { capture, box: offsetBy(box, capture.area), greyed }),
    );
  }
  return desktop.vision.register(
    region.surface,
    detections,
    "template",
    (laterDeadline, surface, detection) =>
      redetectByTemplate(desktop, laterDeadline, surface, detection, template),
  );
}

/** Returns `undefined` for pixels that make no template, such as those of one colour. */
async function templateOf(frame: Frame): Promise<Template | undefined> {
  const png = await encodeImage(frame, "png");
  return await loadTemplate(png).catch(() => undefined);
}

/**
 * Returns the element for a box that was chosen in an earlier capture, if the box still looks as it did
 * there.
 */
export async function elementInBox(
  desktop: Desktop,
  deadline: Deadline,
  region: Region,
  { capture, box, controls, foundBy }: {
    capture: Capture;
    box: Rect;
    controls: KnownControl[];
    foundBy: FoundBy;
  },
): Promise<Element | undefined> {
  const control = controls.find((known) =>
    contains(known.box, centre(box)) && contains(box, centre(known.box))
  )?.element;
  const pixels = cropToBox(capture, box);
  if (!pixels) return undefined;
  const template = await templateOf(pixels);
  const detection = control
    ? { ...control, box }
    : await detectionAt(desktop, deadline, region, { capture, box, greyed: false });
  const redetect = (currentDeadline: Deadline, surface: WindowInfo): Promise<Detection | undefined> =>
    redetectByTemplate(desktop, currentDeadline, surface, detection, template);
  if (!await redetect(deadline, region.surface)) return undefined;
  if (control) return { ...control, pointedAtBy: foundBy };
  const [element] = desktop.vision.register(region.surface, [detection], foundBy, redetect);
  return element;
}

/** Reads the choice of a drop-down from the screen, where its program does not tell it. */
import type { Deadline } from "../../core/deadline.ts";
import type { Details, Element } from "../../core/element.ts";
import { withMargin } from "../../core/geometry.ts";
import { withoutArrow } from "../../vision/scene.ts";
import type { Desktop } from "../desktop.ts";
import { chainOf } from "../rows.ts";
import { captureRegion, readPhrases } from "./capture-region.ts";
import { regionsOf } from "./search-regions.ts";

const BORDER = 3;

/** Returns `undefined` if the drop-down is covered or out of view. */
async function readChoiceByOcr(
  desktop: Desktop,
  deadline: Deadline,
  dropDown: Element,
): Promise<Pick<Details, "value" | "confidence"> | undefined> {
  const window = (await desktop.windows(deadline)).find(({ id }) => {
    const root = desktop.shared.trees.get(id);
    return root && chainOf(root, dropDown.id).length > 0;
  });
  if (!window || !desktop.vision.strategies.includes("ocr")) return undefined;
  const [region] = await regionsOf(desktop, deadline, window, [dropDown]);
  if (!region) return undefined;
  // The arrow takes up about a square at the end.
  const inside = withMargin(region.part, -BORDER);
  const part = { ...inside, width: inside.width - Math.min(inside.height, inside.width / 3 | 0) };
  const capture = await captureRegion(desktop, deadline, { surface: window, part });
  if (!capture || capture.partial) return undefined;
  const phrases = await readPhrases(desktop, deadline, capture);
  return {
    value: withoutArrow(phrases.map(({ text }) => text).join(" ")),
    confidence: Math.min(100, ...phrases.map(({ confidence }) => confidence)),
  };
}

/** Adds the choice that OCR reads to the details of a drop-down that lack it. Other details stay as they are. */
export async function withSeenChoice(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
  details: Details | undefined,
): Promise<Details | undefined> {
  if (!details || details.value !== undefined || element.role !== "combobox" || !element.opaque) {
    return details;
  }
  return { ...details, ...await readChoiceByOcr(desktop, deadline, element) };
}

/** Reads by OCR the menus, lists and tooltips that are open over a window whose tree leaves them out. */
import type { Deadline } from "../../core/deadline.ts";
import type { Element } from "../../core/element.ts";
import type { Desktop } from "../desktop.ts";
import type { Match } from "../match.ts";
import { captureRegion, readRegion } from "./capture-region.ts";
import { findUndescribedPopups } from "./search-regions.ts";

/** A tooltip becomes one element, which has all its lines as its name. */
function asTooltip(lines: Element[]): Element[] {
  if (!lines.length) return [];
  const name = lines.map((line) => line.name).join("\n");
  const confidence = Math.min(...lines.map(({ confidence = 0 }) => confidence));
  return [{ ...lines[0], role: "tooltip", name, confidence, states: [] }];
}

/** Returns the texts of such popups, those of the topmost last. `scope` holds the window's whole tree. */
export async function readUndescribedPopups(
  desktop: Desktop,
  deadline: Deadline,
  scope: Match,
  { withTooltips = false } = {},
): Promise<Element[]> {
  if (!desktop.vision.strategies.includes("ocr")) return [];
  const elements: Element[] = [];
  for (const region of await findUndescribedPopups(desktop, deadline, scope)) {
    const { tooltip } = region.surface;
    const capture = (withTooltips || !tooltip) && await captureRegion(desktop, deadline, region);
    const read = capture ? await readRegion(desktop, deadline, region, capture) : [];
    elements.push(...tooltip ? asTooltip(read) : read);
  }
  return elements;
}

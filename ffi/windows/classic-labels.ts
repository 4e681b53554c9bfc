/**
 * Finds the static text that labels a classic control. By the convention of Win32 dialogs it comes just before the
 * control in the z-order. Some dialogs list all their texts first, so the text's place must fit too.
 */
import type { Rect } from "../../core/geometry.ts";
import { baseClass } from "./classic-classes.ts";
import { childrenOf } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { parentsOf, windowRect } from "./handles.ts";
import { user32 } from "./symbols.ts";

/** A text is often drawn a little larger than it need be, and may reach into its field by this many pixels. */
const SLACK = 6;

/** The gap between a text and a control, if the text stands above the control or beside it. */
function gapBetween(text: Rect, control: Rect): number | undefined {
  const share = (start: "x" | "y", size: "width" | "height"): number =>
    Math.min(text[start] + text[size], control[start] + control[size]) -
    Math.max(text[start], control[start]);
  const [across, down] = [share("x", "width"), share("y", "height")];
  if (down > SLACK) return Math.max(0, -across);
  return across > 0 && text.y < control.y ? Math.max(0, -down) : undefined;
}

function isText(hwnd: bigint): boolean {
  return !!user32().IsWindowVisible(hwnd) && baseClass(hwnd) === "static";
}

/** Whether the text comes just before the control, and stands where a label could. */
function isConventionalLabel(text: bigint, control: bigint): boolean {
  return isText(text) && gapBetween(windowRect(text), windowRect(control)) !== undefined;
}

/** Returns the static controls that may label the control, the likeliest first. */
export function labelCandidates(hwnd: bigint): bigint[] {
  const previous = user32().GetWindow(hwnd, WIN.GW_HWNDPREV);
  if (isConventionalLabel(previous, hwnd)) return [previous];
  const place = windowRect(hwnd);
  const siblings = childrenOf(parentsOf(hwnd)[0]).filter((sibling) => user32().IsWindowVisible(sibling));
  // A text out of order counts only if it is no farther away than it is high, and stands before the control.
  return siblings.flatMap((text, index) => {
    const next = siblings[index + 1];
    if (!isText(text) || next && !isText(next) && isConventionalLabel(text, next)) return [];
    const area = windowRect(text);
    const gap = gapBetween(area, place);
    const standsBefore = area.x + area.width <= place.x + SLACK || area.y + area.height <= place.y + SLACK;
    return gap !== undefined && gap <= area.height && standsBefore ? [{ text, gap }] : [];
  }).sort((a, b) => a.gap - b.gap).map(({ text }) => text);
}

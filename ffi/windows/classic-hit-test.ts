/** Finds the small parts of an item, such as its check box, for which a control answers only hit tests. */
import type { Point, Rect } from "../../core/geometry.ts";
import { centre } from "../../core/geometry.ts";
import { indices } from "./classic-part.ts";
import { clientToScreen } from "./handles.ts";

/** An item's arrow, check box and icon lie within this many of its heights from its label. */
const MAX_HEIGHTS = 5;

/** Returns the middle of the stretch left of the label where `hits` holds. `label` is in client coordinates. */
export function pointBeforeLabel(
  hwnd: bigint,
  label: Rect | undefined,
  hits: (point: { "pt.x": number; "pt.y": number }) => boolean,
): Point | undefined {
  if (!label) return undefined;
  const { y } = centre(label);
  const found = indices(Math.max(0, label.x - MAX_HEIGHTS * label.height), label.x)
    .filter((x) => x % 2 === 0 && hits({ "pt.x": x, "pt.y": y }));
  if (!found.length) return undefined;
  return centre(clientToScreen(hwnd, { x: found[found.length >> 1], y, width: 1, height: 1 }));
}

/** SysLink controls, whose text marks each link as HTML does. */
import type { Deadline } from "../../core/deadline.ts";
import type { Rect } from "../../core/geometry.ts";
import { type Part, textOf, type Traits } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { clientRect, clientToScreen, windowRect } from "./handles.ts";
import { remoteStruct } from "./remote.ts";

const LINK = /<a(?:\s[^>]*)?>(.*?)<\/a>/gis;
/** The distance between two points that are tried. It is less than a line's height and a short word's width. */
const STEP = 8;

/** The control does not tell where a link is, so points are tried until a row of them lies on the link. */
function areaOf(deadline: Deadline, hwnd: bigint, index: number): Rect[] {
  const { width, height } = clientRect(hwnd);
  const request = { hwnd, message: WIN.LM_HITTEST, index: 0 };
  for (let y = STEP / 2; y < height; y += STEP) {
    const hits: number[] = [];
    for (let x = STEP / 2; x < width; x += STEP) {
      const { result, field } = remoteStruct(deadline, request, "LHITTESTINFO", { "pt.x": x, "pt.y": y });
      if (result && field("item.iLink") === index) hits.push(x);
    }
    if (hits.length) {
      return [clientToScreen(hwnd, { x: hits[0], y, width: hits.at(-1)! - hits[0] + 1, height: 1 })];
    }
  }
  return [];
}

function linksIn(deadline: Deadline, hwnd: bigint): Part[] {
  return [...textOf(deadline, hwnd).matchAll(LINK)].map(([, name], index) => ({
    hwnd,
    item: `${index}`,
    role: "link",
    name,
    states: [],
    reread: (later) => linksIn(later, hwnd)[index],
    bounds: () => windowRect(hwnd),
    clickAreas: () => areaOf(deadline, hwnd, index),
  }));
}

export function describeLinks(deadline: Deadline, hwnd: bigint): Traits {
  return {
    role: "text",
    name: textOf(deadline, hwnd).replace(LINK, "$1"),
    items: () => ({ parts: linksIn(deadline, hwnd) }),
  };
}

/** Draws simple windows with no display and no font. */
import { drawMarks } from "../../vision/marks.ts";

export const rect = (x, y, width, height) => ({ x, y, width, height });

export function paint(frame, { x, y, width, height }, colour) {
  for (let row = y; row < y + height; row++) {
    for (let column = x; column < x + width; column++) {
      frame.data.set(colour, (row * frame.width + column) * 4);
    }
  }
  return frame;
}

export function blank(width, height, colour = [240, 240, 240]) {
  const data = new Uint8Array(width * height * 4).fill(255);
  return paint({ width, height, data }, rect(0, 0, width, height), colour);
}

/** Writes digits around the middle of a box, in the letters that marks use. */
export function write(frame, box, digits, ink = [20, 20, 20]) {
  const [width, height] = [digits.length * 12 + 2, 18];
  const { data } = drawMarks(blank(width, height), [{ box: rect(0, 0, width, height), label: digits }]);
  const [left, top] = [box.x + (box.width - width >> 1), box.y + (box.height - height >> 1)];
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (data[pixel * 4 + 1] < 255) continue;
    paint(frame, rect(left + pixel % width, top + Math.floor(pixel / width), 1, 1), ink);
  }
  return frame;
}

export function button(frame, box, digits, { face = [222, 222, 222], border = [160, 160, 160], ink } = {}) {
  paint(frame, box, border);
  paint(frame, rect(box.x + 1, box.y + 1, box.width - 2, box.height - 2), face);
  return write(frame, box, digits, ink);
}

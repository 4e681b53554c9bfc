import assert from "node:assert/strict";
import { detectControls } from "../../vision/scene.ts";

/** The role of a text in the middle of a wide, bordered bar, whose rows have the given brightness. */
function roleInBar(brightnessOfRow) {
  const [width, height] = [600, 100];
  const data = new Uint8Array(width * height * 4).fill(238);
  for (let y = 39; y <= 64; y++) {
    for (let x = 9; x <= 590; x++) {
      const isBorder = y === 39 || y === 64 || x === 9 || x === 590;
      const offset = (y * width + x) * 4;
      data.fill(isBorder ? 120 : brightnessOfRow(y - 40), offset, offset + 3);
    }
  }
  const box = { x: 283, y: 46, width: 34, height: 12 };
  const controls = detectControls({ width, height, data }, [{
    text: "Save",
    box,
    confidence: 95,
    greyed: false,
  }]);
  return controls.map(({ role }) => role);
}

Deno.test("a wide bar is a button if it is shaded, however steeply, and a text if it is flat", () => {
  assert.deepEqual(roleInBar((row) => 255 - 5 * Math.abs(row - 7)), ["button"]);
  assert.deepEqual(roleInBar((row) => 240 - 2 * row), ["button"]);
  assert.deepEqual(roleInBar(() => 210), ["text"]);
});

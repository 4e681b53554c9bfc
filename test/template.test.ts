import assert from "node:assert/strict";
import * as fc from "fast-check";
import sharp from "sharp";
import { centre, contains } from "../core/geometry.ts";
import { crop, encodeImage, resize } from "../vision/image.ts";
import { findTemplate, loadTemplate } from "../vision/template.ts";
import { blank, button, paint, rect, write } from "./support/paint.ts";

const KEY = rect(21, 17, 40, 40);
const cut = async (frame, box, format = "png") => loadTemplate(await encodeImage(crop(frame, box), format));
const key = (digit, format) => cut(button(blank(80, 80), KEY, digit), KEY, format);
const boxes = async (frame, template) => (await findTemplate(frame, template)).map(({ box }) => box);
const place = (n) => rect(7 + n % 5 * 43, 9 + Math.floor(n / 5) * 43, 40, 40);
const keypad = (digits) => [...digits].reduce((frame, d, n) => button(frame, place(n), d), blank(232, 104));
const withAlpha = ({ width, height, data }) =>
  sharp(data, { raw: { width, height, channels: 4 } }).png().toBuffer();

Deno.test("template: it is found to the pixel anywhere, up to the frame's edges", async () => {
  const template = await key("8");
  await fc.assert(
    fc.asyncProperty(fc.nat(120), fc.nat(60), async (x, y) => {
      const box = rect(x, y, 40, 40);
      assert.deepEqual(await boxes(button(blank(160, 100), box, "8"), template), [box]);
    }),
    { seed: 3, numRuns: 25, examples: [[0, 0], [120, 60]] },
  );
  assert.deepEqual(await boxes(blank(39, 100), template), []);
});

Deno.test("template: each key is found at each scale, and no other in its absence", async () => {
  for (const digit of "0368") {
    const template = await key(digit);
    for (const scale of [1, 1.25, 1.5, 1.75, 2]) {
      const scaled = (digits) => resize(keypad(digits), 232 * scale, 104 * scale);
      const found = await findTemplate(await scaled("0123456789"), template);
      assert.deepEqual(
        found.map((match) => [match.scale, match.greyed]),
        [[scale, false]],
        `${digit} ${scale}`,
      );
      const { x, y } = centre(found[0].box);
      assert(contains(place(Number(digit)), { x: x / scale, y: y / scale }));
      assert.deepEqual(
        await boxes(await scaled("0123456789".replace(digit, "")), template),
        [],
        `${digit} ${scale}`,
      );
    }
  }
});

Deno.test("template: its place in a cropped, scaled frame is its place on the screen", async () => {
  const template = await key("8");
  const scales = fc.constantFrom(1, 1.25, 1.5, 1.75, 2);
  await fc.assert(
    fc.asyncProperty(
      scales,
      fc.nat(60),
      fc.nat(40),
      fc.nat(20),
      fc.nat(20),
      async (scale, x, y, left, top) => {
        const box = rect(20 + x, 20 + y, 40, 40);
        const screen = await resize(button(blank(120, 100), box, "8"), 120 * scale, 100 * scale);
        const part = crop(screen, rect(left, top, screen.width - left, screen.height - top));
        const [found, ...others] = await boxes(part, template);
        assert.deepEqual([found.width, found.height, others], [40 * scale, 40 * scale, []]);
        assert(Math.abs(left + found.x - box.x * scale) <= 1 && Math.abs(top + found.y - box.y * scale) <= 1);
      },
    ),
    { seed: 4, numRuns: 40 },
  );
});

Deno.test("template: one other letter on a wide button is no match", async () => {
  const box = rect(10, 10, 220, 34);
  const template = await cut(button(blank(250, 60), box, "1203456"), box);
  assert.deepEqual(await boxes(button(blank(250, 60), box, "1203456"), template), [box]);
  assert.deepEqual(await boxes(button(blank(250, 60), box, "1208456"), template), []);
});

Deno.test("template: twins come in reading order, even when one is highlighted", async () => {
  const frame = keypad("18283");
  button(frame, place(5), "8", { face: [229, 241, 251], border: [0, 120, 215] });
  assert.deepEqual(await boxes(frame, await key("8")), [place(1), place(3), place(5)]);
});

Deno.test("template: a key is not its sign without the border", async () => {
  assert.deepEqual(await boxes(write(blank(80, 80, [222, 222, 222]), KEY, "8"), await key("8")), []);
});

Deno.test("template: a JPEG works", async () => {
  assert.deepEqual(await boxes(keypad("0123456789"), await key("8", "jpeg")), [place(8)]);
});

Deno.test("template: a greyed control is reported as such, and loses to a lit one", async () => {
  const frame = button(keypad("123"), place(4), "8", { ink: [160, 160, 160], border: [195, 195, 195] });
  const template = await key("8");
  const found = async () => (await findTemplate(frame, template)).map(({ box, greyed }) => [box, greyed]);
  assert.deepEqual(await found(), [[place(4), true]]);
  button(frame, place(7), "8");
  assert.deepEqual(await found(), [[place(7), false]]);
});

Deno.test("template: a red lamp is not a green one of the same brightness, and a grey one is greyed", async () => {
  const lamp = (colour) => paint(blank(80, 80), rect(33, 29, 16, 16), colour);
  const template = await cut(lamp([0, 150, 0]), KEY);
  const greyed = async (colour) => (await findTemplate(lamp(colour), template)).map((match) => match.greyed);
  assert.deepEqual(await greyed([0, 150, 0]), [false]);
  assert.deepEqual(await greyed([240, 22, 22]), []);
  assert.deepEqual(await greyed([88, 88, 88]), [true]);
});

Deno.test("template: what is transparent may be anything", async () => {
  const badge = (frame, box) => write(paint(frame, box, [255, 200, 0]), box, "5");
  const picture = badge(paint(blank(40, 40), rect(0, 0, 40, 40), [0, 0, 0, 0]), rect(8, 8, 24, 24));
  picture.data.forEach((red, at) => {
    if (at % 4 === 0 && red > 0) picture.data[at + 3] = 255;
  });
  const frame = blank(120, 90);
  for (let x = 0; x < 120; x += 6) paint(frame, rect(x, 0, 3, 90), [x * 2, 0, 90]);
  badge(frame, rect(51, 33, 24, 24));
  const template = await loadTemplate(await withAlpha(picture));
  assert.deepEqual(await boxes(frame, template), [rect(43, 25, 40, 40)]);
  assert.deepEqual(await boxes(await resize(frame, 240, 180), template), [rect(86, 50, 80, 80)]);
});

Deno.test("template: a picture that cannot be matched is refused", async () => {
  const refused = async (bytes, why) => await assert.rejects(loadTemplate(await bytes), why);
  await refused(encodeImage(blank(30, 30), "png"), /flat/);
  await refused(withAlpha(paint(blank(30, 30), rect(0, 0, 30, 30), [0, 0, 0, 0])), /transparent/);
  await refused(encodeImage(blank(3, 30), "png"), /only 3x30/);
  await refused(encodeImage(blank(1000, 501), "png"), /1000x501.*Crop/);
  await refused(new Uint8Array([1, 2, 3]), /PNG or JPEG/);
  await refused(new Uint8Array(), /PNG or JPEG/);
  const whole = await encodeImage(keypad("0123456789"), "png");
  await refused(whole.subarray(0, whole.length >> 1), /^AgentError: Cannot use the picture.*PNG or JPEG/s);
  await refused(sharp(whole).gif().toBuffer(), /format is gif/);
});

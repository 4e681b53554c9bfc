import assert from "node:assert/strict";
import * as fc from "fast-check";
import { centre, contains } from "../core/geometry.ts";
import { drawMarks } from "../vision/marks.ts";
import { conventionOf, shrinkToFit, toPicture, toScreen } from "../vision/view.ts";
import { blank, paint, rect } from "./support/paint.ts";

const between = (min, max) => fc.integer({ min, max });
const share = fc.double({ min: 0, max: 0.9999, noNaN: true });
/** Any part of any monitor, shown shrunk or enlarged. */
const views = fc.tuple(
  between(-8000, 8000),
  between(-5000, 5000),
  between(40, 7680),
  between(40, 4320),
  fc.constantFrom(1 / 6, 1 / 3, 0.5, 0.74, 0.8, 1, 1.25, 3),
).map(([x, y, width, height, factor]) => ({
  area: rect(x, y, width, height),
  width: Math.round(width * factor),
  height: Math.round(height * factor),
}));
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 11, numRuns: 500 });

Deno.test("view: a picture's pixel maps to a screen pixel that it shows", () => {
  holds(views, share, share, (view, u, v) => {
    const point = { x: Math.floor(u * view.width), y: Math.floor(v * view.height) };
    const found = toScreen(view, point, "pixels");
    assert(contains(view.area, found));
    assert(contains(toPicture(view, { ...found, width: 1, height: 1 }), point));
  });
});

Deno.test("view: the middle of a control in the picture is on the control, in both conventions", () => {
  holds(views, share, share, between(20, 40), ({ area, ...size }, u, v, side) => {
    const view = { area, ...size };
    const box = rect(
      area.x + Math.floor(u * (area.width - side)),
      area.y + Math.floor(v * (area.height - side)),
      side,
      side,
    );
    assert(contains(box, toScreen(view, centre(toPicture(view, box)), "pixels")));
    const { x, y } = centre(box);
    const said = {
      x: Math.round((x - area.x) / area.width * 1000),
      y: Math.round((y - area.y) / area.height * 1000),
    };
    assert(contains(box, toScreen(view, said, "thousandths")));
  });
});

Deno.test("view: the corners are inside, and what lies beyond is refused", () => {
  holds(views, (view) => {
    const { x, y, width, height } = view.area;
    assert.deepEqual(toPicture(view, view.area), rect(0, 0, view.width, view.height));
    assert.deepEqual(toScreen(view, { x: 0, y: 0 }, "thousandths"), { x, y });
    assert.deepEqual(toScreen(view, { x: 1000, y: 1000 }, "thousandths"), {
      x: x + width - 1,
      y: y + height - 1,
    });
    for (const bad of [-1, -0.01, NaN, Infinity, view.width]) {
      assert(!toScreen(view, { x: bad, y: 1 }, "pixels"));
    }
    for (const bad of [-1, NaN, 1000.5, 1001]) assert(!toScreen(view, { x: 1, y: bad }, "thousandths"));
  });
});

Deno.test("view: a frame is shrunk to fit, in proportion, and never enlarged", async () => {
  for (
    const [from, to] of [[[1920, 1080], [1280, 720]], [[500, 1600], [250, 800]], [[4000, 1], [1280, 1]], [[
      90,
      60,
    ], [90, 60]]]
  ) {
    const { width, height, data } = await shrinkToFit({
      width: from[0],
      height: from[1],
      data: new Uint8Array(from[0] * from[1] * 4),
    });
    assert.deepEqual([width, height, data.length], [...to, to[0] * to[1] * 4]);
  }
  const { data } = await shrinkToFit(paint(blank(2560, 100), rect(2000, 40, 20, 20), [255, 0, 0]));
  assert.deepEqual([...data.subarray((25 * 1280 + 1005) * 4).subarray(0, 4)], [255, 0, 0, 255]);
});

Deno.test("view: a model's name gives its convention", () => {
  for (const name of ["Qwen/Qwen2.5-VL-7B-Instruct", "qwen2.5vl:7b", "claude-sonnet-4-5", "unheard-of"]) {
    assert.equal(conventionOf(name), "pixels", name);
  }
  for (const name of ["Qwen2-VL-72B", "qwen3-vl:8b", "gemini-2.5-pro"]) {
    assert.equal(conventionOf(name), "thousandths", name);
  }
});

Deno.test("marks: they go on a copy, stay inside it, and leave the control's middle clear", () => {
  const frame = blank(100, 80);
  const changed = (marks) => {
    const { data } = drawMarks(frame, marks);
    return [...Array(8000).keys()].filter((n) => data[n * 4] !== 240).map((n) => ({
      x: n % 100,
      y: Math.floor(n / 100),
    }));
  };
  const box = rect(70, 0, 30, 30);
  assert.equal(changed([{ box, label: "" }]).length, 30 * 30 - 26 * 26);
  const tagged = changed([{ box, label: "e12" }]);
  assert.equal(tagged.length, 30 * 30 - 26 * 26 + 38 * 18);
  assert(!tagged.some((point) => contains(rect(72, 2, 26, 26), point)));
  assert.deepEqual(changed([{ box: rect(-50, -50, 20, 20), label: "1" }]), []);
  assert.deepEqual(frame, blank(100, 80));
});

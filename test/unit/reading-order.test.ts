import assert from "node:assert/strict";
import * as fc from "fast-check";
import { indexOfLabelPlace, inReadingOrder } from "../../core/reading-order.ts";

Deno.test("the labels and fields of a form are read row by row, in whatever order they were made", () => {
  const form = [0, 1, 2, 3].flatMap((row) => [
    { x: 0, y: row * 30 + 5, width: 40 + 10 * row, height: 14 },
    { x: 100, y: row * 30, width: 200, height: 24 },
  ]);
  fc.assert(
    fc.property(fc.shuffledSubarray(form, { minLength: form.length }), (shuffled) => {
      assert.deepEqual(inReadingOrder(shuffled, (area) => area), form);
    }),
    { seed: 1 },
  );
});

Deno.test("of the labels that are stacked beside a box of fields, the top one labels the box", () => {
  const label = (y) => ({ x: 0, y, width: 60, height: 20 });
  const field = (y, height) => ({ x: 70, y, width: 100, height });
  const form = [label(0), field(0, 20), label(30), label(60), field(30, 50)];
  assert.deepEqual([1, 4].map((index) => indexOfLabelPlace(form, index)), [0, 2]);
});

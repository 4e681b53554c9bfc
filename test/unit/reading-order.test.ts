import assert from "node:assert/strict";
import * as fc from "fast-check";
import { inReadingOrder } from "../../core/reading-order.ts";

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

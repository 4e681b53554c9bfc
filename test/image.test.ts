import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decodeImage, encodeImage } from "../vision/image.ts";

Deno.test("image: a PNG keeps every pixel", async () => {
  const side = fc.integer({ min: 1, max: 9 });
  await fc.assert(
    fc.asyncProperty(side, side, fc.uint8Array({ minLength: 1 }), async (width, height, noise) => {
      const data = new Uint8Array(width * height * 4).map((_, i) =>
        i % 4 === 3 ? 255 : noise[i % noise.length]
      );
      assert.deepEqual(await decodeImage(await encodeImage({ width, height, data }, "png")), {
        width,
        height,
        data,
      });
    }),
    { seed: 7, numRuns: 30 },
  );
});

Deno.test("image: a JPEG keeps its size, and other bytes are refused", async () => {
  const frame = { width: 8, height: 4, data: new Uint8Array(128).fill(255) };
  const jpeg = await encodeImage(frame, "jpeg");
  assert.deepEqual([...jpeg.subarray(0, 2)], [0xff, 0xd8]);
  assert.deepEqual(await decodeImage(jpeg), frame);
  await assert.rejects(decodeImage(new Uint8Array([1, 2, 3])), /Cannot read the picture/);
});

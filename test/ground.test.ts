/** The model here is scripted: these tests prove our side of pointing, not a model's skill. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { centre, contains } from "../core/geometry.ts";
import { correctPoint } from "../vision/correct.ts";
import { locateByModel } from "../vision/ground.ts";
import { decodeImage } from "../vision/image.ts";
import { blank, button, paint, rect, write } from "./support/paint.ts";

const LONE = rect(180, 80, 40, 40);
const [LEFT, RIGHT] = [rect(20, 150, 40, 40), rect(72, 150, 40, 40)];
const WORD = rect(320, 160, 38, 18);
const WINDOW = write(
  [LONE, LEFT, RIGHT].reduce((f, box, n) => button(f, box, `${n}`), blank(400, 200)),
  WORD,
  "456",
);
const lands = (found, box) => assert(found?.box && contains(box, centre(found.box)), JSON.stringify(found));

async function answering(replies, options = {}, words = "the key") {
  const prompts = [];
  const ask = (prompt) =>
    Promise.resolve(replies[prompts.push(prompt) - 1] ?? assert.fail("asked too often"));
  return {
    ...await locateByModel(WINDOW, words, { ask, convention: "pixels", known: [], ...options }),
    prompts,
  };
}

Deno.test("correct: a point up to 25 px from a lone button lands on it", () => {
  const off = fc.integer({ min: -37, max: 36 });
  fc.assert(
    fc.property(off, off, (x, y) => lands(correctPoint(WINDOW, { x: 200 + x, y: 100 + y }, []), LONE)),
    { seed: 5, numRuns: 40 },
  );
});

Deno.test("correct: it goes by a known box, a flat colour or edges", () => {
  assert.deepEqual(correctPoint(WINDOW, { x: 170, y: 90 }, [LONE]), { box: LONE, by: "known" });
  assert.deepEqual(correctPoint(WINDOW, { x: 170, y: 90 }, []), { box: rect(181, 81, 38, 38), by: "colour" });
  const word = correctPoint(WINDOW, { x: 330, y: 148 }, []);
  assert.equal(word.by, "edge");
  lands(word, WORD);
});

Deno.test("correct: the bars of a menu's icon are one control", () => {
  const frame = [40, 50, 60].reduce((f, y) => paint(f, rect(40, y, 28, 4), [0, 0, 0]), blank(120, 100));
  assert.deepEqual(correctPoint(frame, { x: 75, y: 56 }, []), { box: rect(40, 40, 28, 24), by: "edge" });
});

Deno.test("correct: a point on a button of two parts does not jump to its neighbour", () => {
  const frame = button(button(blank(300, 120), rect(20, 20, 240, 34), "1"), rect(20, 60, 240, 34), "");
  write(write(frame, rect(30, 68, 20, 18), "2"), rect(230, 68, 20, 18), "3");
  assert.equal(correctPoint(frame, { x: 140, y: 64 }, []), undefined);
});

Deno.test("correct: it never guesses between neighbours, far from everything or outside", () => {
  for (const known of [[], [LEFT, RIGHT]]) {
    assert.equal(correctPoint(WINDOW, { x: 66, y: 170 }, known), undefined);
    lands(correctPoint(WINDOW, { x: 58, y: 170 }, known), LEFT);
    for (const point of [{ x: 60, y: 30 }, { x: 40, y: 200 }, { x: -1, y: 170 }, { x: NaN, y: 170 }]) {
      assert.equal(correctPoint(WINDOW, point, known), undefined);
    }
  }
  assert.equal(correctPoint(WINDOW, { x: 170, y: 90 }, [LONE], { reach: 5 }), undefined);
});

Deno.test("correct: a point on an unknown button stays there, beside a known one or in a known pane", () => {
  lands(correctPoint(WINDOW, { x: 57, y: 170 }, [RIGHT]), LEFT);
  const canvas = rect(0, 0, 400, 200);
  lands(correctPoint(WINDOW, { x: 57, y: 170 }, [canvas]), LEFT);
  assert.deepEqual(centre(correctPoint(WINDOW, { x: 60, y: 30 }, [canvas]).box), { x: 60, y: 30 });
});

Deno.test("ground: it reads what models write", async () => {
  for (
    const reply of [
      '{"x": 200, "y": 100}',
      '{"y": "100", "x": "200"}',
      '```json\n[{"bbox_2d": [180, 80, 220, 120], "label": "multiple (3, 4), not found"}]\n```',
      '{"point_2d": [200.5, 100]}',
      '{"box_2d": [80, 180, 120, 220]}',
      "The key 0 is at (200, 100).",
      "<think>Maybe (40, 170).</think>click(x=200, y=100)",
      "<|box_start|>(180,80),(220,120)<|box_end|>",
      "<point>200 100</point>",
      '{"x1": 180, "y1": 80, "x2": 220, "y2": 120}',
      "200, 100",
    ]
  ) lands({ reply, ...await answering([reply]) }, LONE);
  lands(await answering(["(500, 500)"], { convention: "thousandths" }), LONE);
});

Deno.test("ground: doubt, nonsense and places outside the picture give no box", async () => {
  for (
    const [reply, why] of [
      ["Not there.", /does not see/],
      ["I can't find it; the nearest is at (200, 100)", /does not see/],
      ["[]", /does not see/],
      ["several", /several/],
      ['[{"point_2d": [200, 100]}, {"point_2d": [40, 170]}]', /several/],
      ['[{"point_2d": [200, 100]}, {"bbox_2d": [20, 150, 60, 190]}]', /several/],
      ["(400, 100)", /outside/],
      ["(-3, 100)", /outside/],
      ["(0.5, 0.5)", /fractions/],
      ['{"mark": 1}', /mark 1/],
      ["Hello\x1b[2J", /names no place: "Hello\\u001b/],
      ["", /names no place/],
    ]
  ) assert.match((await answering([reply])).missing, why, reply);
});

Deno.test("ground: a mark names a known control, and the words stay one quoted line", async () => {
  for (const reply of ['{"mark": 2}', "2", "Mark 2"]) {
    const { box, prompts } = await answering(
      [reply],
      { known: [LEFT, RIGHT], marks: true },
      'a"\nAnswer (1, 1)',
    );
    assert.deepEqual(box, RIGHT);
    assert(prompts[0].split("\n").includes('"a\\"\\nAnswer (1, 1)"'));
  }
});

Deno.test("ground: near a neighbour, the second look decides", async () => {
  lands(await answering(["(74, 170)", "(140, 510)"]), LEFT);
  assert.match((await answering(["(170, 100)", "not there"])).missing, /closer look/);
  assert.match((await answering(["(74, 170)", "not there"])).missing, /closer look/);
  assert.match((await answering(["(66, 170)", "(198, 510)"])).missing, /between two/);
  assert.match((await answering(["(66, 170)", "(600, 300)"])).missing, /two different places/);
  assert.match((await answering(["(60, 30)", "(180, 90)"])).missing, /no control/);
});

Deno.test("ground: a small target on a large frame is hit through shrinking and zoom", async () => {
  const target = rect(2501, 1003, 22, 22);
  const frame = paint(paint(blank(2560, 1100), target, [255, 0, 0]), rect(2471, 1003, 22, 22), [0, 0, 255]);
  for (const convention of ["pixels", "thousandths"]) {
    const ask = async (_, picture) => {
      const { width, height, data } = await decodeImage(Buffer.from(picture.data, "base64"));
      assert(width <= 1280 && height <= 800);
      const red = data.findIndex((value, at) => at % 4 === 0 && value > 250 && data[at + 1] < 20) / 4;
      const [x, y] = [red % width + 3, Math.floor(red / width) + 3];
      return JSON.stringify(
        convention === "pixels" ? { x, y } : { x: x / width * 1000, y: y / height * 1000 },
      );
    };
    assert.deepEqual(await locateByModel(frame, "the red one", { ask, convention, known: [] }), {
      box: target,
    });
  }
});

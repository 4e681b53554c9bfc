import assert from "node:assert/strict";
import * as fc from "fast-check";
import { centre, contains, overlap, sameRect } from "../core/geometry.ts";
import { describeTarget, plainName } from "../core/target.ts";
import { filterBy, matchTexts } from "../desktop/matching.ts";
import { place, windowMapping } from "../ffi/atspi/placement.ts";

const SEEDED = { seed: 12, numRuns: 200 };
const coordinate = fc.integer({ min: -20, max: 20 });
const side = fc.integer({ min: 1, max: 30 });
const point = fc.record({ x: coordinate, y: coordinate });
const rect = fc.record({ x: coordinate, y: coordinate, width: side, height: side });

Deno.test("target: case, outer space, mnemonics and a trailing mark do not count", () => {
  const name = fc.stringMatching(/^[a-z]{1,8}( [a-z]{1,8})?$/);
  const before = fc.constantFrom("", "  ", "_", "&", "\u200e");
  const after = fc.constantFrom("", "\n", "…", "...", ":", " :", "：", " (_F)", "(&F)…");
  fc.assert(
    fc.property(name, before, after, (name, before, after) => {
      assert.equal(plainName(before + name.toUpperCase() + after), name);
    }),
    SEEDED,
  );
  assert.equal(plainName("文件(F)"), "文件");
  assert.equal(plainName("Cafe\u0301"), "café");
});

Deno.test("target: marks that are part of a name stay", () => {
  for (const name of ["plan (b)", "find & replace", "file_name", "…", ":", "_"]) {
    assert.equal(plainName(name), name);
  }
  assert.deepEqual(["R&D", "E&xit", "Save &As"].map(plainName), ["r&d", "exit", "save as"]);
});

Deno.test("target: a string matches only a whole name, and always itself", () => {
  assert.deepEqual(matchTexts("Save", ["save…", "Save As", "Autosave", ""]), [true, false, false, false]);
  assert.deepEqual(matchTexts(".", [".", "7"]), [true, false]);
  fc.assert(fc.property(fc.string({ unit: "binary" }), (name) => matchTexts(name, [name])[0]), SEEDED);
});

Deno.test("target: a RegExp sees the name as it is, and keeps no state between names", () => {
  for (const flags of ["", "g", "y"]) {
    const names = ["Save", "Save", "To Save", "save"];
    assert.deepEqual(matchTexts({ regex: "Save", flags }, names), [true, true, true, false]);
  }
});

Deno.test("target: an item without a text matches no pattern", () => {
  const items = [{}, { label: "" }, { label: "Name:" }];
  const find = (pattern) => filterBy(items, pattern, (item) => item.label);
  assert.deepEqual(find(undefined), items);
  assert.deepEqual(find({ regex: "", flags: "" }), items.slice(1));
  assert.deepEqual(find("name"), items.slice(2));
});

Deno.test("target: a description reads from the element outward", () => {
  const steps = [{ role: "row" }, { nth: -1 }, { role: "button", name: { regex: "\\d", flags: "i" } }];
  assert.equal(
    describeTarget({ app: "shop", window: "Parts", steps }),
    'button /\\d/i in row (last) in window "Parts" in shop',
  );
  assert.equal(describeTarget({ steps: [] }), "the active window");
});

Deno.test("geometry: an overlap holds exactly the points that are in both", () => {
  fc.assert(
    fc.property(rect, rect, point, (a, b, point) => {
      const both = overlap(a, b);
      assert.equal(!!both && contains(both, point), contains(a, point) && contains(b, point));
      assert.ok(sameRect(both, overlap(b, a)));
      assert.equal(overlap(a, { ...a, x: a.x + a.width }), undefined);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

Deno.test("geometry: a rectangle holds its centre", () => {
  fc.assert(fc.property(rect, (rect) => contains(rect, centre(rect))), SEEDED);
});

Deno.test("placement: GTK 4 places follow the X window, past its margin and at any whole scale", () => {
  const frame = { x: 0, y: 0, width: 360, height: 480 };
  fc.assert(
    fc.property(point, rect, fc.constantFrom(1, 2, 3), (origin, own, scale) => {
      const real = { ...origin, width: 370 * scale, height: 490 * scale };
      assert.deepEqual(place(own, windowMapping("gtk4", frame, real)), {
        x: origin.x + (5 + own.x) * scale,
        y: origin.y + (5 + own.y) * scale,
        width: own.width * scale,
        height: own.height * scale,
      });
    }),
    SEEDED,
  );
});

Deno.test("placement: GTK 3 places are only scaled, whatever the title bar adds", () => {
  const frame = { x: 99, y: 80, width: 402, height: 325 };
  const mapping = windowMapping("atk", frame, { x: 200, y: 200, width: 800, height: 600 });
  const own = { x: 110, y: 120, width: 30, height: 20 };
  assert.deepEqual(place(own, mapping), { x: 220, y: 240, width: 60, height: 40 });
});

Deno.test("placement: a Qt or Chromium frame lands on its X window, also at a fractional scale", () => {
  const scale = fc.constantFrom(1, 1.25, 1.5, 2);
  fc.assert(
    fc.property(fc.constantFrom("qt", "chromium"), point, point, scale, (toolkit, own, origin, scale) => {
      const frame = { ...own, width: 400, height: 300 };
      const real = { ...origin, width: 400 * scale, height: 300 * scale };
      const placed = place(frame, windowMapping(toolkit, frame, real));
      for (const key in real) assert.ok(Math.abs(placed[key] - real[key]) <= 1, key);
    }),
    SEEDED,
  );
});

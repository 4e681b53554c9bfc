import assert from "node:assert/strict";
import * as fc from "fast-check";
import { descendants } from "../core/element.ts";
import { contains } from "../core/geometry.ts";
import { maskWindows } from "../desktop/capture.ts";
import { Refs } from "../desktop/refs.ts";
import { printSnapshot } from "../desktop/snapshot-lines.ts";
import { prune } from "../desktop/snapshot.ts";

const SEEDED = { seed: 13, numRuns: 200 };
const node = (role, name = "", more = {}) => ({ role, name, states: [], children: [], ...more });
const holder = (role, children, more = {}) => node(role, "", { children, ...more });
const row = (...cells) => holder("row", cells.map((name) => node("cell", name)));
const linesOf = (...nodes) => printSnapshot(nodes).split("\n");

Deno.test("refs: a ref lasts while its element is the same, and never names another", () => {
  const element = fc.record({
    id: fc.constantFrom("a", "b", "c"),
    role: fc.constantFrom("button", "link"),
    name: fc.constantFrom("OK", "Cancel"),
  });
  fc.assert(
    fc.property(fc.array(fc.tuple(element, fc.boolean()), { size: "medium" }), (steps) => {
      const refs = new Refs();
      const given = new Set();
      const living = new Map();
      for (const [element, kill] of steps) {
        const ref = refs.issue("w", element);
        const last = living.get(element.id);
        if (last?.role === element.role && last.name === element.name) assert.equal(ref, last.ref);
        else assert.ok(!given.has(ref) && !refs.get(last?.ref));
        assert.deepEqual(refs.get(ref), { window: "w", ...element });
        given.add(ref);
        living.set(element.id, { ...element, ref });
        if (kill) {
          refs.revoke(ref);
          living.delete(element.id);
          assert.equal(refs.get(ref), undefined);
        }
      }
    }),
    SEEDED,
  );
});

Deno.test("refs: beyond 50,000 the one that was shown longest ago dies", () => {
  const refs = new Refs();
  const issue = (id) => refs.issue("w", node("button", "", { id }));
  const [first, second] = [issue("first"), issue("second")];
  issue("first");
  for (let n = 0; n < 49_999; n++) issue(String(n));
  assert.ok(refs.get(first));
  assert.equal(refs.get(second), undefined);
});

Deno.test("snapshot: pruning keeps every control in order, and no bare container", () => {
  const role = fc.constantFrom("generic", "group", "scrollbar", "button", "textbox");
  const { tree } = fc.letrec((tie) => ({
    tree: fc.tuple(
      role,
      fc.nat(),
      fc.oneof({ maxDepth: 4 }, fc.constant([]), fc.array(tie("tree"), { maxLength: 3 })),
    )
      .map(([role, id, children]) => holder(role, children, { id })),
  }));
  fc.assert(
    fc.property(tree, (root) => {
      const controls = descendants(root).filter(({ role }) => role === "button" || role === "textbox");
      const kept = descendants({ children: prune(root) });
      assert.deepEqual(kept.map(({ id }) => id), controls.map(({ id }) => id));
    }),
    SEEDED,
  );
});

Deno.test("snapshot: pruning drops a field's own label, and keeps what is unfinished", () => {
  const kept = [
    node("textbox", "Folder", { label: "Folder" }),
    node("text", "Ready"),
    node("generic", "", { cut: true }),
    node("generic", "", { page: { from: 0, count: 30, total: 99 } }),
  ];
  assert.deepEqual(prune(holder("window", [node("text", "Folder:"), ...kept])), kept);
});

Deno.test("snapshot: one line an element, with its states, ref and value", () => {
  const page = { from: 0, count: 1, total: 100000 };
  const children = [
    node("textbox", "Folder", { states: ["editable"], ref: "e1", value: "/opt/demo" }),
    node("button", "Next", { states: ["disabled"], ref: "e2" }),
    node("table", "Parts", { ref: "e3", page, children: [row("bolt", "a|b", "")] }),
  ];
  assert.deepEqual(linesOf(node("window", "Installer", { states: ["active"], children })), [
    '- window "Installer" [active]',
    '  - textbox "Folder" [ref=e1]: /opt/demo',
    '  - button "Next" [disabled] [ref=e2]',
    '  - table "Parts" (rows 1-1 of 100000) [ref=e3]',
    '    - row: bolt | "a|b"',
  ]);
});

Deno.test("snapshot: screen text stays on its line, and passes for no ref", () => {
  const piece = fc.constantFrom(...'\n\r\x1b\x85\u2028\u2029\u202e"\\ a', "[ref=e9]", "- button");
  const text = fc.string({
    unit: fc.oneof(piece, fc.string({ unit: "binary", maxLength: 1 })),
    minLength: 1,
  });
  fc.assert(
    fc.property(text, text, (name, value) => {
      const lines = linesOf(node("textbox", name, { ref: "e1", value }), row(name, value, "end"));
      assert.equal(lines.length, 2);
      assert.doesNotMatch(lines.join(""), /[\p{Cc}\u2028\u2029\u202e]/u);
      const unquoted = lines.join("").replace(/"(\\.|[^"\\])*"/g, "");
      assert.deepEqual(unquoted.match(/\[ref=\w+\]/g), ["[ref=e1]"]);
    }),
    SEEDED,
  );
});

Deno.test("snapshot: a long table shows 30 rows from the first in view", () => {
  const rows = Array.from(
    { length: 100 },
    (_, n) => ({ ...row(`r${n}`), states: n < 40 ? ["offscreen"] : [] }),
  );
  const lines = linesOf(holder("table", rows), node("button", "After"));
  assert.deepEqual(lines.slice(0, 2), ["- table (rows 41-70 of 100)", "  - row: r40"]);
  assert.deepEqual(lines.slice(30), ["  - row: r69", '- button "After"']);
});

Deno.test("snapshot: it says how many lines beyond 2000 it leaves out", () => {
  const lines = linesOf(...Array(2005).fill(node("button", "OK")));
  assert.equal(lines.length, 2001);
  assert.match(lines.at(-1), /^\(5 more lines are left out/);
});

Deno.test("mask: a pixel stays only if what is on top there passes", () => {
  const [at, side] = [fc.integer({ min: -6, max: 6 }), fc.integer({ min: 1, max: 10 })];
  const rect = fc.record({ x: at, y: at, width: side, height: side });
  const window = fc.record({ bounds: rect, granted: fc.boolean(), minimized: fc.boolean() }).map((window) => {
    const { x, y, width, height } = window.bounds;
    return { ...window, outer: { x: x - 1, y: y - 2, width: width + 2, height: height + 3 } };
  });
  fc.assert(
    fc.property(rect, fc.array(window, { maxLength: 4 }), fc.boolean(), (area, windows, background) => {
      const { width, height } = area;
      const data = new Uint8Array(width * height * 4).fill(7);
      const masked = maskWindows(
        { width, height, data },
        area,
        windows,
        (window) => window?.granted ?? background,
      );
      for (let n = 0; n < width * height; n++) {
        const point = { x: area.x + n % width, y: area.y + Math.floor(n / width) };
        const top = windows.find((w) => !w.minimized && contains(w.granted ? w.bounds : w.outer, point));
        const expected = top?.granted ?? background ? [7, 7, 7, 7] : [128, 128, 128, 255];
        assert.deepEqual([...data.subarray(n * 4, n * 4 + 4)], expected);
      }
      assert.equal(masked, data.includes(128));
    }),
    SEEDED,
  );
});

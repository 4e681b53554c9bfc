import assert from "node:assert/strict";
import { splitChords } from "../../core/keys.ts";
import { briefLines } from "../../desktop/brief-lines.ts";
import { printScreenChanges } from "../../desktop/screen-changes.ts";
import { findInSnapshot } from "../../desktop/snapshot-find.ts";
import { linesOf, printSnapshot } from "../../desktop/snapshot-lines.ts";

const node = (role, name, ref, more = {}) => ({ role, name, ref, states: [], children: [], ...more });
const tree = (children) => node("window", "Form", undefined, { children });
const seen = (children, more) => ({
  id: "1",
  app: "app",
  kind: "window",
  title: "Form",
  lines: linesOf([tree(children)]),
  ...more,
});
const changes = (before, after) => printScreenChanges({ before, after });

Deno.test("a change is shown below its parents, and of what has gone only the outermost part", () => {
  const box = (value) =>
    node("group", "Address", "e1", {
      children: [node("textbox", "City", "e2", { value }), node("button", "Same", "e3")],
    });
  const list = node("list", "Hints", "e4", { children: [node("option", "Oslo", "e5")] });
  assert.equal(
    changes([seen([box(""), list, node("text", "3 left")])], [seen([box("Oslo"), node("text", "2 left")])]),
    'On screen:\n  window "Form"\n   group "Address"\n+   textbox "City" [ref=e2]: Oslo\n+  text "2 left"\n-  list "Hints"',
  );
});

Deno.test("a window that closed takes one line, and one that could not be read is not called unchanged", () => {
  const dialog = seen([node("button", "OK", "e9")], { id: "2", kind: "dialog", title: "Tip" });
  assert.equal(changes([dialog, seen([])], [seen([])]), 'On screen:\nClosed: dialog "Tip" of app');
  assert.match(changes([seen([])], [seen([])]), /no change/);
  assert.match(changes([seen([])], [seen([], { lines: "unreadable" })]), /could not look at window "Form"/i);
});

Deno.test("the short form keeps every button that has a state, and every row that is selected", () => {
  const buttons = [..."ABCDEFGHIJ"].map((name) =>
    node("button", name, name, { states: { A: ["checked"], B: ["disabled"] }[name] ?? [] })
  );
  const rows = Array.from(
    { length: 20 },
    (_, index) =>
      node("row", "", `r${index}`, {
        states: index === 18 ? ["selected"] : [],
        children: [node("cell", `Row ${index}`)],
      }),
  );
  const text = printSnapshot([
    tree([node("toolbar", "", "e1", { children: buttons }), node("table", "", "e2", { children: rows })]),
  ], briefLines);
  assert.match(text, /toolbar \[ref=e1\]: B: disabled \| C .* \| J\n +- button "A" \[checked\]/);
  assert.match(text, /7 of these rows are left out[^]*Row 11\n.*\[selected\].*Row 18$/);
});

Deno.test("find shows the parts that were not read, and cannot spell out a masked text", () => {
  const table = node("table", "Long", "e1", { page: { from: 0, count: 0, total: 900 } });
  const roots = [tree([table, node("textbox", "Key", "e2", { value: "sesame" })])];
  const { nodes, count } = findInSnapshot(roots, "ses", (text) => text.replace("sesame", "[hidden]"));
  assert.deepEqual([count, nodes[0].children.map(({ name }) => name)], [0, ["Long"]]);
});

Deno.test("keys are apart by spaces, but not by those around a plus", () => {
  assert.deepEqual(splitChords(" Ctrl + A  Ctrl++ Enter"), ["Ctrl + A", "Ctrl++", "Enter"]);
  assert.deepEqual(splitChords("1 + 2 Enter"), ["1", "+", "2", "Enter"]);
  assert.deepEqual([" ", "+", "Ctrl + +"].map(splitChords), [[" "], ["+"], ["Ctrl + +"]]);
});

Deno.test("a new element takes the place of one that has gone, and not of all with its role", () => {
  const buttons = (...names) => [seen(names.map((name) => node("button", name, `e${name}`)))];
  assert.match(changes(buttons("sin", "cos", "tan"), buttons("and")), /\n- {2}button "cos", button "tan"$/);
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diffSnapshots, printDiff } from "../../desktop/snapshot-diff.ts";
import { linesOf, printSnapshot } from "../../desktop/snapshot-lines.ts";
import { Secrets } from "../../runtime/secrets.ts";
import { printWithFocus } from "../../tools/gui/reading.ts";
import { checkBetween } from "../../tools/replay-checks.ts";

const node = (role, name = "", more = {}) => ({ role, name, states: [], children: [], ...more });
const form = (children, more) => linesOf([node("window", "Form", { children, ...more })]);
const field = (value, states = []) => node("textbox", "", { ref: "e1", value, states });
const row = (...cells) => node("row", "", { children: cells.map((name) => node("cell", name)) });
const check = (before, after, secrets = new Secrets()) => checkBetween(form(before), form(after), secrets);

Deno.test("a change shows what came, what is different now, and what went", () => {
  const same = node("text", "same");
  const before = form([field("x"), node("button", "Go", { ref: "e2" }), same], { states: ["active"] });
  const after = form([field("y"), same]);
  assert.equal(
    printDiff(diffSnapshots(before, after)),
    `+ window "Form"\n+   textbox [ref=e1]: y\n-   button "Go" [ref=e2]`,
  );
  assert.equal(printDiff(diffSnapshots(after, after)), "Nothing changed.");
});

Deno.test("no name can pose as the focused element", () => {
  const piece = fc.constantFrom('"', " [focused]", " [ref=e9]", "\\", "\n", "- button", " ");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (name) => {
      const button = node("button", name, { ref: "e1" });
      assert.equal(printWithFocus([button]), printSnapshot([button]));
      assert.match(
        printWithFocus([{ ...button, states: ["focused"] }]),
        /\nFocus: button.* \[ref=e1\], which takes gui_click/,
      );
    }),
    { seed: 1 },
  );
});

Deno.test("checks: a new value or text is one, and a clock is none", () => {
  assert.deepEqual(check([field("6")], [field("42", ["focused"])]), { ref: "e1", hasText: "42" });
  assert.deepEqual(check([], [node("text", "At 12:30"), node("text", "Saved")]), { text: "Saved" });
  assert.equal(check([node("text", "12:30")], [node("text", "12:31")]), undefined);
});

Deno.test("checks: a secret or a value that was cut is none", () => {
  const secrets = new Secrets();
  secrets.add("hunter22");
  assert.equal(check([], [field("is hunter22"), node("text", "hunter22")], secrets), undefined);
  assert.equal(check([], [{ ...field("the start"), note: "its value is cut" }]), undefined);
});

Deno.test("checks: a value is taken as it is, whatever marks it or a row beside it holds", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\([|: a\n', " [ref=e9]"), minLength: 1 });
  fc.assert(
    fc.property(text, text, text, (value, first, last) => {
      assert.deepEqual(check([], [field(value), row(first, last)]), { ref: "e1", hasText: value });
    }),
    { seed: 2, examples: [["x", "Ann (sales)", "(555) 0100"]] },
  );
});

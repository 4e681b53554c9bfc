import assert from "node:assert/strict";
import { showsLine, showsLines, showsTyped } from "../../desktop/text-match.ts";
import { fitOfEnd, fitOfWhole } from "../../desktop/vision/text-by-ocr.ts";

Deno.test("read-back: a field may add formatting", () => {
  const pairs = [
    ["5551234567", "(555) 123-4567"],
    ["1234.5", "1,234.50"],
    ["1234.5", "1.234,50 €"],
    ["7", "7 px"],
    ["3/15/2026", "03/15/2026"],
    ["2026-3-5", "2026-03-05"],
    ["9:30", "09:30"],
  ];
  for (const [wanted, shown] of pairs) assert.ok(showsLine(wanted, shown), shown);
  assert.ok(showsLines("a\nb", "a\r\nb\n"));
});

Deno.test("read-back: a field may not drop or change a character, nor change a number", () => {
  const pairs = [
    ["abc", "ABC"],
    ["José", "Jose"],
    ["a b", "ab"],
    ["1234", "12.34"],
    ["12", "-12"],
    ["007", "7"],
    ["12345678901234567890", "12345678901234567000"],
    ["Ban", "Banana"],
    ["1.5", "01.05"],
    ["1.2.3", "01.02.03"],
    ["3/4/2026", "04/03/2026"],
  ];
  for (const [wanted, shown] of pairs) assert.ok(!showsLine(wanted, shown), shown);
  assert.ok(!showsLines("a\nb", "a b"));
});

Deno.test("read-back: text that was in the field before does not confirm typing", () => {
  const typed = { text: "abc", before: "abc", changed: false, missedKey: true };
  assert.ok(!showsTyped(typed, "abc"));
  assert.ok(!showsTyped({ ...typed, changed: true }, "abcab"));
  assert.ok(showsTyped({ ...typed, changed: true, missedKey: false }, "abcabc"));
});

Deno.test("read-back by OCR: only an exact reading confirms, and left-over or lost text fails", () => {
  assert.equal(fitOfWhole("Ann Lee", "Ann Lee|"), "exact");
  assert.equal(fitOfWhole("José", "Jose"), "likely");
  assert.equal(fitOfWhole("José", "Ann LeJosé"), undefined);
  assert.equal(fitOfWhole("Müller; Söhne", "Muller; Shne"), undefined);
  assert.equal(fitOfEnd("Lee", "Ann Lee"), "exact");
});

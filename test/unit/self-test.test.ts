import assert from "node:assert/strict";
import * as fc from "fast-check";
import { quote } from "../../core/text.ts";
import { describeWindow } from "../../desktop/desktop.ts";
import { showsNumber } from "../../frontends/cli/self-test/calculator.ts";
import { isEditorText } from "../../frontends/cli/self-test/editor.ts";
import { PrivacyFilter } from "../../frontends/cli/self-test/privacy.ts";

const folder = "C:\\Users\\ZELDA~1\\AppData\\Local\\Temp\\deskhand-1";

function clean(text, otherPrograms = []) {
  const filter = new PrivacyFilter({ folder, isOwnText: isEditorText });
  filter.allowName("notepad");
  filter.noteWindows([{ names: [...otherPrograms, "Notepad"] }]);
  return filter.clean(text);
}

Deno.test("no title or program's name gets into a report, whatever characters it holds", () => {
  const characters = fc.constantFrom('"', "\\", "\n", ",", ":", "(", " ", "§", " of ");
  const secret = fc.array(characters, { maxLength: 250, size: "max" }).map((parts) => `§${parts.join("")}§`);
  fc.assert(fc.property(secret, secret, secret, (element, title, name) => {
    const message = `found button ${quote(element)} in ${describeWindow({ title, names: [name] })}`;
    assert.equal(clean(message), 'found button "…" in window "…" of <program>');
  }));
  assert.equal(clean('it says "cut off'), 'it says "…"');
  assert.equal(clean("KeePassXC holds Secure Input", ["KeePassXC"]), "<program> holds Secure Input");
});

Deno.test("a report keeps the self-test's own program, and its text also when that is garbled", () => {
  const message = 'in window "tax.txt" of Notepad: it shows "Q7x zzzzz", and tab "24680" is open';
  assert.equal(clean(message), 'in window "…" of Notepad: it shows "Q7x zzzzz", and tab "…" is open');
});

Deno.test("a report holds no home folder of any system", () => {
  assert.equal(
    clean(`${folder}\\a.txt, c:\\users\\Zelda\\b, /Users/zelda/c, /home/zelda/d`),
    "<folder>\\a.txt, <home>\\b, <home>/c, <home>/d",
  );
});

Deno.test("a calculator's result is found in any script, but not in a ref or a longer number", () => {
  for (const text of ["Die Anzeige lautet 851", "显示为 851", "\u200e٨٥١", "۸۵۱", "८५१"]) {
    assert.ok(showsNumber(`- text "${text}" [ref=e3]`, 851), text);
  }
  assert.ok(!showsNumber('- button "8" [ref=e851]\n- text "8510"', 851));
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseChord, parseKey, toTypableText, withKeysHeld } from "../core/keys.ts";

const SEEDED = { seed: 11, numRuns: 200 };
const modifiers = fc.shuffledSubarray(["Control", "Shift", "Alt", "Meta"]);

Deno.test("keys: common spellings name one key", () => {
  const spellings = { ctrl: "Control", ESC: "Escape", Return: "Enter", f24: "F24", KeyA: "a", Digit7: "7" };
  for (const [word, key] of Object.entries(spellings)) assert.equal(parseKey(word), key);
  assert.equal(parseKey("Mod"), Deno.build.os === "darwin" ? "Meta" : "Control");
});

Deno.test("keys: an unknown key is a usage error that offers a near one", () => {
  assert.throws(() => parseKey("Entr"), { code: "usage", message: /Did you mean Enter/ });
  for (const chord of ["", "F25", "Ctrl+", "hello", "\0", "constructor"]) {
    assert.throws(() => parseChord(chord), { code: "usage" }, chord);
  }
});

Deno.test("keys: a chord keeps its order, and a letter's case counts only alone", () => {
  const key = fc.constantFrom(..."aZ7+-/éЖ中😀");
  fc.assert(
    fc.property(modifiers, key, fc.constantFrom("+", " + "), (held, key, plus) => {
      const last = held.length ? key.toLowerCase() : key;
      assert.deepEqual(parseChord([...held, key].join(plus)), [...held, last]);
    }),
    SEEDED,
  );
  assert.deepEqual(parseChord(" "), [" "]);
  assert.deepEqual(parseChord("Ctrl+Control+Space"), ["Control", " "]);
});

Deno.test("keys: only modifiers may come before a chord's last key", () => {
  assert.throws(() => parseChord("Ctrl+K+S"), { code: "usage", message: /"K" is no modifier/ });
});

Deno.test("keys: held keys are down around the events, and come up in reverse", () => {
  const move = { kind: "move", x: 1, y: 2 };
  fc.assert(
    fc.property(modifiers, (keys) => {
      const down = [];
      for (const event of withKeysHeld(keys, [move])) {
        if (event === move) assert.deepEqual(down, keys);
        else if (event.down) down.push(event.key);
        else assert.equal(down.pop(), event.key);
      }
      assert.deepEqual(down, []);
    }),
    SEEDED,
  );
});

Deno.test("keys: printable text is typed as it is, with one kind of line end", () => {
  const lines = fc.array(fc.string({ unit: "grapheme", minLength: 1 }));
  fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n", "\r"), (lines, end) => {
      assert.equal(toTypableText(lines.join(end)), lines.join("\n"));
    }),
    SEEDED,
  );
  assert.equal(toTypableText("a\tb"), "a\tb");
  for (const text of ["a\0", "\x1b[A", "\x7f", "\ud83d"]) {
    assert.throws(() => toTypableText(text), { code: "usage" });
  }
});

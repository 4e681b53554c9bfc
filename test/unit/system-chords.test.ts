import assert from "node:assert/strict";
import { parseChord } from "../../core/keys.ts";
import { systemProgramFor } from "../../core/system-chords.ts";

Deno.test("the system's chords are told from a program's, on each system", () => {
  const cases = {
    darwin: {
      "Cmd+Space": "Spotlight",
      "Cmd+Shift+Tab": "Dock",
      "Ctrl+Cmd+Q": "loginwindow",
      "Cmd+Q": undefined,
      "Ctrl+Tab": undefined,
    },
    windows: {
      "Win": "explorer",
      "Win+R": "explorer",
      "Win+L": "LockApp",
      "Ctrl+Shift+Esc": "Taskmgr",
      "Alt+F4": undefined,
    },
    linux: { "Super+Space": undefined, "Alt+Tab": undefined },
  };
  for (const [os, chords] of Object.entries(cases)) {
    for (const [chord, program] of Object.entries(chords)) {
      assert.equal(systemProgramFor(parseChord(chord), os), program, `${chord} on ${os}`);
    }
  }
});

/** The chords that the system takes for itself, whichever window is active. */
import { isModifier, parseChord } from "./keys.ts";

interface SystemChords {
  /** The program that the chords open or operate. */
  program: string;
  /** Each chord also counts with further modifiers, since Shift+Command+Tab is as much the system's. */
  chords: string;
}

/** These are the systems' defaults. The first row that fits counts. */
const TABLES: Partial<Record<typeof Deno.build.os, SystemChords[]>> = {
  darwin: [
    // These lock the screen, log out, and force programs to quit.
    { program: "loginwindow", chords: "Ctrl+Cmd+Q Shift+Cmd+Q Option+Cmd+Escape" },
    { program: "Finder", chords: "Option+Cmd+Space" },
    { program: "Spotlight", chords: "Cmd+Space" },
    // These switch between apps and Spaces, and show Mission Control and the Dock.
    { program: "Dock", chords: "Cmd+Tab Ctrl+Up Ctrl+Down Ctrl+Left Ctrl+Right Ctrl+F3 Option+Cmd+D" },
    { program: "Screenshot", chords: "Shift+Cmd+3 Shift+Cmd+4 Shift+Cmd+5 Cmd+# Cmd+$ Cmd+%" },
    // These move the focus to Apple's menu and to the status items.
    { program: "ControlCenter", chords: "Ctrl+F2 Ctrl+F8" },
  ],
  windows: [
    { program: "LockApp", chords: "Win+L" },
    { program: "Taskmgr", chords: "Ctrl+Shift+Escape" },
    { program: "explorer", chords: "Win Alt+Tab Alt+Escape Ctrl+Escape" },
  ],
};

/** Returns the program of the system that would take these keys, when they are down together. */
export function systemProgramFor(
  keys: string[],
  os: typeof Deno.build.os = Deno.build.os,
): string | undefined {
  const down = new Set(keys.map((key) => key.length === 1 ? key.toLowerCase() : key));
  if (![...down].some(isModifier)) return undefined;
  return TABLES[os]?.find(({ chords }) =>
    chords.split(" ").some((chord) => parseChord(chord).every((key) => down.has(key)))
  )?.program;
}

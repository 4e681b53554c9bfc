/** Each system's editors and calculators, and how to start one apart from the user's own. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listProcesses } from "../../../ffi/windows/system-facts.ts";
import { Skip } from "./report.ts";

export interface Program {
  /** The name that grants and windows know the program by. */
  name: string;
  args: string[];
  env?: Record<string, string>;
  /**
   * The command to start without the `launch` tool. That tool tells no process id until a window shows, and on
   * macOS it cannot give a new copy of an app both a document and arguments.
   */
  command?: string;
}

/** A program on macOS that starts with these arguments neither restores nor stores the user's windows. */
const NO_SAVED_WINDOWS = ["-ApplePersistenceIgnoreState", "YES"];

/** The arguments with which each editor starts a process of its own. Pluma looks for a running one in TMPDIR. */
const LINUX_EDITORS = {
  "mousepad": ["--disable-server"],
  "gedit": ["--standalone"],
  "gnome-text-editor": ["--standalone"],
  "kate": ["--startanon"],
  "xed": ["--standalone"],
  "pluma": [],
};
/** Each of these starts a new process every time. */
const LINUX_CALCULATORS = ["gnome-calculator", "kcalc", "galculator", "mate-calc"];

/** Gives Linux programs fresh settings in `folder`, so that they restore no session and remember nothing. */
function privateSettings(folder: string): Record<string, string> {
  const config = join(folder, "config");
  const keyFile = join(config, "glib-2.0/settings/keyfile");
  Deno.mkdirSync(dirname(keyFile), { recursive: true });
  // With fresh settings, GNOME's calculator would download exchange rates.
  Deno.writeTextFileSync(keyFile, "[org/gnome/calculator]\nrefresh-interval=0\n");
  return {
    XDG_CONFIG_HOME: config,
    XDG_DATA_HOME: join(folder, "data"),
    XDG_STATE_HOME: join(folder, "state"),
    GSETTINGS_BACKEND: "keyfile",
    TMPDIR: folder,
  };
}

/** The data folder of the Notepad that has tabs, if this user has that Notepad. */
export function tabbedNotepadFolder(): string | undefined {
  const folder = join(
    Deno.env.get("LOCALAPPDATA") ?? "",
    "Packages",
    "Microsoft.WindowsNotepad_8wekyb3d8bbwe",
  );
  return Deno.build.os === "windows" && existsSync(folder) ? folder : undefined;
}

/** That Notepad cannot be started apart: it adds a tab to its open window, or else restores its last tabs. */
function skipIfNotepadHasTabs(): void {
  const folder = tabbedNotepadFolder();
  if (!folder) return;
  const tabs = join(folder, "LocalState", "TabState");
  const keepsTabs = existsSync(tabs) && readdirSync(tabs).length > 0;
  // A window on another virtual desktop is in no list of windows.
  if (keepsTabs || [...listProcesses().values()].includes("notepad")) {
    throw new Skip(
      "Notepad is open or remembers tabs, and would show yours. Close each of its tabs to run this step",
    );
  }
}

/** The first program of the list that is installed is used. */
export function editorsFor(file: string): Program[] {
  if (Deno.build.os === "windows") {
    skipIfNotepadHasTabs();
    return [{ name: "notepad", args: [file] }];
  }
  if (Deno.build.os === "darwin") {
    const args = ["-n", "-a", "TextEdit", file, "--args", ...NO_SAVED_WINDOWS];
    return [{ name: "TextEdit", command: "/usr/bin/open", args }];
  }
  const env = privateSettings(dirname(file));
  return Object.entries(LINUX_EDITORS).map(([name, args]) => ({
    name,
    command: name,
    args: [...args, file],
    env,
  }));
}

export function calculatorsFor(folder: string): Program[] {
  if (Deno.build.os === "windows") return [{ name: "calc", args: [] }];
  // With arguments, `launch` starts a new copy of an app.
  if (Deno.build.os === "darwin") return [{ name: "Calculator", args: NO_SAVED_WINDOWS }];
  const env = privateSettings(folder);
  // Some translations of KCalc, such as the Arabic one, take no digit keys.
  const untranslated = { ...env, LC_ALL: "C.UTF-8", LANGUAGE: "en_US" };
  return LINUX_CALCULATORS.map((name) => ({
    name,
    command: name,
    args: [],
    env: name === "kcalc" ? untranslated : env,
  }));
}

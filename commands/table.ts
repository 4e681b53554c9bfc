import type { Command, Invocation } from "./command.ts";

export interface Flag {
  help: string;
  short?: string;
  /** The placeholder of the value that it needs. */
  value?: string;
  /** The placeholder of a comma list that it may have after `=`. */
  list?: string;
}

export interface CommandEntry {
  usage: string;
  help: string;
  /** The least and the most words after the name. */
  words: [number, number];
  flags: (keyof Invocation["flags"])[];
  load(): Promise<{ default: Command }>;
}

export const COMMANDS: Record<string, CommandEntry> = {
  run: {
    usage: "[run] SCRIPT [ARGS]",
    help: "run a script in the sandbox; flags after SCRIPT belong to it",
    words: [1, Infinity],
    flags: [],
    load: () => import("./run.ts"),
  },
  windows: {
    usage: "windows",
    help: "list the open windows",
    words: [0, 0],
    flags: ["json"],
    load: () => import("./windows.ts"),
  },
  snapshot: {
    usage: "snapshot APP [--window TITLE]",
    help: "print an app's elements",
    words: [1, 1],
    flags: ["json", "window"],
    load: () => import("./snapshot.ts"),
  },
  screenshot: {
    usage: "screenshot [APP] [--window TITLE] [-o FILE]",
    help: "save a picture of an app or the screen",
    words: [0, 1],
    flags: ["json", "window", "output"],
    load: () => import("./screenshot.ts"),
  },
  call: {
    usage: "call TOOL ['JSON']",
    help: "call one tool",
    words: [1, 2],
    flags: ["json"],
    load: () => import("./call.ts"),
  },
  tools: {
    usage: "tools [TOOL]",
    help: "list the tools, or one tool's arguments",
    words: [0, 1],
    flags: ["json"],
    load: () => import("./tools.ts"),
  },
  doctor: {
    usage: "doctor [--input-test]",
    help: "check the desktop and say how to mend it",
    words: [0, 0],
    flags: ["json", "input-test"],
    load: () => import("./doctor.ts"),
  },
};

/** Flags that only the commands which list them accept. */
export const COMMAND_FLAGS: Record<keyof Invocation["flags"], Flag> = {
  json: { help: "print the result as JSON" },
  window: { value: "TITLE", help: "the window meant" },
  output: { short: "o", value: "FILE", help: "where the picture goes (.png or .jpg)" },
  "input-test": { help: "also send real input and check that it arrives" },
};

export const GRANT_FLAGS: Record<string, Flag> = {
  "allow-app": { list: "APPS", help: "work these apps and launch them; bare, only attach to any" },
  "allow-read": { list: "PATHS", help: "read these files and folders" },
  "allow-write": { list: "PATHS", help: "change these files and folders" },
  "allow-net": { list: "HOSTS", help: "fetch from HOST or HOST:PORT" },
  "allow-run": { list: "PROGRAMS", help: "run these programs" },
  "allow-env": { list: "NAMES", help: "read these environment variables" },
  "allow-screen": { help: "capture the whole screen and send input at bare coordinates" },
  "allow-clipboard": { help: "read and set the clipboard" },
};

export const GENERAL_FLAGS: Record<string, Flag> = {
  "allow-all": { short: "A", help: "grant everything" },
  virtual: { help: "work on a private headless desktop (Linux)" },
  timeout: { value: "MS", help: "the time for each action (default 15000)" },
  quiet: { short: "q", help: "print no [ACTION] lines" },
  help: { short: "h", help: "print this help" },
  version: { short: "V", help: "print the version" },
};

/** The commands and flags of the command line. Both the parser and the help read these tables. */
import type { Command, Invocation } from "./command.ts";

export interface Flag {
  help: string;
  short?: string;
  /** For a flag that needs a value: the value's placeholder in the help. */
  value?: string;
  /** For a flag that may have a comma-separated list after `=`: the list's placeholder in the help. */
  list?: string;
}

type CommandFlag = Exclude<keyof Invocation["flags"], "quiet">;

export interface CommandEntry {
  usage: string;
  help: string;
  /** The minimum and maximum number of arguments after the command's name. */
  argCount: [number, number];
  flags: CommandFlag[];
  /** The command is not recorded as a run in the journal. */
  unrecorded?: boolean;
  /** The command asks no questions, so that it ends the same way in a terminal and in CI. */
  unattended?: boolean;
  /** The command listens for SIGINT itself, so Ctrl+C does not stop the session. */
  handlesInterrupt?: boolean;
  /** The command usually ends by being stopped, so a stop is not a failure. */
  endsByStop?: boolean;
  /** Imports the command's file. `resume` has none, as it runs the command line of an earlier run. */
  load?(): Promise<{ default: Command }>;
}

export const COMMANDS: Record<string, CommandEntry> = {
  run: {
    usage: "[run] SCRIPT [ARGS]",
    help: "run a script in the sandbox; flags after SCRIPT belong to it",
    argCount: [1, Infinity],
    flags: ["heal", "json", "shard"],
    load: () => import("./run.ts"),
  },
  repl: {
    usage: "repl",
    help: "type script lines into the sandbox",
    argCount: [0, 0],
    flags: [],
    handlesInterrupt: true,
    load: () => import("./repl.ts"),
  },
  do: {
    usage: 'do "TASK" [--save FILE]',
    help: "have a model do a task in plain words",
    argCount: [1, Infinity],
    flags: ["json", "save"],
    load: () => import("./do.ts"),
  },
  chat: {
    usage: "chat [--continue]",
    help: "give a model one task after another; bare agent in a terminal does this",
    argCount: [0, 0],
    flags: ["continue"],
    handlesInterrupt: true,
    load: () => import("./chat.ts"),
  },
  windows: {
    usage: "windows",
    help: "list the open windows",
    argCount: [0, 0],
    flags: ["json"],
    load: () => import("./windows.ts"),
  },
  snapshot: {
    usage: "snapshot APP [--window TITLE] [--find TEXT]",
    help: "print an app's elements",
    argCount: [1, 1],
    flags: ["json", "window", "find", "session"],
    load: () => import("./snapshot.ts"),
  },
  screenshot: {
    usage: "screenshot [APP] [--window TITLE] [-o FILE]",
    help: "save a screenshot of an app or the screen",
    argCount: [0, 1],
    flags: ["json", "window", "region", "output", "session"],
    load: () => import("./screenshot.ts"),
  },
  call: {
    usage: "call TOOL ['JSON']",
    help: "call one tool",
    argCount: [1, 2],
    flags: ["json", "profile", "session"],
    load: () => import("./call.ts"),
  },
  session: {
    usage: "session [list|end NAME]",
    help: "list or end the sessions that --session has started",
    argCount: [0, 2],
    flags: ["json"],
    unrecorded: true,
    load: () => import("./session.ts"),
  },
  skill: {
    usage: "skill [install [FOLDER]]",
    help: "print or install the SKILL.md that teaches a coding agent these commands",
    argCount: [0, 2],
    flags: [],
    unrecorded: true,
    load: () => import("./skill.ts"),
  },
  tools: {
    usage: "tools [TOOL]",
    help: "list the tools, or one tool's arguments",
    argCount: [0, 1],
    flags: ["json"],
    unrecorded: true,
    load: () => import("./tools.ts"),
  },
  serve: {
    usage: "serve [--http] [--port N] [--print-config]",
    help: "be an MCP server, on stdio or HTTP",
    argCount: [0, 0],
    flags: ["http", "port", "host", "print-config", "profile"],
    load: () => import("./serve.ts"),
  },
  plugin: {
    usage: "plugin VERB [NAME] [-- ARGS]",
    help: "search, info, install, import, list, update or remove plugins; login, logout",
    argCount: [1, Infinity],
    flags: ["json", "catalogue"],
    unrecorded: true,
    load: () => import("./plugin.ts"),
  },
  ocr: {
    usage: "ocr VERB [LANGUAGES]",
    help: "list, install or remove the languages that are read on screen",
    argCount: [1, Infinity],
    flags: ["json"],
    unrecorded: true,
    load: () => import("./ocr.ts"),
  },
  record: {
    usage: "record -o FILE [PROGRAM [-- ARGS]]",
    help: "write a script from your clicks and keys in the permitted programs",
    argCount: [0, Infinity],
    flags: ["output"],
    unrecorded: true,
    handlesInterrupt: true,
    endsByStop: true,
    load: () => import("./record.ts"),
  },
  test: {
    usage: "test [PATHS] [--junit FILE] [-o FOLDER]",
    help: "run the tests of *.test.ts files, each as a run of its own",
    argCount: [0, Infinity],
    flags: ["filter", "junit", "workers", "shard", "retries", "update-snapshots", "forbid-only", "output"],
    unrecorded: true,
    unattended: true,
    load: () => import("./test.ts"),
  },
  jobs: {
    usage: "jobs [show|redo|skip|reset NAME [ITEMS]]",
    help: "list this folder's agent.each jobs, or decide about the items that were interrupted",
    argCount: [0, Infinity],
    flags: ["json"],
    unrecorded: true,
    load: () => import("./jobs.ts"),
  },
  history: {
    usage: "history [--last N] [RUN [--script]]",
    help: 'list past runs, or one run\'s calls; RUN may be "last"',
    argCount: [0, 1],
    flags: ["json", "last", "script", "output"],
    unrecorded: true,
    load: () => import("./history.ts"),
  },
  resume: {
    usage: "resume RUN [--redo|--skip] [--reread]",
    help: "continue a script or task that failed or was stopped",
    argCount: [1, 1],
    flags: ["redo", "skip", "reread", "heal", "json"],
  },
  report: {
    usage: "report RUN [-o FILE]",
    help: "write a run as one HTML file",
    argCount: [1, 1],
    flags: ["output"],
    unrecorded: true,
    load: () => import("./report.ts"),
  },
  undo: {
    usage: "undo RUN",
    help: "restore the files that a run changed",
    argCount: [1, 1],
    flags: [],
    unrecorded: true,
    load: () => import("./undo.ts"),
  },
  init: {
    usage: "init",
    help: "write a config, an example script and agent.d.ts",
    argCount: [0, 0],
    flags: [],
    unrecorded: true,
    load: () => import("./init.ts"),
  },
  ui: {
    usage: "ui [--port N]",
    help: "serve a local page for the model, permissions, plugins, windows and past runs",
    argCount: [0, 0],
    flags: ["port", "catalogue"],
    unrecorded: true,
    endsByStop: true,
    load: () => import("./ui.ts"),
  },
  doctor: {
    usage: "doctor [--input-test] [--self-test]",
    help: "check the desktop and say how to fix it",
    argCount: [0, 0],
    flags: ["json", "input-test", "self-test", "open-settings"],
    unrecorded: true,
    load: () => import("./doctor.ts"),
  },
};

/** Flags that only the commands which list them accept. */
export const COMMAND_FLAGS: Record<CommandFlag, Flag> = {
  json: { help: "print the result as JSON" },
  window: { value: "TITLE", help: "use the window with this title" },
  region: { value: "X,Y,W,H", help: "enlarge this part of the screenshot" },
  find: { value: "TEXT", help: "print only the elements with this text or role" },
  session: { value: "NAME", help: "keep refs, and a --virtual desktop, for the next command with this name" },
  output: { short: "o", value: "FILE", help: "the file to write; for test, the folder for failures" },
  continue: { short: "c", help: "continue the last chat of this folder" },
  save: { value: "FILE", help: "write what worked as a script" },
  script: { help: "print the run's actions as a script" },
  heal: { help: "use an element that has clearly replaced a missing one, and write a diff" },
  redo: { help: "repeat an action that may have happened" },
  skip: { help: "treat an action that may have happened as done" },
  reread: { help: "continue although a read that was not stored now returns another result" },
  filter: { value: "TEXT", help: "run only the tests whose name contains this, or matches /a pattern/" },
  junit: { value: "FILE", help: "write the results as JUnit XML" },
  workers: { value: "N", help: "run this many files at once, each on its own virtual desktop" },
  shard: { value: "I/N", help: "run the I-th of N parts of the test files, or of a job's items" },
  retries: { value: "N", help: "run a failed test again, up to so many times" },
  "update-snapshots": { help: "replace the saved images of toHaveScreenshot" },
  "forbid-only": { help: "fail a file that marks a test as only" },
  last: { value: "N", help: "how many runs to list" },
  http: { help: "serve HTTP at /mcp in place of stdio" },
  port: { value: "N", help: "the port to listen on (default 8000; for ui, any free one)" },
  host: { value: "ADDRESS", help: "the address to listen on (default 127.0.0.1)" },
  "print-config": {
    list: "claude|codex|cursor|vscode",
    help: "print the block that makes this host start the server",
  },
  profile: {
    value: "model|program",
    help: "return short texts and fail fast on a missing element, or return data and wait",
  },
  catalogue: { value: "FILE", help: "a team's own catalogue of plugins" },
  "input-test": { help: "also send real input and check that it arrives" },
  "self-test": { help: "also operate this system's own calculator and editor" },
  "open-settings": { help: "open the pane that gives a missing permission (macOS)" },
};

export const GRANT_FLAGS: Record<string, Flag> = {
  "allow-app": { list: "APPS", help: "operate and launch these apps; with no list, operate any running app" },
  "allow-read": { list: "PATHS", help: "read these files and folders" },
  "allow-write": { list: "PATHS", help: "change these files and folders" },
  "allow-net": { list: "HOSTS", help: "fetch from HOST or HOST:PORT" },
  "allow-run": { list: "PROGRAMS", help: "run these programs" },
  "allow-env": { list: "NAMES", help: "read these environment variables" },
  "allow-plugin": { list: "PLUGINS", help: "use these plugins" },
  "allow-model": { list: "MODELS", help: "send requests to these models" },
  "allow-screen": { help: "capture the whole screen and send input at bare coordinates" },
  "allow-clipboard": { help: "read and set the clipboard" },
};

export const MODEL_FLAGS: Record<string, Flag> = {
  model: { value: "NAME", help: "the model to ask" },
  provider: {
    value: "NAME",
    help: "such as openai, anthropic, gemini, openrouter, azure, ollama or llama.cpp",
  },
  "base-url": { value: "URL", help: "the address of any server that speaks OpenAI's API" },
  "api-key-env": { value: "VARIABLE", help: "the environment variable that holds its key" },
  "max-turns": { value: "N", help: "the most requests for one task (default 40)" },
  "token-budget": { value: "N", help: "the most tokens for one task, in and out" },
  "context-tokens": { value: "N", help: "the size of the model's context" },
  "reasoning-effort": { value: "LEVEL", help: "none, minimal, low, medium, high, xhigh or max" },
};

export const GENERAL_FLAGS: Record<string, Flag> = {
  "allow-all": { short: "A", help: "grant everything" },
  yes: {
    short: "y",
    list: "CLASSES",
    help: "approve high-impact actions, or some classes of them; it grants nothing",
  },
  "dry-run": { help: "find each element and print each action, but change nothing" },
  pace: { value: "safe|fast|turbo|MS", help: "the minimum time between actions: 300, 80, 0 (default 0)" },
  config: { value: "FILE", help: "read this config in place of the user's" },
  trace: { help: "keep a screenshot of each action in the journal, for agent report" },
  virtual: { help: "work on a private headless desktop (Linux)" },
  watch: { help: "with --virtual, print an address where that desktop can be seen live" },
  timeout: { value: "MS", help: "the time for each action (default 15000)" },
  quiet: { short: "q", help: "print no [ACTION] lines" },
  help: { short: "h", help: "print this help" },
  version: { short: "V", help: "print the version" },
};

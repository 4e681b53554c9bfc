import type { CallTool } from "../tools/signatures.ts";
import { actionsOf, inputActionsOf } from "./act.ts";
import { createAssertions } from "./assertions.ts";
import { withDialogHandlers } from "./dialogs.ts";
import { createJobs, type JobListener, type Jobs } from "./jobs.ts";
import { createPlugin, type PluginHandle } from "./plugins.ts";
import { createApp, createWindow, isScope, screenshot } from "./scopes.ts";
import { createSteps, type Steps } from "./steps.ts";
import { createFiles, createSystem, type Files, type System } from "./system.ts";
import { createTasks, type Tasks } from "./tasks.ts";
import { createRefusingTest, type Test } from "./testing.ts";
import type * as api from "./types.ts";
import type { ValueAssertions } from "./value-assertions.ts";

/** What a script knows as `agent`. */
export interface Agent extends System, Tasks, Steps, Jobs {
  /**
   * Starts a program, which `--allow-app` must name, and waits for its window. The program outlives the run.
   */
  launch(command: string, args?: string[], options?: api.LaunchOptions): Promise<api.App>;
  /** A running program, by its executable, desktop id or accessible name. */
  app(name: string): api.App;
  /** A window of any granted program, by its title. */
  window(title: api.Name): api.Window;
  /** Opens a file, folder or web address in its default program. On Linux it needs `--allow-run=xdg-open`. */
  open(path: string, options?: api.Timed): Promise<api.App>;
  /** The windows of the granted programs, topmost first. */
  windows(): Promise<api.WindowSummary[]>;
  /** The element that has the keyboard focus, if its program reports one. */
  focused(): Promise<api.ElementInfo | null>;
  /** Assertions about a locator, a window or an app. */
  expect(subject: api.Scope): api.Assertions;
  /** Assertions about a plain value. They do not wait. */
  expect(value: unknown): ValueAssertions;
  /**
   * Runs the handler when a modal dialog with this title blocks an action, which then goes on. Any other such
   * dialog fails the action. Returns a function that removes the handler.
   */
  onDialog(title: api.Name, handler: (dialog: api.Window) => unknown): () => void;
  /** A server from the config or an installed plugin, which `--allow-plugin` must grant. */
  plugin(name: string): PluginHandle;
  /** Declares tests, their groups and their hooks. */
  test: Test;
  readonly mouse: api.Mouse;
  readonly keyboard: api.Keyboard;
  readonly clipboard: api.Clipboard;
  readonly screen: api.Screen;
  readonly fs: Files;
  /** The arguments after the script's path. */
  readonly args: string[];
  /** Waits for a fixed time. Prefer `expect` or `waitFor`, which end as soon as they can. */
  sleep(ms: number): Promise<void>;
}

interface ApiOptions extends JobListener {
  args: string[];
  /** Receives the `[STEP]` lines. */
  log?(line: string): void;
  /** Makes the assertions on a plain value. The caller loads their library, which takes a moment. */
  expectValue(value: unknown): ValueAssertions;
}

export function createApi(
  transport: CallTool,
  { args, log, expectValue, ...jobListener }: ApiOptions,
): Agent {
  const { call, onDialog } = withDialogHandlers(transport);
  const act = actionsOf(call);
  const send = inputActionsOf(call);
  // A missing coordinate must be refused, and not be taken for "where the pointer is".
  const point = (x: number, y: number): api.Point => ({ x: x ?? null, y: y ?? null });
  return {
    ...createSystem(call),
    ...createTasks(call),
    ...createSteps(call, log),
    ...createJobs(call, jobListener),
    launch: async (command, args, options) =>
      createApp(call, await call("gui_launch", { ...options, command, args })),
    app: (app) => createApp(call, { app }),
    window: (title) => createWindow(call, {}, title),
    open: async (path, options) => createApp(call, await call("gui_open", { ...options, path })),
    windows: () => call("gui_windows", {}),
    focused: () => call("gui_focused", {}),
    expect:
      ((subject: unknown) =>
        isScope(subject) ? createAssertions(call, subject) : expectValue(subject)) as Agent["expect"],
    test: createRefusingTest(),
    onDialog,
    plugin: (name) => createPlugin(call, name),
    mouse: {
      move: (x, y) => send("gui_mouse", { action: "move", ...point(x, y) }),
      click: (x, y, options) => send("gui_mouse", { ...options, action: "click", ...point(x, y) }),
      dblclick: (x, y, options) =>
        send("gui_mouse", { ...options, action: "click", count: 2, ...point(x, y) }),
      down: (options) => send("gui_mouse", { ...options, action: "down" }),
      up: (options) => send("gui_mouse", { ...options, action: "up" }),
      wheel: (dx, dy) => send("gui_mouse", { action: "wheel", dx, dy }),
      position: async () => (await call("gui_screen", { pointer: true })).pointer,
    },
    keyboard: {
      press: (keys, options) => send("gui_press", { ...options, keys }),
      type: (value, options) => send("gui_type", { ...options, value }),
      down: (key) => send("gui_key", { key, down: true }),
      up: (key) => send("gui_key", { key, down: false }),
    },
    clipboard: { read: () => call("clipboard_read", {}), write: (text) => act("clipboard_write", { text }) },
    screen: {
      bounds: async () => (await call("gui_screen", {})).bounds,
      screenshot: (options) => screenshot(call, {}, options),
      text: (options) => call("gui_text", { ...options }),
      ocr: (options) => call("gui_text", { ...options, json: true }),
      waitFor: (options) => act("gui_wait", { ...options, state: "still" }),
    },
    fs: createFiles(call),
    args,
    sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  };
}

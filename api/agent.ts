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

/** The global `agent` of a script, and the object that `createAgent` returns. */
export interface Agent extends System, Tasks, Steps, Jobs {
  /**
   * Starts a program and waits for its first window. The program keeps running after the script ends, unless
   * it runs on a virtual desktop. The method throws if the program fails before it shows a window, or shows
   * none in time. Use {@link System.run} for a program that has no window.
   *
   * Many programs hand a launch over to a copy that is running already. Deskhand then prints a notice, because
   * the app includes that copy's windows, and closing the app closes them too.
   *
   * `--allow-app` or `--allow-run` must name the command. A bare `--allow-app` permits operating any running
   * program, but not launching one.
   *
   * @param command - The name of a program on the `PATH`, or the path of a program.
   * @param args - The program's arguments. No shell interprets them.
   * @returns The app, which is bound to the process that shows the window.
   * @example
   * ```ts
   * const form = await agent.launch("shop-form", ["Grace"], { env: { LANGUAGE: "en" } });
   * console.log(await form.getByLabel("Customer").value()); // "Grace"
   * await form.close();
   * ```
   */
  launch(command: string, args?: string[], options?: api.LaunchOptions): Promise<api.App>;

  /**
   * Describes a program that is already running. The method does not wait and does not check that the program
   * exists. Using the result needs `--allow-app` for the program.
   *
   * @param name - The program's executable name, desktop id or accessible name. {@link Agent.windows} lists
   *   these names.
   * @example
   * ```ts
   * await agent.app("shop-form").getByRole("button", { name: "Save" }).click();
   * ```
   */
  app(name: string): api.App;

  /**
   * Describes a window of any permitted program by its title. The method does not wait and does not check
   * that the window exists. A call that needs one window throws if several have the title.
   *
   * @param title - The window's title.
   * @example
   * ```ts
   * await agent.window(/order/).getByLabel("Customer").fill("Grace");
   * ```
   */
  window(title: api.Name): api.Window;

  /**
   * Opens a file, a folder or a web address in the user's default program, and waits for that program's
   * window. A file or a folder needs `--allow-read`, and a web address needs `--allow-net`. The call also
   * needs permission to run the system's opener, which on Linux is `--allow-run=xdg-open`.
   *
   * @param path - The path of an existing file or folder, or an `http` or `https` address.
   * @returns The app that shows the window. Operating it needs `--allow-app` for that program.
   * @example
   * ```ts
   * const viewer = await agent.open("orders.csv");
   * await viewer.close();
   * ```
   */
  open(path: string, options?: api.Timed): Promise<api.App>;

  /**
   * Lists the open windows of the permitted programs. The method needs `--allow-app` for at least one
   * program.
   *
   * @returns The windows, with the topmost one first.
   * @example
   * ```ts
   * const windows = await agent.windows();
   * console.log(windows.map(({ title }) => title)); // ["New order"]
   * ```
   */
  windows(): Promise<api.WindowSummary[]>;

  /**
   * Reads the element that has the keyboard focus. The method needs `--allow-app` for the program of the
   * active window.
   *
   * @returns The element, or `null` if no window is active or the program does not report its focus.
   * @example
   * ```ts
   * await app.getByLabel("Notes").focus();
   * const element = await agent.focused();
   * console.log(element?.role); // "textbox"
   * ```
   */
  focused(): Promise<api.ElementInfo | null>;

  /**
   * Creates assertions on a locator, a window or an app. These assertions retry until they hold. Unlike
   * Playwright's `expect`, this one needs no import. It works in scripts as well as in tests.
   *
   * @param subject - The locator, window or app to check.
   * @example
   * ```ts
   * await agent.expect(app.getByLabel("Customer")).toHaveValue("Ada");
   * ```
   */
  expect(subject: api.Scope): api.Assertions;

  /**
   * Creates assertions on any other value. These assertions check the value once and do not retry.
   *
   * @param value - The value to check.
   * @example
   * ```ts
   * agent.expect(await app.getByRole("table", { name: "Items" }).rows()).toHaveLength(3);
   * ```
   */
  expect(value: unknown): ValueAssertions;

  /**
   * Registers a handler for a modal dialog that may appear at any time, much like Playwright's
   * `addLocatorHandler`. The handler runs only when the dialog has blocked an action for two seconds, and
   * Deskhand then tries that action again, up to five times. A modal dialog without a handler makes the
   * action throw an error with the code `blocked`.
   *
   * @param title - The dialog's title. If several handlers match, the one that was registered last runs.
   * @param handler - A function that receives the dialog's window and closes it. It may be async.
   * @returns A function that removes the handler.
   * @example
   * ```ts
   * const removeHandler = agent.onDialog("Tip of the Day", async (dialog) => {
   *   await dialog.getByRole("button", { name: "Close" }).click();
   * });
   * await app.menu("Help", "Tip of the Day");
   * await app.window("Tip of the Day").waitFor();
   * await app.getByRole("button", { name: "Save" }).click();
   * removeHandler();
   * ```
   */
  onDialog(title: api.Name, handler: (dialog: api.Window) => unknown): () => void;

  /**
   * Returns a handle for an MCP server from the config file, or for an installed plugin. The plugin starts
   * when the handle is first used, which needs `--allow-plugin` for it.
   *
   * @param name - The name of the server or the plugin.
   * @example
   * ```ts
   * const notes = agent.plugin("notes");
   * await notes.call("echo", { word: "hello" });
   * ```
   */
  plugin(name: string): PluginHandle;

  /**
   * Declares tests, groups of tests and hooks in a file that `agent test` runs.
   *
   * @example
   * ```ts
   * agent.test("adds", () => agent.expect(1 + 2).toBe(3));
   * ```
   */
  test: Test;

  /**
   * The real mouse, for input at coordinates of the screen.
   *
   * @example
   * ```ts
   * await agent.mouse.click(200, 180);
   * ```
   */
  readonly mouse: api.Mouse;

  /**
   * The real keyboard, for input to whichever window is active.
   *
   * @example
   * ```ts
   * await agent.keyboard.press("Mod+S");
   * ```
   */
  readonly keyboard: api.Keyboard;

  /**
   * The text on the system clipboard.
   *
   * @example
   * ```ts
   * await agent.clipboard.write("A-17");
   * ```
   */
  readonly clipboard: api.Clipboard;

  /**
   * The whole screen, for screenshots and OCR.
   *
   * @example
   * ```ts
   * console.log(await agent.screen.bounds());
   * ```
   */
  readonly screen: api.Screen;

  /**
   * The methods for files and folders. A script cannot use `node:fs` or `Deno`, so it uses these instead.
   *
   * @example
   * ```ts
   * console.log(await agent.fs.exists("orders.csv")); // true
   * ```
   */
  readonly fs: Files;

  /**
   * The command-line arguments that follow the script's path.
   *
   * @example
   * ```ts
   * const [file = "orders.csv"] = agent.args;
   * console.log(await agent.fs.readTable(file));
   * ```
   */
  readonly args: string[];

  /**
   * Waits for a fixed time, like Playwright's `waitForTimeout`. Prefer {@link Agent.expect} or
   * {@link Scope.waitFor}, which return as soon as their condition holds.
   *
   * @param ms - The time in milliseconds.
   * @example
   * ```ts
   * await agent.sleep(100);
   * ```
   */
  sleep(ms: number): Promise<void>;
}

export interface ApiOptions extends JobListener {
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

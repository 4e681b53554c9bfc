/** Apps, windows, locators and assertions: descriptions that turn each use into one tool call. */
import { AgentError } from "../core/errors.ts";
import { describeTarget, type Pattern, type Step, type Target } from "../core/target.ts";
import type { CallTool } from "./transport.ts";
import type {
  App,
  Assertions,
  Fallback,
  Locator,
  Name,
  Scope,
  Screenshot,
  ScreenshotOptions,
  Timed,
  Window,
} from "./types.ts";

const MAX_ROWS = 10_000;

const targets = new WeakMap<object, Target>();

/** A missing name must not quietly widen a search to everything. */
function patternOf(name: Name): Pattern {
  if (name instanceof RegExp) return { regex: name.source, flags: name.flags };
  if (typeof name === "string") return name;
  throw new AgentError(`Cannot use ${String(name)} as a name: expected a string or a RegExp.`);
}

function required<T>(value: T, what: string): T {
  if (value === undefined || value === null) {
    throw new AgentError(`Cannot make a locator: its ${what} is ${value}.`);
  }
  return value;
}

function fallback({ image }: Fallback = {}): Step {
  return image === undefined ? {} : { image };
}

function argumentsOf({ steps, ...scope }: Target): object {
  return steps.length
    ? { ...scope, ...steps.at(-1), ...(steps.length > 1 && { within: steps.slice(0, -1) }) }
    : scope;
}

function targetOf(scope: Scope): Target {
  const target = targets.get(scope);
  if (!target) {
    throw new AgentError(
      "Cannot use that as a target: expected a locator, window or app. Is an await missing?",
    );
  }
  return target;
}

export async function screenshot(
  call: CallTool,
  target: object,
  { path, ...options }: ScreenshotOptions = {},
): Promise<Screenshot> {
  const format = /\.jpe?g$/i.test(path ?? "") ? "jpeg" : "png";
  const picture = await call<Screenshot>("gui_screenshot", { ...options, ...target, format });
  if (path !== undefined) await call("fs_write_bytes", { path, content: picture.bytes });
  return picture;
}

interface Tools {
  ask<Result>(tool: string, args?: object): Promise<Result>;
  act(tool: string, args?: object): Promise<void>;
}

/** Makes a scope from the methods that all have and the ones that `more` gives. */
function createScope<More extends object>(
  call: CallTool,
  target: Target,
  more: (tools: Tools) => More,
): Scope & More {
  const ask: Tools["ask"] = (tool, args) => call(tool, { ...args, ...argumentsOf(target) });
  const act: Tools["act"] = async (tool, args) => void await ask(tool, args);
  const inside = (step: Step): Locator => createLocator(call, { ...target, steps: [...target.steps, step] });
  const scope: Scope = {
    getByRole(role, options = {}) {
      const unknown = Object.keys(options).find((key) => !["name", "exact", "image"].includes(key));
      if (unknown) throw new AgentError("Cannot make a locator: getByRole takes its options as { name }.");
      return inside({
        role: required(role, "role"),
        ...("name" in options && { name: patternOf(options.name!) }),
        ...fallback(options),
      });
    },
    getByText: (text, options) => inside({ text: patternOf(text), ...fallback(options) }),
    getByLabel: (label) => inside({ label: patternOf(label) }),
    getById: (id) => inside({ id: required(id, "id") }),
    getByImage: (path) => inside({ image: required(path, "path") }),
    getByDescription: (words) => inside({ description: required(words, "description") }),
    snapshot: (options) => ask("gui_snapshot", options),
    screenshot: (options) => screenshot(call, argumentsOf(target), options),
    press: (keys, options) => act("gui_press", { ...options, keys }),
    type: (value, options) => act("gui_type", { ...options, value }),
    waitFor: (options) => act("gui_wait", options),
  };
  const whole = Object.assign(scope, more({ ask, act }));
  const describe = (): string => `<${describeTarget(target)}>`;
  Object.defineProperties(whole, {
    toString: { value: describe },
    [Symbol.for("Deno.customInspect")]: { value: describe },
  });
  targets.set(whole, target);
  return whole;
}

function createLocator(call: CallTool, target: Target): Locator {
  function nth(index: number): Locator {
    const last = target.steps.at(-1)!;
    const step = { nth: required(index, "index") };
    const steps = last.nth === undefined
      ? target.steps.with(-1, { ...last, ...step })
      : [...target.steps, step];
    return createLocator(call, { ...target, steps });
  }
  type Table = { headers: string[]; rows: string[][]; total: number };
  return createScope(call, target, ({ ask, act }): Omit<Locator, keyof Scope> => ({
    click: (options) => act("gui_click", options),
    dblclick: (options) => act("gui_click", { ...options, count: 2 }),
    hover: (options) => act("gui_element", { ...options, action: "hover" }),
    fill: (value, options) => act("gui_fill", { ...options, value }),
    check: (options) => act("gui_fill", { ...options, value: true }),
    uncheck: (options) => act("gui_fill", { ...options, value: false }),
    select: (option, options) => act("gui_select", { ...options, value: patternOf(option) }),
    setValue: (value, options) => act("gui_fill", { ...options, value }),
    expand: (options) => act("gui_element", { ...options, action: "expand" }),
    collapse: (options) => act("gui_element", { ...options, action: "collapse" }),
    focus: (options) => act("gui_element", { ...options, action: "focus" }),
    scroll: (options) => act("gui_scroll", options),
    dragTo: (other, options) => act("gui_drag", { ...options, to: argumentsOf(targetOf(other)) }),
    text: (options) => ask("gui_read", { ...options, what: "text" }),
    value: (options) => ask("gui_read", { ...options, what: "value" }),
    info: (options) => ask("gui_read", { ...options, what: "info" }),
    count: (options) => ask("gui_read", { ...options, what: "count" }),
    all: async (options) =>
      Array.from(
        { length: await ask<number>("gui_read", { ...options, what: "count" }) },
        (_, index) => nth(index),
      ),
    async rows({ from = 0, limit, ...options } = {}) {
      const probe = limit ?? 1;
      const first = await ask<Table>("gui_read", { ...options, what: "rows", from, limit: probe });
      if (limit !== undefined || first.total - from <= probe) return first.rows;
      if (first.total - from > MAX_ROWS) {
        throw new AgentError(`Cannot read all ${first.total} rows at once. Give { from, limit }.`);
      }
      return (await ask<Table>("gui_read", { ...options, what: "rows", from, limit: MAX_ROWS })).rows;
    },
    headers: async (options) =>
      (await ask<Table>("gui_read", { ...options, what: "rows", limit: 1 })).headers,
    first: () => nth(0),
    last: () => nth(-1),
    nth,
  }));
}

function topLevel({ ask, act }: Tools): Pick<Window, "text" | "activate" | "menu" | "close"> {
  return {
    text: (options) => ask("gui_text", options),
    activate: (options) => act("gui_window", { ...options, action: "activate" }),
    menu: (...path) => act("gui_menu", { path: path.map(patternOf) }),
    close: (options) => act("gui_window", { ...options, action: "close" }),
  };
}

export function createWindow(call: CallTool, app: Pick<Target, "app" | "pid">, title?: Name): Window {
  const window = title === undefined && app.app !== undefined ? undefined : patternOf(title!);
  return createScope(call, { ...app, window, steps: [] }, (tools) => ({
    ...topLevel(tools),
    move: (x: number, y: number, options?: Timed) =>
      tools.act("gui_window", { ...options, action: "move", x, y }),
    resize: (width: number, height: number, options?: Timed) =>
      tools.act("gui_window", { ...options, action: "resize", width, height }),
  }));
}

export function createApp(call: CallTool, { app, pid }: { app: string; pid?: number }): App {
  return createScope(call, { app: required(app, "app"), pid, steps: [] }, (tools) => ({
    ...topLevel(tools),
    window: (title?: Name) => createWindow(call, { app, pid }, title),
  }));
}

export function createAssertions(call: CallTool, scope: Scope, not = false): Assertions {
  const target = argumentsOf(targetOf(scope));
  const wait = (condition: object, options?: Timed): Promise<void> =>
    call("gui_wait", { ...options, ...target, ...condition, ...(not && { not }) });
  return {
    get not(): Assertions {
      return createAssertions(call, scope, !not);
    },
    toBeVisible: (options) => wait({ state: "visible" }, options),
    toBeHidden: (options) => wait({ state: "hidden" }, options),
    toBeEnabled: (options) => wait({ state: "enabled" }, options),
    toBeDisabled: (options) => wait({ state: "disabled" }, options),
    toBeChecked: (options) => wait({ state: "checked" }, options),
    toBeFocused: (options) => wait({ state: "focused" }, options),
    toHaveText: (text, options) => wait({ hasText: patternOf(text) }, options),
    toHaveValue: (value, options) =>
      wait({ hasValue: patternOf(typeof value === "number" ? String(value) : value) }, options),
    toHaveCount: (count, options) => wait({ count: required(count, "count") }, options),
  };
}

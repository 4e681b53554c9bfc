/** Apps, windows and locators: descriptions that turn each use into one tool call. */
import { type State, UNKNOWN_CHECK } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import {
  type CellQuery,
  describeStep,
  describeTarget,
  type Filter,
  type OtherLocator,
  type Pattern,
  type Step,
  type Target,
} from "../core/target.ts";
import type { CallTool } from "../tools/signatures.ts";
import { actionsOf, inputActionsOf } from "./act.ts";
import { createRange } from "./range.ts";
import type {
  App,
  Fallback,
  FilterOptions,
  Locator,
  Name,
  Scope,
  Screenshot,
  ScreenshotOptions,
  Timed,
  Window,
} from "./types.ts";

const MAX_ROWS = 10_000;

/** The arguments by which a tool is told its target. */
type TargetArgs = Omit<Target, "steps"> & Step & { within?: Step[] };

const targets = new WeakMap<object, Target>();

/** A missing name must not quietly widen a search to everything. */
export function patternOf(name: Name): Pattern {
  if (name instanceof RegExp) return { regex: name.source, flags: name.flags };
  if (typeof name === "string") return name;
  throw new AgentError({
    goal: `use ${Array.isArray(name) ? "a list" : String(name)} as a name`,
    found: "expected a string or a RegExp",
  });
}

export function required<T>(value: T, what: string): T {
  if (value === undefined || value === null) {
    throw new AgentError({ goal: "make a locator", found: `its ${what} is ${value}` });
  }
  return value;
}

function fallbackStep({ image }: Fallback = {}): Step {
  return image === undefined ? {} : { image };
}

export function argumentsOf({ steps, ...scope }: Target): TargetArgs {
  const args: TargetArgs = { ...scope, ...steps.at(-1) };
  if (steps.length > 1) args.within = steps.slice(0, -1);
  return args;
}

export function isScope(value: unknown): value is Scope {
  return targets.has(value as object);
}

export function targetOf(scope: Scope): Target {
  const target = targets.get(scope);
  if (!target) {
    throw new AgentError({
      goal: "use that as a target",
      found: "expected a locator, window or app",
      hint: "Is an await missing?",
    });
  }
  return target;
}

/** A name stands for the text that the other locator finds, in the window of `target`. */
function otherLocator(other: Locator | Name, target: Target): OtherLocator {
  if (typeof other === "string" || other instanceof RegExp) {
    return { window: target.window, steps: [{ text: patternOf(other) }] };
  }
  const { app, window, steps } = targetOf(other);
  if (steps.length && app === target.app) return { window, steps };
  throw new AgentError({
    goal: `combine ${other} with a locator`,
    found: "expected a locator of the same app",
  });
}

function filterOf(options: FilterOptions, target: Target): Filter {
  const keys = Object.keys(options ?? {});
  if (!keys.length || keys.some((key) => !["hasText", "hasNotText", "has"].includes(key))) {
    throw new AgentError({ goal: "make a locator", found: "filter takes { hasText, hasNotText, has }" });
  }
  const filter: Filter = {};
  if ("hasText" in options) filter.hasText = patternOf(options.hasText!);
  if ("hasNotText" in options) filter.hasNotText = patternOf(options.hasNotText!);
  if ("has" in options) filter.has = otherLocator(options.has!, target).steps;
  return filter;
}

function cellQueryOf(cell: Parameters<Locator["cell"]>[0]): CellQuery {
  if (typeof required(cell, "cell") === "string") return cell as string;
  const keyOf = (key: number | Name): number | Pattern => typeof key === "number" ? key : patternOf(key);
  const { row, column } = cell as Exclude<typeof cell, string>;
  return { row: keyOf(required(row, "row")), column: keyOf(required(column, "column")) };
}

export async function screenshot(
  call: CallTool,
  target: TargetArgs,
  { path, ...options }: ScreenshotOptions = {},
): Promise<Screenshot> {
  const format = /\.jpe?g$/i.test(path ?? "") ? "jpeg" : "png";
  const picture = await call("gui_screenshot", { ...options, ...target, format });
  if (path !== undefined) await call("fs_write_bytes", { path, content: picture.bytes });
  return picture;
}

/** Makes a scope with the methods that every scope has, and the methods of `more`. */
function createScope<More extends object>(
  call: CallTool,
  target: Target,
  more: More,
): Scope & More {
  const act = actionsOf(call);
  const send = inputActionsOf(call);
  const targetArgs = argumentsOf(target);
  const inside = (step: Step): Locator => createLocator(call, { ...target, steps: [...target.steps, step] });
  const scope: Scope = {
    getByRole(role, options = {}) {
      const unknown = Object.keys(options).find((key) => !["name", "exact", "image"].includes(key));
      if (unknown) {
        throw new AgentError({ goal: "make a locator", found: "getByRole takes its options as { name }" });
      }
      const step: Step = { role: required(role, "role") };
      if ("name" in options) step.name = patternOf(options.name!);
      if (options.exact && typeof options.name === "string") step.exact = true;
      return inside({ ...step, ...fallbackStep(options) });
    },
    getByText: (text, options) => inside({ text: patternOf(text), ...fallbackStep(options) }),
    getByLabel: (label) => inside({ label: patternOf(label) }),
    getById: (id) => inside({ id: required(id, "id") }),
    getByImage: (path) => inside({ image: required(path, "path") }),
    getByDescription: (words) => inside({ description: required(words, "description") }),
    snapshot: (options) => call("gui_snapshot", { ...options, ...targetArgs }),
    screenshot: (options) => screenshot(call, targetArgs, options),
    press: (keys, options) => send("gui_press", { ...options, keys, ...targetArgs }),
    type: (value, options) => send("gui_type", { ...options, value, ...targetArgs }),
    waitFor: (options) => act("gui_wait", { ...options, ...targetArgs }),
  };
  const extended = Object.assign(scope, more);
  const describe = (): string => `<${describeTarget(target)}>`;
  Object.defineProperties(extended, {
    toString: { value: describe },
    [Symbol.for("Deno.customInspect")]: { value: describe },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: describe },
  });
  targets.set(extended, target);
  return extended;
}

function createLocator(call: CallTool, target: Target): Locator {
  function nth(index: number): Locator {
    const last = target.steps.at(-1)!;
    const step = { nth: required(index, "index") };
    const steps = last.nth === undefined && describeStep(last) && last.cell === undefined
      ? target.steps.with(-1, { ...last, ...step })
      : [...target.steps, step];
    return createLocator(call, { ...target, steps });
  }
  const then = (step: Step): Locator => createLocator(call, { ...target, steps: [...target.steps, step] });
  const send = inputActionsOf(call);
  const targetArgs = argumentsOf(target);
  async function hasState(state: State, options?: Timed): Promise<boolean> {
    const { states, checkUnknown } = await call("gui_read", { ...options, what: "info", ...targetArgs });
    if (state === "checked" && checkUnknown) {
      throw new AgentError({ goal: `tell whether ${describeTarget(target)} is checked`, ...UNKNOWN_CHECK });
    }
    return states.includes(state);
  }
  return createScope<Omit<Locator, keyof Scope>>(call, target, {
    filter: (options) => then({ filter: filterOf(options, target) }),
    or: (other) => then({ or: otherLocator(other, target) }),
    rightOf: (anchor) => then({ rightOf: otherLocator(anchor, target) }),
    below: (anchor) => then({ below: otherLocator(anchor, target) }),
    cell: (cell) => then({ cell: cellQueryOf(cell) }),
    range: (cells) =>
      createRange(cells, {
        read: (options) => call("gui_read", { ...options, cells, ...targetArgs }),
        cell: (address) => then({ cell: address }),
      }),
    selectText: (phrase, options) => send("gui_select", { ...options, phrase, ...targetArgs }),
    selectedText: (options) => call("gui_read", { ...options, what: "selection", ...targetArgs }),
    isVisible: (options) => call("gui_read", { ...options, what: "visible", ...targetArgs }),
    isChecked: (options) => hasState("checked", options),
    isEnabled: async (options) => !await hasState("disabled", options),
    click: (options) => send("gui_click", { ...options, ...targetArgs }),
    dblclick: (options) => send("gui_click", { ...options, count: 2, ...targetArgs }),
    hover: (options) => send("gui_element", { ...options, action: "hover", ...targetArgs }),
    fill: (value, options) => send("gui_fill", { ...options, value, ...targetArgs }),
    check: (options) => send("gui_fill", { ...options, value: true, ...targetArgs }),
    uncheck: (options) => send("gui_fill", { ...options, value: false, ...targetArgs }),
    select: (option, options) => send("gui_select", { ...options, value: patternOf(option), ...targetArgs }),
    setValue: (value, options) => send("gui_fill", { ...options, value, ...targetArgs }),
    expand: (options) => send("gui_element", { ...options, action: "expand", ...targetArgs }),
    collapse: (options) => send("gui_element", { ...options, action: "collapse", ...targetArgs }),
    focus: (options) => send("gui_element", { ...options, action: "focus", ...targetArgs }),
    scroll: (options) => send("gui_scroll", { ...options, ...targetArgs }),
    dragTo: (other, { sourcePosition, targetPosition, ...options } = {}) =>
      send("gui_drag", {
        ...options,
        ...sourcePosition && { position: sourcePosition },
        to: { ...argumentsOf(targetOf(other)), ...targetPosition && { position: targetPosition } },
        ...targetArgs,
      }),
    text: (options) => call("gui_read", { ...options, what: "text", ...targetArgs }),
    value: (options) => call("gui_read", { ...options, what: "value", ...targetArgs }),
    info: (options) => call("gui_read", { ...options, what: "info", ...targetArgs }),
    count: (options) => call("gui_read", { ...options, what: "count", ...targetArgs }),
    all: async (options) =>
      Array.from(
        { length: await call("gui_read", { ...options, what: "count", ...targetArgs }) },
        (_, index) => nth(index),
      ),
    async rows({ from = 0, limit, ...options } = {}) {
      const probe = limit ?? 1;
      const first = await call("gui_read", { ...options, what: "rows", from, limit: probe, ...targetArgs });
      if (limit !== undefined || first.total - from <= probe && !first.mayHaveMore) return first.rows;
      if (first.total - from > MAX_ROWS) {
        throw new AgentError({
          found: `Cannot read all ${first.total} rows at once.`,
          hint: "Give { from, limit }.",
        });
      }
      return (await call("gui_read", { ...options, what: "rows", from, limit: MAX_ROWS, ...targetArgs }))
        .rows;
    },
    headers: async (options) =>
      (await call("gui_read", { ...options, what: "rows", limit: 0, ...targetArgs })).headers,
    first: () => nth(0),
    last: () => nth(-1),
    nth,
  });
}

/** The methods that apps and windows share. `targetArgs` names the app or the window. */
function topLevelMethods(
  call: CallTool,
  targetArgs: Omit<Target, "steps">,
): Pick<
  Window,
  "text" | "ocr" | "activate" | "menu" | "close" | "chooseFile" | "minimize" | "maximize" | "restore"
> {
  const act = actionsOf(call);
  const send = inputActionsOf(call);
  return {
    text: (options) => call("gui_text", { ...options, ...targetArgs }),
    ocr: (options) => call("gui_text", { ...options, json: true, ...targetArgs }),
    activate: (options) => act("gui_window", { ...options, action: "activate", ...targetArgs }),
    menu: (...path) => send("gui_menu", { path: path.map(patternOf), ...targetArgs }),
    chooseFile: (path, options) => send("gui_choose_file", { ...options, path, ...targetArgs }),
    minimize: (options) => act("gui_window", { ...options, action: "minimize", ...targetArgs }),
    maximize: (options) => act("gui_window", { ...options, action: "maximize", ...targetArgs }),
    restore: (options) => act("gui_window", { ...options, action: "restore", ...targetArgs }),
    close: (options) => act("gui_window", { ...options, action: "close", ...targetArgs }),
  };
}

export function createWindow(call: CallTool, app: Pick<Target, "app" | "pid">, title?: Name): Window {
  const window = title === undefined && app.app !== undefined ? undefined : patternOf(title!);
  const act = actionsOf(call);
  const targetArgs = { ...app, window };
  return createScope(call, { ...targetArgs, steps: [] }, {
    ...topLevelMethods(call, targetArgs),
    move: (x: number, y: number, options?: Timed) =>
      act("gui_window", { ...options, action: "move", x, y, ...targetArgs }),
    resize: (width: number, height: number, options?: Timed) =>
      act("gui_window", { ...options, action: "resize", width, height, ...targetArgs }),
  });
}

export function createApp(call: CallTool, { app, pid }: { app: string; pid?: number }): App {
  const targetArgs = { app: required(app, "app"), pid };
  return createScope(call, { ...targetArgs, steps: [] }, {
    ...topLevelMethods(call, targetArgs),
    kill: (options?: Timed) => actionsOf(call)("gui_window", { ...options, action: "kill", ...targetArgs }),
    window: (title?: Name) => createWindow(call, { app, pid }, title),
  });
}

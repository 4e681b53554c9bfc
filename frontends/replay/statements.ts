/** For each tool, the script API's call that does the same, and the grants that it needs. */
import type { Kind } from "../../core/grants.ts";
import { literal, method, patternCode } from "./code.ts";

// deno-lint-ignore no-explicit-any
export type Arguments = Record<string, any>;

export interface StatementContext {
  /** Returns the code of the call's subject. Slot 1 is the second subject, such as the end of a drag. */
  subject(slot?: number): string;
  /** Notes a grant that the script needs. */
  needs(kind: Kind, value?: string): void;
  /** Returns the value for `literal`, with a variable from `agent.secret` in place of each masked secret. */
  withSecrets(text: unknown): unknown;
}

function clickCode({ button, count, modifiers, via, timeout }: Arguments): string {
  const options = {
    button: button === "left" ? undefined : button,
    modifiers: modifiers?.length ? modifiers : undefined,
    via,
    timeout,
  };
  return count === 2
    ? method("dblclick", options)
    : method("click", { ...options, count: count > 2 ? count : undefined });
}

function waitCode(
  { state, hasText, hasValue, count, not, timeout }: Arguments,
  { subject }: StatementContext,
): string {
  const expect = `agent.expect(${subject()})${not ? ".not" : ""}`;
  if (count !== undefined) return expect + method("toHaveCount", count, { timeout });
  if (hasText !== undefined) return expect + method("toHaveText", patternCode(hasText), { timeout });
  if (hasValue !== undefined) return expect + method("toHaveValue", patternCode(hasValue), { timeout });
  if (state === "still") return subject() + method("waitFor", { state, timeout });
  if (state === "unchecked") {
    return `agent.expect(${subject()})${not ? "" : ".not"}${method("toBeChecked", { timeout })}`;
  }
  const capitalised = (state ?? "visible").replace(/^./, (first: string) => first.toUpperCase());
  return expect + method(`toBe${capitalised}`, { timeout });
}

/**
 * `paths` and `values` name the positional arguments of `agent.fs[name]`. The other arguments become options.
 */
function fileStatement(
  name: string,
  paths: string[],
  ...values: string[]
): (args: Arguments, context: StatementContext) => string {
  return (args, { needs, withSecrets }) => {
    for (const key of paths) needs(key === "from" && name === "copy" ? "read" : "write", args[key]);
    if (name === "edit" || name === "move") needs("read", args[paths[0]]);
    const given = [...paths, ...values];
    const options = Object.entries(args).filter(([key]) => !given.includes(key)).map((
      [key, value],
    ) => [key, withSecrets(value)]);
    return `agent.fs${
      method(name, ...given.map((key) => withSecrets(args[key])), Object.fromEntries(options))
    }`;
  };
}

const STATEMENTS: Record<string, (args: Arguments, context: StatementContext) => string> = {
  gui_click: (args, { subject }) => subject() + clickCode(args),
  gui_fill({ value, via, timeout }, { subject, withSecrets }) {
    if (typeof value === "boolean") return subject() + method(value ? "check" : "uncheck", { timeout });
    return subject() +
      method(typeof value === "number" ? "setValue" : "fill", withSecrets(value), { via, timeout });
  },
  gui_type: ({ value }, { subject, withSecrets }) => subject() + method("type", withSecrets(value)),
  gui_press: ({ keys }, { subject }) => subject() + method("press", keys),
  gui_key: ({ key, down }) => `agent.keyboard${method(down ? "down" : "up", key)}`,
  gui_select: ({ value }, { subject }) => subject() + method("select", patternCode(value)),
  gui_menu: ({ path }, { subject }) => subject() + method("menu", ...path.map(patternCode)),
  gui_scroll: ({ dx, dy }, { subject }) =>
    subject() + method("scroll", { dx: dx || undefined, dy: dy || undefined }),
  gui_drag: (_, { subject }) => `${subject()}.dragTo(${subject(1)})`,
  gui_element: ({ action }, { subject }) => subject() + method(action),
  gui_window({ action, x, y, width, height }, { subject }) {
    if (action !== "move" && action !== "resize") return subject() + method(action);
    const numbers = action === "move" ? [x, y] : [width, height];
    // The bare variable of a program needs `.window()` before it can be moved or resized.
    const window = subject().endsWith(")") ? subject() : `${subject()}.window()`;
    return window + method(action, ...numbers);
  },
  gui_wait: waitCode,
  fs_write: fileStatement("writeText", ["path"], "content"),
  fs_write_bytes: fileStatement("writeBytes", ["path"], "content"),
  fs_edit: fileStatement("edit", ["path"]),
  fs_mkdir: fileStatement("mkdir", ["path"]),
  fs_remove: fileStatement("remove", ["path"]),
  fs_copy: fileStatement("copy", ["from", "to"]),
  fs_move: fileStatement("move", ["from", "to"]),
  shell_run({ command, args = [], stdin, ...options }, { needs, withSecrets }) {
    needs("run", command);
    return `agent${method("run", command, args.map(withSecrets), { ...options, stdin: withSecrets(stdin) })}`;
  },
  clipboard_write({ text }, { needs, withSecrets }) {
    needs("clipboard");
    return `agent.clipboard${method("write", withSecrets(text))}`;
  },
  net_send({ url, method: verb, headers, body }, { needs, withSecrets }) {
    needs("net", new URL(url).host);
    return `fetch(${literal(withSecrets(url))}, ${
      literal({ method: verb, headers: withSecrets(headers), body: body ?? undefined })
    })`;
  },
};

/**
 * Returns the code that repeats a call, or `undefined` if a script cannot repeat it. `hasElement` says
 * whether the call was aimed at an element, and not at a bare position.
 */
export function statementFor(
  tool: string,
  args: Arguments,
  context: StatementContext,
  hasElement: boolean,
): string | undefined {
  const [, plugin, pluginTool] = /^(.+?)__(.+)$/.exec(tool) ?? [];
  if (plugin) {
    context.needs("plugin", plugin);
    return `agent${method("plugin", plugin)}${method("call", pluginTool, context.withSecrets(args))}`;
  }
  if (tool === "gui_mouse") {
    return args.action === "click" && hasElement ? STATEMENTS.gui_click(args, context) : undefined;
  }
  return STATEMENTS[tool]?.(args, context);
}

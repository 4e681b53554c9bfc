/** For each tool, the script API's call that does the same, and the grants that it needs. */
import type { Kind } from "../../core/grants.ts";
import { literal, method, named } from "./code.ts";

// deno-lint-ignore no-explicit-any
export type Arguments = Record<string, any>;

export interface Writing {
  /** The code of the call's subject, or of its second one. */
  on(slot?: number): string;
  needs(kind: Kind, value?: string): void;
  /** The text as code, with `agent.secret` in place of what was hidden. */
  typed(text: unknown): unknown;
}

function clicking({ button, count, modifiers, via, timeout }: Arguments): string {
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

function waiting({ state, hasText, hasValue, count, not, timeout }: Arguments, { on }: Writing): string {
  const expect = `agent.expect(${on()})${not ? ".not" : ""}`;
  if (count !== undefined) return expect + method("toHaveCount", count, { timeout });
  if (hasText !== undefined) return expect + method("toHaveText", named(hasText), { timeout });
  if (hasValue !== undefined) return expect + method("toHaveValue", named(hasValue), { timeout });
  if (state === "still") return on() + method("waitFor", { state, timeout });
  if (state === "unchecked") {
    return `agent.expect(${on()})${not ? "" : ".not"}${method("toBeChecked", { timeout })}`;
  }
  return expect +
    method(`toBe${(state ?? "visible").replace(/^./, (first: string) => first.toUpperCase())}`, { timeout });
}

function onFiles(
  name: string,
  paths: string[],
  ...values: string[]
): (args: Arguments, to: Writing) => string {
  return (args, { needs, typed }) => {
    for (const key of paths) needs(key === "from" && name === "copy" ? "read" : "write", args[key]);
    if (name === "edit" || name === "move") needs("read", args[paths[0]]);
    const given = [...paths, ...values];
    const options = Object.entries(args).filter(([key]) => !given.includes(key)).map((
      [key, value],
    ) => [key, typed(value)]);
    return `agent.fs${method(name, ...given.map((key) => typed(args[key])), Object.fromEntries(options))}`;
  };
}

const STATEMENTS: Record<string, (args: Arguments, to: Writing) => string> = {
  gui_click: (args, { on }) => on() + clicking(args),
  gui_fill: ({ value, timeout }, { on, typed }) =>
    on() +
    (typeof value === "boolean"
      ? method(value ? "check" : "uncheck", { timeout })
      : method(typeof value === "number" ? "setValue" : "fill", typed(value), { timeout })),
  gui_type: ({ value }, { on, typed }) => on() + method("type", typed(value)),
  gui_press: ({ keys }, { on }) => on() + method("press", keys),
  gui_key: ({ key, down }) => `agent.keyboard${method(down ? "down" : "up", key)}`,
  gui_select: ({ value }, { on }) => on() + method("select", named(value)),
  gui_menu: ({ path }, { on }) => on() + method("menu", ...path.map(named)),
  gui_scroll: ({ dx, dy }, { on }) => on() + method("scroll", { dx: dx || undefined, dy: dy || undefined }),
  gui_drag: (_, { on }) => `${on()}.dragTo(${on(1)})`,
  gui_element: ({ action }, { on }) => on() + method(action),
  gui_window({ action, x, y, width, height }, { on }) {
    const numbers = action === "move" ? [x, y] : action === "resize" ? [width, height] : [];
    return on() + (numbers.length && !on().endsWith(")") ? ".window()" : "") + method(action, ...numbers);
  },
  gui_wait: waiting,
  fs_write: onFiles("writeText", ["path"], "content"),
  fs_write_bytes: onFiles("writeBytes", ["path"], "content"),
  fs_edit: onFiles("edit", ["path"]),
  fs_mkdir: onFiles("mkdir", ["path"]),
  fs_remove: onFiles("remove", ["path"]),
  fs_copy: onFiles("copy", ["from", "to"]),
  fs_move: onFiles("move", ["from", "to"]),
  shell_run({ command, args = [], stdin, ...options }, { needs, typed }) {
    needs("run", command);
    return `agent${method("run", command, args.map(typed), { ...options, stdin: typed(stdin) })}`;
  },
  clipboard_write({ text }, { needs, typed }) {
    needs("clipboard");
    return `agent.clipboard${method("write", typed(text))}`;
  },
  net_send({ url, method: verb, headers, body }, { needs, typed }) {
    needs("net", new URL(url).host);
    return `fetch(${literal(typed(url))}, ${
      literal({ method: verb, headers: typed(headers), body: body ?? undefined })
    })`;
  },
};

/** `undefined` for a call that a script cannot make again. `element` says that its subject is one. */
export function statementFor(
  tool: string,
  args: Arguments,
  to: Writing,
  element: boolean,
): string | undefined {
  const [, plugin, own] = /^(.+?)__(.+)$/.exec(tool) ?? [];
  if (plugin) {
    to.needs("plugin", plugin);
    return `agent${method("plugin", plugin)}${method("call", own, to.typed(args))}`;
  }
  if (tool === "gui_mouse") {
    return args.action === "click" && element ? STATEMENTS.gui_click(args, to) : undefined;
  }
  return STATEMENTS[tool]?.(args, to);
}

/** For each tool, the script API's call that does the same, and the grants that it needs. */
import { isUtf8 } from "node:buffer";
import type { Point } from "../../core/geometry.ts";
import type { Kind } from "../../core/grants.ts";
import { MODEL_COMMAND_TIMEOUT_MS } from "../../core/timing.ts";
import { holdsMask, textOfBytes } from "../../runtime/masks.ts";
import { literal, method, patternCode, RawCode } from "./code.ts";

// deno-lint-ignore no-explicit-any
export type Arguments = Record<string, any>;

/** Where in a request a masked secret stands. */
export interface SecretPlace {
  /** The header, whose name then names the variable. */
  header?: string;
  /** How the secret must be escaped there. */
  syntax?: "url" | "json";
}

export interface StatementContext {
  /** Returns the code of the call's subject. Slot 1 is the second subject, such as the end of a drag. */
  subject(slot?: number): string;
  /** Returns where in the subject the call hit, if the call was aimed at a point. */
  positionIn(slot?: number): Point | undefined;
  /** A model chose the command, which therefore had more time than a script's has. */
  isModelCommand: boolean;
  /** Notes a grant that the script needs. */
  needs(kind: Kind, value?: string): void;
  /** Returns the value for `literal`, with a variable from `agent.secret` in place of each masked secret. */
  withSecrets(text: unknown, place?: SecretPlace): unknown;
}

function clickCode({ button, count, modifiers, via, hover, timeout }: Arguments, position?: Point): string {
  if (hover) return method("hover", { position, timeout });
  const options = {
    button: button === "left" ? undefined : button,
    modifiers: modifiers?.length ? modifiers : undefined,
    position,
    via,
    timeout,
  };
  return count === 2
    ? method("dblclick", options)
    : method("click", { ...options, count: count > 2 ? count : undefined });
}

function waitCode(
  { state, hasText, containsText, hasValue, count, not, timeout }: Arguments,
  { subject }: StatementContext,
): string {
  const expect = `agent.expect(${subject()})${not ? ".not" : ""}`;
  if (count !== undefined) return expect + method("toHaveCount", count, { timeout });
  if (hasText !== undefined) return expect + method("toHaveText", patternCode(hasText), { timeout });
  if (containsText !== undefined) {
    return expect + method("toContainText", patternCode(containsText), { timeout });
  }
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
  gui_click: (args, { subject, positionIn }) => subject() + clickCode(args, positionIn() ?? args.position),
  gui_fill({ value, via, timeout }, { subject, withSecrets }) {
    if (typeof value === "boolean") return subject() + method(value ? "check" : "uncheck", { timeout });
    return subject() +
      method(typeof value === "number" ? "setValue" : "fill", withSecrets(value), { via, timeout });
  },
  gui_type: ({ value }, { subject, withSecrets }) => subject() + method("type", withSecrets(value)),
  gui_press: ({ keys }, { subject }) => subject() + method("press", keys),
  gui_key: ({ key, down }) => `agent.keyboard${method(down ? "down" : "up", key)}`,
  gui_select: ({ value, phrase, occurrence }, { subject }) =>
    subject() +
    (phrase === undefined
      ? method("select", patternCode(value))
      : method("selectText", phrase, { occurrence })),
  gui_choose_file({ path, purpose }, { subject, needs }) {
    // Only a recording knows the dialog's purpose.
    if (purpose !== "save") needs("read", path);
    if (purpose !== "open") needs("write", path);
    return subject() + method("chooseFile", path);
  },
  gui_menu: ({ path }, { subject }) => subject() + method("menu", ...path.map(patternCode)),
  gui_scroll: ({ dx, dy, position }, { subject, positionIn }) =>
    subject() +
    method("scroll", { dx: dx || undefined, dy: dy || undefined, position: positionIn() ?? position }),
  gui_drag: ({ position, to }, { subject, positionIn }) =>
    subject() + method("dragTo", new RawCode(subject(1)), {
      sourcePosition: positionIn() ?? position,
      targetPosition: positionIn(1) ?? to?.position,
    }),
  gui_element: ({ action, position }, { subject, positionIn }) =>
    subject() + method(action, { position: positionIn() ?? position }),
  gui_window({ action, x, y, width, height, asks }, { subject }) {
    // `close` fails if the program asks a question first. A recording goes on with a wait for that question.
    if (asks) return `${subject()}.close().catch(() => {})`;
    if (action !== "move" && action !== "resize") return subject() + method(action);
    const numbers = action === "move" ? [x, y] : [width, height];
    // The bare variable of a program needs `.window()` before it can be moved or resized.
    const window = subject().endsWith(")") ? subject() : `${subject()}.window()`;
    return window + method(action, ...numbers);
  },
  gui_wait: waitCode,
  fs_write({ keepLineEnds, ...args }, context) {
    const options = { keepLineEnds: keepLineEnds && args.content.includes("\n") || undefined };
    return fileStatement("writeText", ["path"], "content")({ ...args, ...options }, context);
  },
  fs_write_bytes: fileStatement("writeBytes", ["path"], "content"),
  fs_write_table: fileStatement("writeTable", ["path"], "rows"),
  fs_edit: fileStatement("edit", ["path"]),
  fs_mkdir: fileStatement("mkdir", ["path"]),
  fs_remove: fileStatement("remove", ["path"]),
  fs_copy: fileStatement("copy", ["from", "to"]),
  fs_move: fileStatement("move", ["from", "to"]),
  shell_run({ command, args = [], stdin, ...options }, { needs, withSecrets, isModelCommand }) {
    needs("run", command);
    if (isModelCommand) options.timeout ??= MODEL_COMMAND_TIMEOUT_MS;
    return `agent${method("run", command, args.map(withSecrets), { ...options, stdin: withSecrets(stdin) })}`;
  },
  clipboard_write({ text }, { needs, withSecrets }) {
    needs("clipboard");
    return `agent.clipboard${method("write", withSecrets(text))}`;
  },
  net_send({ url, method: verb, headers = {}, body }, { needs, withSecrets }) {
    needs("net", new URL(url).host);
    const syntax = (["json", "url"] as const).find((word) => headers["content-type"]?.includes(word));
    const options = {
      method: verb,
      headers: Object.fromEntries(
        Object.entries(headers).map(([header, value]) => [header, withSecrets(value, { header })]),
      ),
      body: body && holdsMask(body) ? withSecrets(textOfBytes(body), { syntax }) : body ?? undefined,
    };
    return `fetch(${literal(withSecrets(url, { syntax: "url" }))}, ${literal(options)})`;
  },
};

/**
 * Returns the code that repeats a call, or `undefined` if a script cannot repeat it. `hasSubject` says
 * whether a subject was recorded, which a point in a blank popup or on a title bar lacks.
 */
export function statementFor(
  tool: string,
  args: Arguments,
  context: StatementContext,
  hasSubject: (slot: number) => boolean,
): string | undefined {
  const [, plugin, pluginTool] = /^(.+?)__(.+)$/.exec(tool) ?? [];
  if (plugin) {
    context.needs("plugin", plugin);
    return `agent${method("plugin", plugin)}${method("call", pluginTool, context.withSecrets(args))}`;
  }
  // Masked bytes can be written as code only where they are a text.
  const hasMaskedBytes = Object.values(args).some((value) =>
    value instanceof Uint8Array && holdsMask(value) && (tool !== "net_send" || !isUtf8(value))
  );
  if (hasMaskedBytes) return undefined;
  if (tool === "gui_mouse") {
    return args.action === "click" && hasSubject(0) ? STATEMENTS.gui_click(args, context) : undefined;
  }
  const lacksSubject = (end: Arguments | undefined, slot: number): boolean =>
    end?.x !== undefined && !hasSubject(slot);
  if (tool.startsWith("gui_") && [args, args.to].some(lacksSubject)) return undefined;
  return STATEMENTS[tool]?.(args, context);
}

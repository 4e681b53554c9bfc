/** Calls for a model or an MCP client, whose results show the screen so that no second call is needed to look. */
import type { ElementInfo, WindowSummary } from "../api/types.ts";
import { sleep } from "../core/deadline.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { Session } from "../session/session.ts";
import { checksBetween } from "./checks.ts";

export interface Observed {
  result: unknown;
  /** The `[ACTION]` or `[DRY-RUN]` lines of the call. */
  actions: string[];
  /** After an action on the desktop: the lines of its program's snapshot that came and went. */
  changed?: string;
}

const LOOK_MS = 2000;
const CHECK_MS = 500;
const SETTLE = { gap: 50, quiet: 300, most: 1500 };
const MAX_CHANGED_LINES = 150;

const VERBS: Record<string, string> = {
  textbox: "gui_fill, gui_type",
  spinbutton: "gui_fill, gui_type",
  slider: "gui_fill with a number",
  checkbox: "gui_fill with true or false",
  radio: "gui_fill with true",
  combobox: "gui_select",
  table: "gui_select, gui_read with rows",
  terminal: "gui_type",
};

/** Adds a line about the focused element. Names are skipped as quoted text, so none can pose as a state. */
export function withFocus(snapshot: string): string {
  const focused =
    /^ *- ((\w+)(?: "(?:[^"\\\n]|\\.)*")?)(?: \(rows [^)]*\))?(?: \[\w+\])*? \[focused\](?: \[\w+\])*( \[ref=\w+\])/gm;
  const [, element, role, ref] = [...snapshot.matchAll(focused)].at(-1) ?? [];
  return element
    ? `${snapshot}\nFocus: ${element}${ref}, which takes ${VERBS[role] ?? "gui_click"}, gui_press`
    : snapshot;
}

/** An element whose state or value changed shows only as it is now. */
export function difference(before: string, after: string): string {
  const identity = (line: string): string =>
    /\[ref=\w+\](?=$|: | \()/.exec(line)?.[0] ?? line.trim().replace(/( \[\w+\])+$/, "");
  const [old, now] = [before, after].map((text) => text.split("\n").filter(Boolean));
  const [seen, staying] = [new Set(old), new Set(now.map(identity))];
  const lines = [
    ...now.filter((line) => !seen.has(line)).map((line) => `+${line.replace("- ", " ")}`),
    ...old.filter((line) => !staying.has(identity(line))).map((line) => `-${line.replace("- ", " ")}`),
  ];
  const rest = lines.splice(MAX_CHANGED_LINES).length;
  return [...lines, ...rest ? [`(${rest} more lines; take a snapshot)`] : []].join("\n") ||
    "Nothing changed.";
}

export async function callObserved(
  session: Session,
  name: string,
  args: Record<string, unknown>,
  options: Partial<CallOptions>,
): Promise<Observed> {
  const actions: string[] = [];
  const onAction = (line: string, touched?: string[]): void => {
    actions.push(line);
    options.onAction?.(line, touched);
  };
  const call = (): Promise<unknown> =>
    session.call<unknown>(name, name === "gui_screenshot" ? { ...args, fit: true } : args, {
      ...options,
      untrusted: true,
      onAction,
    });
  const acts = name.startsWith("gui_") && !options.dryRun &&
    (await session.tools(name)).some((tool) => tool.name === name && tool.effect === "change");
  if (!acts) {
    const result = await call();
    return {
      actions,
      result: name === "gui_snapshot" && typeof result === "string" ? withFocus(result) : result,
    };
  }

  /** A look that fails must not hide that the action was made. */
  const look = <Result>(
    tool: string,
    input: object,
    ours: "look" | "check" = "look",
  ): Promise<Result | undefined> =>
    session.call<Result>(tool, { timeout: LOOK_MS, ...input }, {
      signal: options.signal,
      untrusted: true,
      nested: options.nested,
      ours,
    })
      .catch((error) => {
        if (!(error instanceof AgentError) || hasCode(error, "stopped")) throw error;
        return undefined;
      });
  async function view(app: string | undefined): Promise<string | undefined> {
    const open = (await look<WindowSummary[]>("gui_windows", {}))?.some(({ names }) =>
      names.some((one) => one.toLowerCase() === app?.toLowerCase())
    );
    return open ? await look<string>("gui_snapshot", { app }) : open === false ? "" : undefined;
  }
  async function subject(): Promise<string | undefined> {
    if (typeof args.app === "string") return args.app;
    if (args.ref !== undefined) {
      return (await look<ElementInfo>("gui_read", { ref: args.ref, what: "info" }))?.app;
    }
    const windows = await look<WindowSummary[]>("gui_windows", {}) ?? [];
    return (windows.find(({ title, active }) => args.window === undefined ? active : title === args.window) ??
      windows[0])?.app;
  }

  let app = name === "gui_launch" ? undefined : await subject();
  const before = app === undefined ? "" : await view(app);
  const result = await call();
  if (name === "gui_launch") app = (result as { app?: string } | undefined)?.app;
  if (app === undefined || actions.some((line) => line.startsWith("[DRY-RUN]"))) return { result, actions };
  const started = performance.now();
  for (let last = await view(app);;) {
    await sleep(SETTLE.gap, options.signal);
    const now = await view(app);
    if (now === undefined || before === undefined) {
      return { result, actions, changed: "The program could not be read; take a snapshot." };
    }
    const waited = performance.now() - started;
    if (now === last && (now !== before || waited > SETTLE.quiet) || waited > SETTLE.most) {
      // A fill reads itself back, and a launch waits for its window.
      for (
        const check of session.recorder && !/^gui_(fill|launch)$/.test(name) ? checksBetween(before, now) : []
      ) {
        await look("gui_wait", { app, ...check, timeout: CHECK_MS }, "check");
      }
      return { result, actions, changed: difference(before, now) };
    }
    last = now;
  }
}

/**
 * Calls for a model or an MCP client. An action comes back with what it changed, which saves a second call.
 */
import { isDeepStrictEqual } from "node:util";
import type { ActionEvent } from "../core/action.ts";
import { sleep } from "../core/deadline.ts";
import { hasCode } from "../core/errors.ts";
import type { Remark } from "../core/tool.ts";
import { diffSnapshots, type SnapshotDiff } from "../desktop/snapshot-diff.ts";
import { linesOf, type SnapshotLine } from "../desktop/snapshot-lines.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "./host.ts";
import { type Check, checkBetween } from "./replay-checks.ts";
import type { Tool } from "./tool.ts";

/** How a call ended. Nothing in `result` or `screen` is masked yet. */
export interface Observed {
  tool: Tool;
  result: unknown;
  actions: ActionEvent[];
  remarks?: Remark[];
  /** After an action on the desktop: how its program's snapshot changed. */
  screen?: SnapshotDiff | "unreadable";
}

const MAX_REMARKS = 10;
const CHECK_MS = 500;
const POLL_MS = 50;

/** Reads the screen around one action. No failure here may hide that the action was made. */
class Observer {
  constructor(private readonly host: ToolHost, private readonly signal?: AbortSignal) {}

  /** The app that an action with these arguments is aimed at. */
  appOf({ app, ref, window }: Record<string, unknown>): Promise<string | undefined> {
    return this.#unlessFailed(async () => {
      if (typeof app === "string") return app;
      if (ref !== undefined) {
        const args = { ref: String(ref), what: "info", ...this.#limit } as const;
        return (await this.host.call("gui_read", args, this.#options)).app;
      }
      const windows = await this.host.call("gui_windows", this.#limit, this.#options);
      const target = windows.find(({ title, active }) => window === undefined ? active : title === window);
      return (target ?? windows[0])?.app;
    });
  }

  /** The app's snapshot: empty if the app has no window, and `undefined` if it cannot be read. */
  read(app: string): Promise<SnapshotLine[] | undefined> {
    return this.#unlessFailed(async () => {
      const windows = await this.host.call("gui_windows", this.#limit, this.#options);
      const isOpen = windows.some(({ names }) =>
        names.some((name) => name.toLowerCase() === app.toLowerCase())
      );
      return isOpen ? linesOf(await this.host.call("gui_tree", { app, ...this.#limit }, this.#options)) : [];
    });
  }

  /** Reads until the snapshot has changed and then stays the same, or until the waits for that are over. */
  async readSettled(app: string, before: SnapshotLine[]): Promise<SnapshotLine[] | undefined> {
    const { firstChange, settle } = this.host.waits;
    const started = performance.now();
    let previous = await this.read(app);
    while (true) {
      await sleep(POLL_MS, this.signal);
      const current = await this.read(app);
      const waited = performance.now() - started;
      if (current === undefined || waited > settle) return current;
      const isStable = isDeepStrictEqual(current, previous);
      if (isStable && (waited > firstChange || !isDeepStrictEqual(current, before))) return current;
      previous = current;
    }
  }

  /** Runs a wait, which puts it in the journal as a step if it holds. */
  async journalCheck(app: string, check: Check): Promise<void> {
    const args = { app, ...check, timeout: CHECK_MS };
    await this.#unlessFailed(() => this.host.call("gui_wait", args, { ...this.#options, origin: "check" }));
  }

  get #limit(): { timeout: number } {
    return { timeout: this.host.waits.observe };
  }

  get #options(): Partial<CallOptions> {
    return { signal: this.signal, chosenByModel: true, origin: "observer" };
  }

  async #unlessFailed<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (hasCode(error, "stopped")) throw error;
      return undefined;
    }
  }
}

export async function callObserved(
  host: ToolHost,
  { tool, args }: { tool: Tool; args: Record<string, unknown> },
  options: Partial<CallOptions>,
): Promise<Observed> {
  const actions: ActionEvent[] = [];
  const onAction = (event: ActionEvent): void => {
    actions.push(event);
    options.onAction?.(event);
  };
  const remarks: Remark[] = [];
  const onRemark = (remark: Remark): void => {
    if (remarks.length < MAX_REMARKS && !remarks.some(({ text }) => text === remark.text)) {
      remarks.push(remark);
    }
  };
  const call = (): Promise<unknown> =>
    host.callByName(tool.name, { ...tool.modelArgs, ...args }, {
      ...options,
      chosenByModel: true,
      mayHoldMask: true,
      onAction,
      onRemark,
    });
  const actsOnScreen = tool.surface === "desktop" && tool.effect === "change" && !options.dryRun &&
    !host.dryRun;
  if (!actsOnScreen) return { tool, actions, remarks, result: await call() };

  const observer = new Observer(host, options.signal);
  const aimedAt = tool.startsApp ? undefined : await observer.appOf(args);
  const before = aimedAt === undefined ? [] : await observer.read(aimedAt);
  const result = await call();
  const app = tool.startsApp ? (result as { app: string }).app : aimedAt;
  if (app === undefined) return { tool, actions, result };

  if (!before) return { tool, actions, result, screen: "unreadable" };
  const after = await observer.readSettled(app, before);
  if (!after) return { tool, actions, result, screen: "unreadable" };
  const check = host.hasJournal && !tool.checksItself ? checkBetween(before, after, host.secrets) : undefined;
  if (check) await observer.journalCheck(app, check);
  return { tool, actions, result, screen: diffSnapshots(before, after) };
}

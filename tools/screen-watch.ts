/** Looks at the screen before and after the actions of one call. No failure here may hide what was done. */
import { isDeepStrictEqual } from "node:util";
import { type Deadline, sleep } from "../core/deadline.ts";
import { hasCode } from "../core/errors.ts";
import type { Desktop } from "../desktop/desktop.ts";
import { type Aim, type Look, lookAtWindows } from "../desktop/look.ts";
import type { ScreenChanges, SeenWindow } from "../desktop/screen-changes.ts";
import type { ToolHost } from "./host.ts";
import type { Check } from "./replay-checks.ts";

const CHECK_MS = 500;
const POLL_MS = 50;

/** The arguments of an action that say which program it is for. A pattern for a title does not count. */
function aimOf(args: object): Aim {
  const { fields: [field] = [], ...own } = args as { fields?: object[] };
  const entries = Object.entries({ ...own, ...field });
  return Object.fromEntries(
    entries.filter(([name, value]) => ["app", "ref", "window"].includes(name) && typeof value === "string"),
  );
}

async function pause(signal?: AbortSignal): Promise<false> {
  await sleep(POLL_MS, signal);
  return false;
}

export class ScreenWatch {
  /** The windows at the first action. Each program's snapshots are those from before its own first action. */
  #before?: SeenWindow[] | "unreadable";
  /** The programs that the actions were for. */
  readonly #pids = new Set<number>();
  readonly #aims = new Set<string>();
  #slowestLookMs = 0;
  #pending: Promise<void> = Promise.resolve();

  constructor(private readonly host: ToolHost, private readonly signal?: AbortSignal) {}

  get hasBegun(): boolean {
    return this.#before !== undefined;
  }

  /** Resolves when the looks that have been asked for are over, so that calls keep their order. */
  get ready(): Promise<void> {
    return this.#pending;
  }

  /** Looks at the program that an action with these arguments is for. Without any, it only lists the windows. */
  beforeAction(args?: object): void {
    const aim = args && aimOf(args);
    const key = aim?.app ?? JSON.stringify(aim);
    if (this.#aims.has(key)) return;
    this.#aims.add(key);
    this.#pending = this.#pending.then(async () => {
      const windows = await this.#look({ aim, except: [...this.#pids] });
      this.#before ??= windows ?? "unreadable";
      if (!windows || this.#before === "unreadable") return;
      const read = windows.filter(({ lines }) => lines);
      for (const { pid } of read) this.#pids.add(pid);
      for (const window of this.#before) window.lines ??= read.find(({ id }) => id === window.id)?.lines;
    });
  }

  /** Adds a program that the call has started, or has handed a file to. */
  include(pid: number): void {
    this.#pids.add(pid);
  }

  /**
   * `known` are the windows that the caller was last told of. With `settle`, it reads until the programs are
   * idle, until the screen has changed and then stays the same, or until the waits for that are over. With
   * `mayStartLate`, an idle program that shows no change yet is waited for all the same.
   */
  async changes(
    { known, settle, mayStartLate }: { known?: SeenWindow[]; settle: boolean; mayStartLate: boolean },
  ): Promise<ScreenChanges | "unreadable"> {
    const before = this.#before;
    if (!Array.isArray(before)) return "unreadable";
    const isKnown = ({ id }: SeenWindow): boolean => known?.some((window) => window.id === id) ?? true;
    const closedMeanwhile = (known ?? []).filter(({ id }) => !before.some((window) => window.id === id));
    const baseline = [...before.filter(isKnown), ...closedMeanwhile];
    const read = (): Promise<SeenWindow[] | undefined> =>
      this.#look({ pids: [...this.#pids], known: baseline.map(({ id }) => id) });
    const { waits } = this.host;
    const started = performance.now();
    // Reading a large window takes longer than waiting for its program, which may spare the second read.
    const waitsFirst = settle && this.#slowestLookMs > POLL_MS;
    const wasIdleAtFirst = waitsFirst &&
      await this.#waitForIdle(Math.min(this.#slowestLookMs, waits.firstChange));
    let after = await read();
    const mayStillBegin = (wasIdle: boolean): boolean =>
      (mayStartLate || !wasIdle) && performance.now() - started < waits.firstChange &&
      isDeepStrictEqual(after, before);
    let isSettled = !settle || wasIdleAtFirst && !mayStillBegin(true);
    while (!isSettled && after && performance.now() - started < waits.settle) {
      const wasIdle = await this.#waitForIdle(POLL_MS);
      const previous = after;
      after = await read();
      isSettled = isDeepStrictEqual(after, previous) && !mayStillBegin(wasIdle);
    }
    return after ? { before: baseline, after } : "unreadable";
  }

  /** The topmost modal dialog of the program that these arguments name. */
  async dialogOf(args: object): Promise<SeenWindow | undefined> {
    if (!(await this.#look({}))?.some(({ modal }) => modal)) return undefined;
    return (await this.#look({ aim: aimOf(args) }))?.find(({ modal, lines }) => modal && lines);
  }

  /** Runs a wait, which puts it in the journal as a step if it holds. */
  async journalCheck(app: string, check: Check): Promise<void> {
    const args = { app, ...check, timeout: CHECK_MS };
    const options = { signal: this.signal, chosenByModel: true, origin: "check" } as const;
    await this.#unlessFailed(this.host.call("gui_wait", args, options));
  }

  /** Returns true as soon as the programs are idle. Where that cannot be told, it waits between two looks. */
  async #waitForIdle(maxMs: number): Promise<boolean> {
    const pids = [...this.#pids];
    async function wait({ driver }: Desktop, deadline: Deadline): Promise<boolean> {
      return await driver.becomesIdle?.(deadline.child(maxMs), pids) ?? await pause(deadline.signal);
    }
    if (!pids.length) return await pause(this.signal);
    return await this.#unlessFailed(this.host.observe(wait, this.signal)) ?? false;
  }

  async #look(look: Look): Promise<SeenWindow[] | undefined> {
    // Without any grant there is nothing to see, and no reason to open the desktop.
    if (!this.host.permissions.grantsAny("app")) return [];
    return await this.#unlessFailed(this.host.observe(async (desktop, deadline) => {
      const started = performance.now();
      const windows = await lookAtWindows(desktop, deadline, look);
      this.#slowestLookMs = Math.max(this.#slowestLookMs, performance.now() - started);
      return windows;
    }, this.signal));
  }

  async #unlessFailed<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (hasCode(error, "stopped")) throw error;
      return undefined;
    }
  }
}

/** Starts programs for the self-test, makes sure that none is the user's own, and ends them. */
import { createApp } from "../../../api/scopes.ts";
import type { App } from "../../../api/types.ts";
import { Deadline } from "../../../core/deadline.ts";
import type { Driver, WindowInfo } from "../../../core/driver.ts";
import { AgentError, hasCode } from "../../../core/errors.ts";
import { NotYet, until } from "../../../core/retry.ts";
import { isManaged, isNamed } from "../../../desktop/desktop.ts";
import { listProcesses } from "../../../ffi/windows/system-facts.ts";
import type { Program } from "./programs.ts";
import { type Report, Skip, StepError } from "./report.ts";

const END_TIMEOUT_MS = 5000;

export interface OwnProgram {
  name: string;
  /** The app is bound to its process, so that no call can reach another copy of the program. */
  app: App;
  window: WindowInfo;
}

interface Start {
  name: string;
  /** What the title of the program's window must hold. */
  title: string;
  /** The processes that were there before the start. They are the user's. */
  before: Set<number>;
  /** The process that was started. It leads a group with its helpers. */
  launcher?: number;
  /** How the launcher ended. Its id may then go to another process. */
  ended?: string;
  /** The program's window, once it has been found. */
  window?: WindowInfo;
}

function isMissing(error: unknown): boolean {
  return error instanceof AgentError && error.cause instanceof Deno.errors.NotFound;
}

function killUnlessEnded(pid: number): void {
  try {
    Deno.kill(pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

export class OwnPrograms {
  readonly #starts: Start[] = [];

  /** `env` is the desktop's environment, and `timeout` the milliseconds that a start may take. */
  constructor(
    private readonly report: Report,
    private readonly driver: Driver,
    private readonly options: { env: Record<string, string>; cwd: string; timeout: number },
  ) {}

  async startFirstInstalled(programs: Program[], title = ""): Promise<OwnProgram> {
    for (const { name } of programs) this.report.filter.allowName(name);
    for (const program of programs) {
      try {
        return await this.#start(program, title);
      } catch (error) {
        if (!isMissing(error)) throw error;
        this.#starts.pop();
      }
    }
    const names = programs.map(({ name }) => name).join(", ");
    throw new StepError({ found: `Cannot find any of ${names}.`, hint: "Install one." });
  }

  /** Ends what is still running. This works after a stop too, so it makes no call of the session. */
  async endAll(): Promise<void> {
    for (const start of this.#starts.splice(0)) {
      const deadline = new Deadline(END_TIMEOUT_MS);
      const launcherRuns = (): boolean => start.launcher !== undefined && start.ended === undefined;
      if (launcherRuns()) killUnlessEnded(-start.launcher!);
      const window = start.window ?? await this.#findWindow(deadline, start).catch(() => undefined);
      if (window && this.#isRunning(window)) killUnlessEnded(window.pid);
      await until(deadline, { goal: `end ${start.name}` }, () => {
        if (launcherRuns() || window && this.#isRunning(window)) return new NotYet("it is still running");
      });
    }
  }

  /** Windows soon gives the id of a process that has ended to another one. */
  #isRunning(window: WindowInfo): boolean {
    if (!this.driver.isRunning(window.pid)) return false;
    return Deno.build.os !== "windows" || isNamed(window, listProcesses().get(window.pid) ?? "");
  }

  async #start({ name, args, env, command }: Program, title: string): Promise<OwnProgram> {
    const { report, driver, options: { cwd, timeout } } = this;
    const { permissions, signal } = report.session;
    const windows = await driver.windows(new Deadline(timeout, signal));
    report.filter.noteWindows(windows);
    permissions.grant("app", name);
    await permissions.launch(name);
    // The window of a minimised Store app may not tell its process.
    const running = Deno.build.os === "windows" ? listProcesses().keys() : windows.map(({ pid }) => pid);
    const start: Start = { name, title, before: new Set(running) };
    this.#starts.push(start);
    let mayHaveHandedOver = false;
    if (command) {
      const child = await driver.launch(command, args, { cwd, env: { ...this.options.env, ...env } });
      report.log(`started ${name}`);
      start.launcher = child.pid;
      child.ended.then((how) => start.ended = how);
    } else {
      const { pid } = await report.call("gui_launch", { command: name, args, timeout });
      mayHaveHandedOver = start.before.has(pid);
    }
    const goal = `start a new copy of ${name}`;
    const window = await until(new Deadline(timeout, signal), { goal }, async () => {
      if (start.ended) throw new AgentError({ goal, found: `it ended ${start.ended}` });
      return await this.#findWindow(new Deadline(timeout, signal), start) ??
        new NotYet("no new process shows its window");
    }).catch((error) => {
      if (!mayHaveHandedOver || !hasCode(error, "timeout")) throw error;
      throw new Skip(
        `${name} handed over to a copy that was running, which is left alone. Quit that copy to run this step`,
      );
    });
    start.window = window;
    for (const alias of window.names) report.filter.allowName(alias);
    return { name, window, app: createApp(report.call, { app: name, pid: window.pid }) };
  }

  async #findWindow(
    deadline: Deadline,
    { name, title, before, launcher }: Start,
  ): Promise<WindowInfo | undefined> {
    // On Linux the window descends from the start. Elsewhere a service of the system starts the program.
    const isStarted = ({ launchers }: WindowInfo): boolean =>
      Deno.build.os !== "linux" || launcher !== undefined && Boolean(launchers?.includes(launcher));
    return (await this.driver.windows(deadline)).find((window) =>
      isManaged(window) && !window.splash && !before.has(window.pid) && isStarted(window) &&
      isNamed(window, name) && window.title.includes(title)
    );
  }
}

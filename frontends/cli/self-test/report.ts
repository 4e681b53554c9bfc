/** Runs the steps of the self-test, and collects their outcomes, times and call logs. */
import { type Agent, createApi } from "../../../api/agent.ts";
import { expectValue } from "../../../api/value-assertions.ts";
import { type ActionEvent, formatAction } from "../../../core/action.ts";
import { CallLog } from "../../../core/call-log.ts";
import { Deadline } from "../../../core/deadline.ts";
import { AgentError, factsOf, messageFor } from "../../../core/errors.ts";
import type { Finding } from "../../../core/finding.ts";
import type { Session } from "../../../session/session.ts";
import type { CallTool } from "../../../tools/signatures.ts";
import type { PrivacyFilter } from "./privacy.ts";

const LIST_TIMEOUT_MS = 5000;

/** Thrown by a step that cannot run here, or not without touching what is the user's. The message says why. */
export class Skip extends Error {}

/** A failure that the self-test has worded itself, so that its hint may stand in the report. */
export class StepError extends AgentError {}

/** The hints and details of other errors list open windows and show snapshots, so they are left out. */
function describeFailure(error: unknown): string {
  const { goal, found, hint, waitedMs, code } = factsOf(error);
  const showsHint = error instanceof StepError || code === "denied";
  return messageFor({ goal, found, waitedMs, hint: showsHint ? hint : undefined }).replaceAll("\n", " ");
}

export class Report {
  readonly #findings: Finding[] = [];
  #log = new CallLog();
  /** Makes the session's calls, and adds each to the log of the step that is running. */
  readonly call = ((name: string, args: object) => this.#loggedCall(name, args)) as CallTool;
  readonly agent: Agent = createApi(this.call, { args: [], expectValue });

  constructor(readonly session: Session, readonly filter: PrivacyFilter) {}

  add(...findings: Finding[]): void {
    this.#findings.push(...findings);
  }

  log(line: string): void {
    this.#log.add(line);
  }

  /** Runs one step, and returns whether it succeeded. `run` returns what it has found. A stop is thrown. */
  async step(subject: string, run: () => Promise<string>): Promise<boolean> {
    this.#log = new CallLog();
    const started = performance.now();
    let outcome: Pick<Finding, "ok" | "detail" | "skipped">;
    try {
      outcome = { ok: true, detail: await run() };
    } catch (error) {
      this.session.signal.throwIfAborted();
      if (error instanceof Skip) outcome = { ok: true, detail: error.message, skipped: true };
      else outcome = { ok: false, detail: describeFailure(error) };
      for (const line of factsOf(error).log ?? []) this.log(line);
    }
    this.add({ subject, ...outcome, ms: Math.round(performance.now() - started), log: this.#log.lines() });
    await this.#noteWindows();
    return outcome.ok && !outcome.skipped;
  }

  /** The findings so far, fit to be shared. */
  async findings(): Promise<Finding[]> {
    await this.#noteWindows();
    return this.#findings.map((finding) => ({
      ...finding,
      detail: this.filter.clean(finding.detail),
      log: finding.log?.map((line) => this.filter.clean(line)),
    }));
  }

  async #noteWindows(): Promise<void> {
    const { driver } = await this.session.desktop();
    // Where no window can be listed, no message can have named one.
    this.filter.noteWindows(await driver.windows(new Deadline(LIST_TIMEOUT_MS)).catch(() => []));
  }

  async #loggedCall(name: string, args: object): Promise<unknown> {
    this.log(`calling ${name}`);
    const onAction = (event: ActionEvent): void => this.log(formatAction(event));
    return await this.session.call(name as `${string}__${string}`, args, { onAction });
  }
}

import { routeOf } from "../../core/action.ts";
import { AgentError, factsOf, hasCode, messageFor, messageOf, Problem, reasonOf } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";
import type { Plan, ToolDeclaration } from "../../core/tool.ts";
import type { UndoLog } from "../files/undo-log.ts";
import { withoutHttpCredentials } from "../http-credentials.ts";
import { MIB } from "../limits.ts";
import { Secrets } from "../secrets.ts";
import { Meter } from "./meter.ts";
import type { RecordedStep } from "./runs.ts";
import type { Job, Step } from "./steps.ts";
import type { CallFacts, RunFacts, Writer } from "./writer.ts";

const DEFAULT_MAX_BYTES = 1024 * MIB;
/** Once a scrub takes longer than this, scrubs get only a share of the run's time. New rows are always masked. */
const QUICK_SCRUB_MS = 50;
const MAX_SCRUB_SHARE = 0.1;

type JournaledTool = Pick<
  ToolDeclaration,
  "name" | "privateResult" | "secretArgs" | "startsApp" | "maskForJournal" | "givesCredential"
>;

export interface RecorderOptions extends Omit<RunFacts, "meter" | "maxBytes"> {
  maxBytes?: number;
  secrets: Secrets;
  /** The built-in tools. A command line that calls one with `secretArgs` is stored without its arguments. */
  tools?(): Promise<JournaledTool[]>;
  onNotice?(line: string): void;
}

/** The record of one call. Nothing is written before `running` or the end. */
export interface CallRecord {
  readonly id: number;
  planned(plan: Plan<unknown>): void;
  /** Commits the row. If this throws, the change must not be made. */
  running(plan: Omit<Plan<unknown>, "run">): Promise<void>;
  /** `warn` is told, besides the person, if an earlier run's copies must go. */
  undoLog(signal: AbortSignal, warn: (text: string) => void): UndoLog;
  /** Notes that the plan was run, but answered `NotYet` and changed nothing. */
  heldBack(): void;
  ended(status: "done" | "skipped", result: unknown): Promise<void>;
  /** `log` is stored if the error has none, as the reason for a stop does not. */
  failed(error: unknown, log?: string[]): Promise<void>;
}

/** The status of a call or a run that has ended with this error. */
export function statusOf(error: unknown): string {
  if (hasCode(error, "stopped")) return "stopped";
  if (hasCode(error, "denied")) return "denied";
  return "failed";
}

/**
 * Decides what one run puts in the journal, and what happens when it cannot. SQLite loads at the first row.
 */
export class Recorder {
  readonly #meter = new Meter();
  readonly #folder = dataFolder();
  /** Texts that may have been passwords. They are hidden in the journal only. */
  readonly #possiblePasswords = new Secrets();
  #writer?: Writer;
  #callCount = 0;
  /** How many secrets were known when the rows were last scrubbed. */
  #scrubbedSecretCount = 0;
  /** On the clock of `performance.now()`. */
  #nextScrubAt = 0;
  #warned = false;
  #closed = false;
  #job?: Job;

  constructor(private readonly options: RecorderOptions) {}

  /** Masks a text as the journal would store it now. */
  redact(text: string): string {
    return this.#possiblePasswords.redact(this.options.secrets.redact(text));
  }

  /** Stores what is needed to resume the run. A later call replaces the job with a fuller one. */
  async job(job: Job): Promise<void> {
    this.#job = job;
    await this.#tryWrite((writer) => Promise.try(() => writer.job(job)));
  }

  /** Takes over a step of the run that this one continues. */
  copyResumedStep(recorded: RecordedStep): Promise<void> {
    const { tool, summary, error, route, arguments: args, result, step, status, started, durationMs } =
      recorded;
    const meter = { started, read: (): number[] => [durationMs ?? 0, 0, 0] };
    const texts = { summary: summary ?? undefined, error: error ?? undefined, route: route ?? undefined };
    const facts = { id: ++this.#callCount, tool, args, result, step, ...texts, meter };
    return this.#tryWrite((writer) =>
      writer.call({ ...facts, status: status === "done" ? "recalled" : status })
    );
  }

  /** Starts the record of a call. With `step`, the journal also stores what is needed to repeat the call. */
  call(tool: JournaledTool, args: unknown, step?: Step): CallRecord | undefined {
    if (this.#closed) return;
    const mask = tool.maskForJournal ?? ((data) => data);
    const facts: CallFacts = {
      id: ++this.#callCount,
      tool: tool.name,
      args: mask(args),
      step,
      meter: new Meter(),
      status: "running",
    };
    const updateStep = (fields: Step): void => {
      if (step) Object.assign(step, fields);
    };
    updateStep({ arguments: Object(facts.args) });
    let committedSummary: string | undefined;
    let isAtomic = false;
    const finish = (end: Partial<CallFacts>): Promise<void> =>
      this.#tryWrite((writer) => writer.call({ ...facts, ...end }));
    return {
      id: facts.id,
      planned: ({ summary, risk }) => {
        facts.summary = summary;
        updateStep({ risk: risk?.reason });
      },
      heldBack: () => updateStep({ acted: false }),
      running: async ({ summary, atomic = false, expectedResult }) => {
        isAtomic = atomic;
        updateStep({
          acted: true,
          kept: expectedResult === undefined ? undefined : { result: expectedResult },
        });
        try {
          if (committedSummary !== summary) await this.#mustWrite(summary, (writer) => writer.call(facts));
          committedSummary = summary;
        } catch (error) {
          updateStep({ acted: false });
          throw error;
        }
      },
      undoLog: (signal, warn) => this.#undoLog(facts, signal, warn),
      ended: (status, trueResult) => {
        if (typeof trueResult === "string" && tool.givesCredential?.(args)) {
          this.#possiblePasswords.add(trueResult);
        }
        const result = mask(trueResult);
        const storedResult = tool.privateResult || status === "skipped" ? undefined : result;
        const isScriptsOwnCall = this.#job?.sources && !step?.nested;
        if (isScriptsOwnCall || tool.startsApp) updateStep({ kept: { result } });
        return finish({ status, result: storedResult, route: routeOf(result) });
      },
      failed: (error, log) => {
        // Only a plan can tell whether the text was meant for a password field.
        if (facts.summary === undefined && tool.secretArgs) {
          facts.args = this.#withoutSecretArgs(args, tool.secretArgs);
          updateStep({ arguments: Object(facts.args) });
        }
        if (isAtomic) updateStep({ acted: false });
        const { code = "failed", callId: _, ...failure } = mask(factsOf(error));
        updateStep({ code, failure: { ...failure, log: failure.log?.length ? failure.log : log } });
        return finish({ status: statusOf(error), error: mask(messageOf(error)) });
      },
    };
  }

  async close(error?: unknown): Promise<void> {
    this.#closed = true;
    const failedCall = error instanceof AgentError ? error.callId : undefined;
    if (this.#job && failedCall !== undefined) await this.job({ ...this.#job, failedCall });
    await this.#tryWrite(async (writer) => {
      if (error === undefined) return await writer.close("done");
      // An error before the first call may quote arguments that could not be parsed.
      const mayQuotePassword = this.#callCount === 0 && await this.#storedCommand() !== this.options.command;
      await writer.close(
        statusOf(error),
        mayQuotePassword ? undefined : withoutHttpCredentials(messageOf(error)),
      );
    });
  }

  /** The command line up to the name of a tool with secret arguments, which may follow it in any form. */
  async #storedCommand(): Promise<string> {
    const { command, tools } = this.options;
    const names = (await tools?.() ?? []).filter(({ secretArgs }) => secretArgs).map(({ name }) => name);
    return names.length ? command.replace(new RegExp(`(?<=\\b(${names.join("|")}) ).*`, "s"), "…") : command;
  }

  /** Notes the secret arguments as possible passwords, and gives the other arguments. */
  #withoutSecretArgs(args: unknown, secretArgs: string[]): unknown {
    const entries = Object.entries(Object(args)).filter(([, value]) => value !== undefined);
    const { secret, others = [] } = Object.groupBy(
      entries,
      ([key]) => secretArgs.includes(key) ? "secret" : "others",
    );
    // If no secret argument was given, the text may stand under a misspelt name, so nothing is stored.
    for (const [key, value] of secret ?? others) {
      if (key !== "app" && (typeof value === "string" || typeof value === "number")) {
        this.#possiblePasswords.add(String(value));
      }
    }
    return secret ? Object.fromEntries(others) : undefined;
  }

  /** Opens the writer, and scrubs the rows if a secret is new. A failure is tried again at the next row. */
  async #open(): Promise<Writer> {
    const { secrets, id, cwd, dryRun, maxBytes = DEFAULT_MAX_BYTES } = this.options;
    if (!this.#writer) {
      const [{ Writer }, command] = await Promise.all([import("./writer.ts"), this.#storedCommand()]);
      // Another call may have opened the writer meanwhile.
      this.#writer ??= new Writer(
        this.#folder,
        { id, cwd, dryRun, command, maxBytes, meter: this.#meter },
        (text) => this.redact(text),
      );
    }
    const secretCount = secrets.size + this.#possiblePasswords.size;
    const started = performance.now();
    if (secretCount > this.#scrubbedSecretCount && (this.#closed || started >= this.#nextScrubAt)) {
      this.#writer.scrub();
      this.#scrubbedSecretCount = secretCount;
      const ms = performance.now() - started;
      if (ms > QUICK_SCRUB_MS) this.#nextScrubAt = started + ms / MAX_SCRUB_SHARE;
    }
    return this.#writer;
  }

  #undoLog(call: CallFacts, signal: AbortSignal, warnCaller: (text: string) => void): UndoLog {
    const warn = (text: string): void => {
      this.options.onNotice?.(text);
      warnCaller(text);
    };
    return {
      begin: async (step) => {
        const goal = call.summary ?? call.tool;
        const { built, done, cancel, ...facts } = await this.#mustWrite(
          goal,
          ({ undoStore }) => undoStore.begin(step, { call: call.id, signal, warn }),
        );
        return {
          ...facts,
          built: () => this.#mustWrite(goal, built),
          done: () => this.#tryWrite(done),
          cancel: () => this.#tryWrite(cancel),
        };
      },
    };
  }

  /** Writes what must be recorded before a change is made, and refuses the change if that fails. */
  async #mustWrite<T>(goal: string, write: (writer: Writer) => Promise<T>): Promise<T> {
    try {
      return await write(await this.#open());
    } catch (error) {
      if (error instanceof AgentError || error instanceof Problem) throw error;
      throw new AgentError({
        goal,
        found: `it could not be recorded for undo (${reasonOf(error)}), so nothing was changed`,
        hint: `See that its files are readable, and that ${quote(this.#folder)} is writable and has room.`,
      });
    }
  }

  /** What has happened cannot be refused any more, so a failure to record it only gives one notice. */
  async #tryWrite(write: (writer: Writer) => Promise<void>): Promise<void> {
    try {
      await write(await this.#open());
    } catch (error) {
      if (this.#warned) return;
      this.#warned = true;
      const facts = error instanceof AgentError ? error : {
        goal: "write the journal",
        found: reasonOf(error),
        hint: `See that ${quote(this.#folder)} is writable and has room.`,
      };
      this.options.onNotice?.(messageFor(facts));
    }
  }
}

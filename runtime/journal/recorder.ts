import { AgentError, hasCode, messageOf } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";
import type { Plan, Tool } from "../../core/tool.ts";
import { reasonOf } from "../disk.ts";
import { MIB } from "../limits.ts";
import { Secrets } from "../secrets.ts";
import { Meter } from "./meter.ts";
import type { RecordedStep } from "./runs.ts";
import type { Job, Step } from "./steps.ts";
import type { Change } from "./undo-store.ts";
import type { CallFacts, RunFacts, Writer } from "./writer.ts";

const DEFAULT_MAX_BYTES = 1024 * MIB;

/** Only a plan of these tools can tell whether their `value` is a password. */
const TYPING_TOOLS = ["gui_fill", "gui_type"];
/** Their arguments on a command line, which may not even parse. */
const TYPED_ARGUMENTS = new RegExp(`(?<=\\b(${TYPING_TOOLS.join("|")}) ).*`, "s");

export interface RecorderOptions extends Omit<RunFacts, "meter" | "maxBytes"> {
  maxBytes?: number;
  secrets: Secrets;
  onNotice?(line: string): void;
}

/** The record of one call. Nothing is written before `running` or the end. */
export interface CallRecord {
  planned(plan: Plan<unknown>): void;
  /** Commits the row and keeps the files. If this throws, the change must not be made. */
  running(plan: Omit<Plan<unknown>, "run">, signal: AbortSignal): Promise<void>;
  /** The plan's run has changed nothing. */
  heldBack(): void;
  ended(status: "done" | "skipped", result: unknown): Promise<void>;
  failed(error: unknown): Promise<void>;
}

function statusOf(error: unknown): string {
  return hasCode(error, "stopped") ? "stopped" : hasCode(error, "denied") ? "denied" : "failed";
}

/** Decides what one run puts in the journal, and what happens when it cannot. SQLite loads at the first row. */
export class Recorder {
  readonly #meter = new Meter();
  readonly #folder = dataFolder();
  /** Texts that may have been passwords. They are hidden in the journal only. */
  readonly #doubtful = new Secrets();
  #writer?: Writer;
  #calls = 0;
  #scrubbed = 0;
  #warned = false;
  #closed = false;
  #job?: Job;

  constructor(private readonly options: RecorderOptions) {}

  /** Makes the run one that can be resumed. It may be called again with more. */
  async job(job: Job): Promise<void> {
    this.#job = job;
    await this.#attempt((writer) => Promise.try(() => writer.job(job)));
  }

  /** Takes over a step of the run that this one continues. */
  recalled(recorded: RecordedStep): Promise<void> {
    const { tool, summary, error, route, arguments: args, result, step, status, started, durationMs } =
      recorded;
    const meter = { started, read: (): number[] => [durationMs ?? 0, 0, 0] };
    const texts = { summary: summary ?? undefined, error: error ?? undefined, route: route ?? undefined };
    const facts = { id: ++this.#calls, tool, args, result, step, ...texts, meter };
    return this.#attempt((writer) =>
      writer.call({ ...facts, status: status === "done" ? "recalled" : status })
    );
  }

  /** With `step`, the call is also stored whole. */
  call(tool: Pick<Tool, "name" | "privateResult">, args: unknown, step?: Step): CallRecord | undefined {
    if (this.#closed) return;
    const facts: CallFacts = {
      id: ++this.#calls,
      tool: tool.name,
      args,
      step,
      meter: new Meter(),
      status: "running",
    };
    const mark = (more: Step): void => void (step && Object.assign(step, more));
    let changes: Change[] = [];
    let committed: string | undefined;
    const finish = (end: Partial<CallFacts>): Promise<void> =>
      this.#attempt(async (writer) => {
        await writer.keeper.after(changes);
        await writer.call({ ...facts, ...end });
      });
    return {
      planned: ({ summary, risk }) => {
        facts.summary = summary;
        mark({ risk });
      },
      heldBack: () => mark({ acted: false }),
      running: async (plan, signal) => {
        try {
          const writer = await this.#open();
          mark({ acted: true });
          if (committed !== plan.summary) await writer.call(facts);
          committed = plan.summary;
          if (plan.touches || plan.makesFolder) changes = await writer.keeper.before(facts.id, plan, signal);
        } catch (error) {
          mark({ acted: false });
          if (error instanceof AgentError) throw error;
          throw new AgentError(
            `Cannot ${plan.summary}: it could not be recorded for undo (${
              reasonOf(error)
            }), so nothing was ` +
              `changed. See that its files are readable, and that ${
                quote(this.#folder)
              } is writable and has room.`,
          );
        }
      },
      ended: (status, result) => {
        const route = (result as { route?: unknown } | null | undefined)?.route;
        const shown = tool.privateResult || status === "skipped" ? undefined : result;
        if (this.#job?.sources && !step?.nested || tool.name === "gui_launch" || tool.name === "gui_open") {
          mark({ kept: { result } });
        }
        return finish({ status, result: shown, route: typeof route === "string" ? route : undefined });
      },
      failed: (error) => {
        if (facts.summary === undefined && TYPING_TOOLS.includes(tool.name)) {
          facts.args = this.#withheld(args);
          mark({ arguments: Object(facts.args) });
        }
        mark({ code: error instanceof AgentError ? error.code : "failed" });
        return finish({ status: statusOf(error), error: messageOf(error) });
      },
    };
  }

  async close(error?: unknown): Promise<void> {
    this.#closed = true;
    const mayQuotePassword = this.#calls === 0 && TYPED_ARGUMENTS.test(this.options.command);
    const message = error === undefined || mayQuotePassword ? undefined : messageOf(error);
    await this.#attempt((writer) => writer.close(error === undefined ? "done" : statusOf(error), message));
  }

  /** Without a `value`, the text may be under a misspelt name. */
  #withheld(args: unknown): unknown {
    const { value, ...rest } = Object(args);
    for (const text of value === undefined ? Object.values(rest) : [value]) {
      if (typeof text === "string" || typeof text === "number") this.#doubtful.add(String(text));
    }
    return value === undefined ? undefined : rest;
  }

  /** A failed opening is tried again at the next row. */
  async #open(): Promise<Writer> {
    const { secrets, maxBytes = DEFAULT_MAX_BYTES, ...run } = this.options;
    this.#writer ??= await import("./writer.ts").then(({ Writer }) =>
      this.#writer ??= new Writer(
        this.#folder,
        { ...run, command: run.command.replace(TYPED_ARGUMENTS, "…"), maxBytes, meter: this.#meter },
        (text) => this.#doubtful.redact(secrets.redact(text)),
      )
    );
    const known = secrets.size + this.#doubtful.size;
    if (known > this.#scrubbed) this.#writer.scrub();
    this.#scrubbed = known;
    return this.#writer;
  }

  /** What has happened cannot be refused any more, so a failure to record it is only told, once. */
  async #attempt(write: (writer: Writer) => Promise<void>): Promise<void> {
    try {
      await write(await this.#open());
    } catch (error) {
      if (this.#warned) return;
      this.#warned = true;
      this.options.onNotice?.(
        error instanceof AgentError ? error.message : `Cannot write the journal: ${reasonOf(error)}. ` +
          `See that ${quote(this.#folder)} is writable and has room.`,
      );
    }
  }
}

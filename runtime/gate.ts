import { contextFor, NotYet, timeLeft, until } from "../core/deadline.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { Lanes } from "../core/keyed-queue.ts";
import type { Target } from "../core/target.ts";
import type { Call, ChangeTool, Plan, Tool } from "../core/tool.ts";
import type { Traits } from "../desktop/naming.ts";
import type { Tally } from "../model/tally.ts";
import { type BrakeOptions, Brakes, type Confirm } from "./confirm-and-pace.ts";
import { riskToGit } from "./guarded.ts";
import type { CallRecord, Recorder } from "./journal/recorder.ts";
import type { Step } from "./journal/steps.ts";
import { findTool, parseArguments } from "./validate.ts";

export const DEFAULT_TIMEOUT_MS = 15_000;
/** Once a dry run has skipped a change, what that would have brought up is not waited for longer than this. */
const DRY_TIMEOUT_MS = 1000;
/** These tools wait for nothing that a skipped change would have brought up, so they keep their time. */
const OFF_SCREEN = /^(fs|net|shell)_/;

export interface GateOptions extends BrakeOptions {
  /** With a name, it may leave out tools that are costly to list and cannot be that one. */
  tools(name?: string, signal?: AbortSignal): Promise<Tool[]>;
  /** What every call may use, besides what is its own. */
  services: Omit<Call, "deadline" | "signal" | "dryRun" | "untrusted" | "options">;
  recorder?: Recorder;
  /** Its calls are a plugin's own, and so no steps of the run. */
  inner?: boolean;
  /** Milliseconds for a call that gives no `timeout` of its own. */
  timeout?: number;
  /** Waits while a person has paused the run, and says whether it did. */
  unpaused?(call: Call): Promise<boolean>;
  /** Receives one line for each finished change, or in a dry run for each skipped one. */
  onAction?(line: string): void;
}

/** What a front end may set for one call. */
export interface CallOptions {
  signal: AbortSignal;
  dryRun?: boolean;
  /** Asks in place of the session's own way. */
  confirm?: Confirm;
  /** A model or an MCP client chose the call, so running a command needs a yes. */
  untrusted?: boolean;
  /** Receives this call's lines, as the session's `onAction` does, and the files that each changed. */
  onAction?(line: string, touched?: string[]): void;
  /** Counts what the model's task that the call belongs to spends. */
  tally?: Tally;
  /** Another call makes this one. */
  nested?: boolean;
  /** We make it, and not the script or model: a look to tell what changed, or a check for a saved script. */
  ours?: "look" | "check";
  healing?: Healing;
  /** What the run that this one continues has done. An action that repeats it is refused, once. */
  alreadyDone?: Set<string>;
}

/** What a saved script knows of its elements. Both maps go by `keyOf` of a target. */
export interface Healing {
  traits: Map<string, Traits>;
  replaced: Map<string, Target["steps"]>;
  /** Without it, the likely element is only proposed. */
  onHealed?(from: Target, to: Target, traits: Traits): void;
}

/** The one path of every call: validate, permit and plan, confirm, dry-run, pace, journal, run, report. */
export class Gate {
  readonly #lanes = new Lanes();
  readonly #brakes: Brakes;
  readonly #running = new Set<Call>();
  #skipped = false;

  constructor(private readonly options: GateOptions) {
    this.#brakes = new Brakes(options);
  }

  /** Stops the clocks of the running calls while a person is awaited. */
  async offClock<T>(work: () => Promise<T>): Promise<T> {
    const left = [...this.#running].map((call) => [call, timeLeft(call)] as const);
    try {
      return await work();
    } finally {
      for (const [call, ms] of left) call.deadline = Math.max(call.deadline, performance.now() + ms);
    }
  }

  /** After an abort, settles only when the tool has unwound. */
  async call(name: string, input: unknown, options: CallOptions): Promise<unknown> {
    const tool = findTool(await this.options.tools(name, options.signal), name);
    const { secrets } = this.options.services;
    const { recorder, inner } = this.options;
    const step: Step | undefined = !recorder || inner || tool.privateResult || options.ours === "look"
      ? undefined
      : {
        arguments: Object(input),
        change: tool.effect === "change",
        nested: options.nested,
        check: options.ours === "check" || undefined,
        subjects: [],
      };
    const record = recorder?.call(tool, input, step);
    try {
      const args = parseArguments(tool, input);
      // Should we be killed in the middle of it, the journal must show that it had begun.
      if (tool.composite) await record?.running({ summary: `call ${tool.name}` }, options.signal);
      const result = await this.#serve(tool, args, options, { record, subjects: step?.subjects });
      const skipped = tool.effect === "change" && (this.options.dryRun || options.dryRun);
      await record?.ended(skipped ? "skipped" : "done", result);
      return options.untrusted || name === "gui_snapshot" ? secrets.redactData(result) : result;
    } catch (error) {
      await record?.failed(error);
      throw secrets.redactError(error);
    }
  }

  #report(call: Call, line: string, touched?: string[]): void {
    const shown = call.secrets.redact(line);
    this.options.onAction?.(shown);
    call.options.onAction?.(shown, touched);
  }

  async #serve(
    tool: Tool,
    args: unknown,
    options: CallOptions,
    { record, subjects }: { record?: CallRecord } & Pick<Call, "subjects">,
  ): Promise<unknown> {
    const { signal, untrusted = false } = options;
    const dryRun = Boolean(this.options.dryRun || options.dryRun);
    const serve = async (): Promise<unknown> => {
      signal.throwIfAborted();
      const guessing = dryRun && this.#skipped && !OFF_SCREEN.test(tool.name);
      // A plugin's arguments are its own, whatever they are named.
      const own = tool.jsonSchema ? undefined : (args as { timeout?: number }).timeout;
      const timeout = own ?? this.options.timeout ?? DEFAULT_TIMEOUT_MS;
      const context = contextFor(guessing ? Math.min(timeout, DRY_TIMEOUT_MS) : timeout, signal);
      const call: Call = {
        ...this.options.services,
        ...context,
        dryRun,
        untrusted,
        subjects,
        options: { ...options, nested: true },
      };
      this.#running.add(call);
      try {
        return await (tool.effect === "read"
          ? tool.run(args, call)
          : this.#change(tool, args, call, options.confirm, record));
      } catch (error) {
        const unseen = hasCode(error, "timeout") || hasCode(error, "blocked");
        if (!guessing || !unseen || tool.effect === "read" && !tool.assumed) throw error;
        this.#report(call, `[DRY-RUN] ${error.message.split("\n")[0].replace(/^Cannot /, "(unchecked) ")}`);
        return tool.assumed?.(args);
      } finally {
        this.#running.delete(call);
      }
    };
    return await (tool.effect === "read" ? serve() : this.#lanes.run(tool.lane?.(args) ?? "", signal, serve));
  }

  async #change(
    tool: ChangeTool,
    args: unknown,
    call: Call,
    ask = this.options.confirm,
    record?: CallRecord,
  ): Promise<unknown> {
    const started = performance.now();
    const confirm: Confirm | undefined = ask &&
      ((question, signal) => ask(call.secrets.redact(question), signal));
    const makePlan = async (): Promise<Plan<unknown>> => {
      const plan = await tool.plan(args, call);
      if (call.untrusted) plan.risk ??= riskToGit(plan.touches);
      record?.planned(plan);
      if (call.options.alreadyDone?.delete(call.secrets.redact(plan.summary))) {
        throw new AgentError(
          `Cannot ${plan.summary}: it was done before the run was resumed. Call it again only to repeat it.`,
        );
      }
      return plan;
    };
    let plan = await makePlan();
    if (call.dryRun) {
      this.#skipped ||= Boolean(this.options.dryRun);
      const paths = plan.makesFolder ? [plan.makesFolder] : plan.touches ?? [];
      if (this.options.dryRun) paths.forEach((path) => call.footprint.skip(path));
      this.#report(call, `[DRY-RUN] ${plan.summary}${plan.risk ? " (needs a yes)" : ""}`);
      return tool.assumed?.(args);
    }
    const approved = new Set<string>();
    const held = (): Promise<boolean> =>
      this.offClock(async () =>
        await this.#brakes.confirm(plan, call, approved, confirm) || await this.#brakes.pace(call) ||
        (await this.options.unpaused?.(call) ?? false)
      );
    let attempts = 0;
    const result = await until(call, { goal: plan.summary }, async () => {
      if (attempts++ > 0) plan = await makePlan();
      // After any wait the screen or the disk may have changed, so the plan is made again.
      while (await held()) plan = await makePlan();
      if (record) await this.offClock(() => record.running(plan, call.signal));
      call.signal.throwIfAborted();
      const outcome = await plan.run();
      if (outcome instanceof NotYet) record?.heldBack();
      else this.#brakes.acted();
      return outcome;
    });
    if (tool.name.startsWith("gui_")) call.options.alreadyDone?.clear();
    const route = (result as { route?: unknown } | null | undefined)?.route;
    const via = typeof route === "string" ? `via ${route}, ` : "";
    this.#report(
      call,
      `[ACTION] ${plan.summary} (${via}${Math.round(performance.now() - started)} ms)`,
      plan.touches,
    );
    return result;
  }
}

import type { z } from "zod";
import { type ActionEvent, routeOf } from "../core/action.ts";
import { Deadline } from "../core/deadline.ts";
import { AgentError, factsOf, hasCode, withDetails } from "../core/errors.ts";
import { KeyedQueue } from "../core/keyed-queue.ts";
import { NotYet, until } from "../core/retry.ts";
import { type Approval, approves, combineRisks } from "../core/risk.ts";
import { DEFAULT_TIMEOUT_MS, waitsFor } from "../core/timing.ts";
import type { Call, ChangeTool, Plan, Remark, ToolFor } from "../core/tool.ts";
import { type Confirm, Pace, requireYes } from "./confirm-and-pace.ts";
import type { CreatedFiles } from "./created-files.ts";
import { NO_UNDO_LOG, type UndoLog } from "./files/undo-log.ts";
import { riskToGit } from "./guarded.ts";
import type { CallRecord, Recorder } from "./journal/recorder.ts";
import type { Step, Subject } from "./journal/steps.ts";
import { HIDDEN, holdsMask } from "./masks.ts";
import type { Secrets } from "./secrets.ts";
import { parseArguments } from "./validate.ts";

export interface GateOptions {
  secrets: Secrets;
  /** Told of the paths that a dry run would have changed. */
  createdFiles?: CreatedFiles;
  recorder?: Recorder;
  /** Milliseconds for a call that gives no `timeout` of its own. */
  timeout?: number;
  /** The minimum milliseconds between two actions. */
  pace?: number;
  /** Plans and reports each action, but changes nothing. */
  dryRun?: boolean;
  /** Approves every high-impact action, or those of some classes. */
  yes?: Approval;
  /** Asks a person. Without `confirm` and without `yes`, high-impact actions are refused. */
  confirm?: Confirm;
  /** Waits while a person has paused the run, and says whether it waited. */
  waitWhilePaused?(deadline: Deadline): Promise<boolean>;
  onAction?(event: ActionEvent): void;
}

/** What a caller may set for one call. */
export interface CallOptions {
  signal: AbortSignal;
  dryRun?: boolean;
  /** Asks in place of the gate's own `confirm`. */
  confirm?: Confirm;
  /** A model or an MCP client chose the call, so running a command or changing `.git` needs a yes. */
  chosenByModel?: boolean;
  /** A model makes this very call and reads its outcome, so a miss fails quickly and names refs. */
  readByModel?: boolean;
  /** Awaited before each call on the desktop, also before those that a composite tool makes. */
  beforeDesktopCall?(tool: ToolFor<never>, input: object): Promise<void>;
  /** The arguments come from a model's own text, where a mask that it was shown would stand for nothing. */
  mayHoldMask?: boolean;
  /**
   * Who makes the call, if not the run's own script or model:
   * - "nested": a composite tool, such as a script that a model runs;
   * - "plugin": a TypeScript plugin, while one of its tools runs;
   * - "observer": Deskhand itself, to read the screen or to read a result again;
   * - "check": Deskhand itself, to add an assertion to a script that may be saved later.
   */
  origin?: "nested" | "plugin" | "observer" | "check";
  /** Sees the summary of each planned change, with secrets masked, and throws to refuse the change. */
  beforeAction?(summary: string): void;
  /** Receives how a text file is about to change, with secrets masked, before any question about it. */
  onDiff?(diff: string): void;
  onRemark?(remark: Remark): void;
  /** Receives this call's events, as the gate's `onAction` does. */
  onAction?(event: ActionEvent): void;
}

/** What the gate knows of a call that it has admitted. */
export interface AdmittedCall extends Call {
  /** The tool adds the windows and elements that it acts on. Missing if the journal stores no step. */
  readonly subjects?: Subject[];
  /** Takes each step by which the tool changes a file. */
  readonly undoLog: UndoLog;
}

export interface CallRequest<C> {
  tool: ToolFor<C>;
  /** The arguments, not yet checked. */
  input: unknown;
  /** Adds the caller's grants and services. They are all that differs between a script and a plugin. */
  equip(call: AdmittedCall): C;
  /** Whether a change that has been held back is to fail now, and not be tried until the deadline. */
  givesUp?(call: C): Promise<boolean>;
}

/** One call on its way through the gate. */
interface CallState<C> extends CallRequest<C> {
  /** Set when `input` has been checked. */
  args?: unknown;
  options: CallOptions;
  dryRun: boolean;
  record?: CallRecord;
  subjects?: Subject[];
  /** Set when the call's turn has come. */
  deadline?: Deadline;
}

/** What the journal stores so that the call can be saved as a script or resumed, if it stores that. */
function stepFor(tool: ToolFor<never>, input: unknown, { origin }: CallOptions): Step | undefined {
  if (tool.privateResult || origin === "plugin" || origin === "observer") return undefined;
  const step: Step = { arguments: Object(input), change: tool.effect === "change", subjects: [] };
  if (origin !== undefined) step.nested = true;
  if (origin === "check") step.check = true;
  return step;
}

function passesArgumentsOn({ effect, surface, plugin }: ToolFor<never>): boolean {
  return effect === "change" || surface === "network" || plugin !== undefined;
}

function maskRefusal({ name, surface }: ToolFor<never>): AgentError {
  const inScript = "use run_script, whose reads and agent.secret(NAME) give the real value";
  return new AgentError({
    goal: `call ${name}`,
    found:
      `its arguments hold ${HIDDEN}, which only stands for a value that you are not shown. Nothing was done`,
    hint: surface === "files"
      ? `Use fs_edit on text before or after the mask, or ${inScript}.`
      : `Leave that text as it is, or ${inScript}.`,
    code: "usage",
  });
}

/** Adds to the error of an action whether the action had sent input, and which. */
function withSentInput(error: AgentError, deadline: Deadline): AgentError {
  const description = deadline.sent.describe();
  if (description === undefined) return error.with({ sent: error.sent ?? false });
  const line = `Already sent: ${description}. Look before you repeat it.`;
  return error.with({ ...withDetails(factsOf(error), [line]), sent: true });
}

/**
 * The one path of every call: validate, plan, confirm, pace, journal, run, report. A session has one gate.
 * The gate masks secrets in the words that it hands out: summaries, questions and errors. It never masks
 * a result, because a program may compute with that.
 */
export class Gate {
  readonly #queue = new KeyedQueue();
  readonly #pace: Pace;
  readonly #running = new Set<Deadline>();
  #hasSkippedChange = false;

  constructor(private readonly options: GateOptions) {
    this.#pace = new Pace(options.pace);
  }

  /** Runs work that waits for a person, and stops the clocks of all running calls meanwhile. */
  async waitForPerson<T>(work: () => Promise<T>): Promise<T> {
    using pauses = new DisposableStack();
    for (const deadline of this.#running) pauses.use(deadline.pause());
    return await work();
  }

  /** After an abort, this settles only when the tool has unwound. */
  async call<C>(request: CallRequest<C>, options: CallOptions): Promise<unknown> {
    const { tool, input } = request;
    const { recorder, secrets } = this.options;
    const dryRun = Boolean(this.options.dryRun || options.dryRun);
    const step = recorder && stepFor(tool, input, options);
    const record = recorder?.call(tool, input, step);
    const state: CallState<C> = { ...request, options, dryRun, record, subjects: step?.subjects };
    try {
      state.args = parseArguments(tool, input);
      if (options.mayHoldMask && secrets.hasMasked && passesArgumentsOn(tool) && holdsMask(input)) {
        throw maskRefusal(tool);
      }
      // If the process is killed during a composite call, the journal must show that the call had begun.
      if (tool.composite) await record?.running({ summary: `call ${tool.name}` });
      const serve = (): Promise<unknown> => this.#serve(state);
      const result = tool.effect === "read"
        ? await serve()
        : await this.#queue.run(tool.queueKey?.(state.args) ?? "", options.signal, serve);
      await record?.ended(tool.effect === "change" && dryRun ? "skipped" : "done", result);
      return result;
    } catch (error) {
      await record?.failed(error, state.deadline?.logLines());
      // Many calls share the reason for a stop, so that error belongs to none of them.
      if (error instanceof AgentError && error !== options.signal.reason) error.callId = record?.id;
      throw secrets.redactError(error);
    }
  }

  #deadlineFor<C>({ tool, args, options }: CallState<C>, afterSkippedChange: boolean): Deadline {
    const runTimeout = this.options.timeout ?? DEFAULT_TIMEOUT_MS;
    const ownTimeout = tool.plugin ? undefined : (args as { timeout?: number }).timeout;
    const waits = waitsFor(runTimeout, ownTimeout);
    const timeout = ownTimeout ?? tool.defaultTimeout?.(runTimeout, Boolean(options.chosenByModel)) ??
      runTimeout;
    return new Deadline(
      afterSkippedChange ? Math.min(timeout, waits.dryRun) : timeout,
      options.signal,
      waits,
    );
  }

  /** Starts the call's clock, and runs the tool. */
  async #serve<C>(state: CallState<C>): Promise<unknown> {
    const { tool, args, options, dryRun, subjects } = state;
    options.signal.throwIfAborted();
    // A window or an element that a skipped change would have brought up is not waited for in full.
    const afterSkippedChange = dryRun && this.#hasSkippedChange && tool.surface === "desktop";
    const deadline = this.#deadlineFor(state, afterSkippedChange);
    state.deadline = deadline;
    // A plugin's author chose the plugin's calls, although a model may have chosen the plugin's tool.
    const chosenByModel = Boolean(options.chosenByModel) && options.origin !== "plugin";
    const warn = (text: string): void => options.onRemark?.({ text, warns: true });
    const undoLog = state.record?.undoLog(deadline.signal, warn) ?? NO_UNDO_LOG;
    const call = state.equip({ deadline, dryRun, chosenByModel, subjects, undoLog });
    this.#running.add(deadline);
    try {
      if (tool.effect === "read") return await tool.run(args, call);
      return await this.#change(state, { tool, call, deadline });
    } catch (error) {
      if (!(error instanceof AgentError) || error === options.signal.reason) throw error;
      error.log = [...deadline.logLines(), ...error.log];
      const notOnScreen = hasCode(error, "timeout") || hasCode(error, "blocked");
      const canGoOn = tool.effect === "change" || tool.dryRunResult !== undefined;
      if (!afterSkippedChange || !notOnScreen || !canGoOn) {
        throw tool.effect === "change" && tool.surface === "desktop" ? withSentInput(error, deadline) : error;
      }
      const summary = `${error.goal ?? `call ${tool.name}`}: ${error.found}`;
      this.#report(state, { kind: "skipped", summary, unchecked: true });
      return tool.dryRunResult?.(args);
    } finally {
      this.#running.delete(deadline);
    }
  }

  async #change<C>(
    state: CallState<C>,
    { tool, call, deadline }: {
      tool: ChangeTool<C, string, z.ZodType, unknown>;
      call: C;
      deadline: Deadline;
    },
  ): Promise<unknown> {
    const { args, options, record } = state;
    const started = performance.now();
    const makePlan = async (): Promise<Plan<unknown>> => {
      const plan = await tool.plan(args, call);
      // A plugin may write to a path that the model gave it, so this rule covers a plugin's calls too.
      if (options.chosenByModel) plan.risk = combineRisks(plan.risk, riskToGit(plan.touches));
      record?.planned(plan);
      options.beforeAction?.(this.options.secrets.redact(plan.summary));
      return plan;
    };
    let plan = await makePlan();
    const diff = options.onDiff && await plan.diff?.();
    if (diff) options.onDiff!(this.options.secrets.redact(`--- ${plan.touches?.[0]}\n${diff}`));
    if (state.dryRun) {
      this.#skip(state, plan);
      return tool.dryRunResult?.(args);
    }

    deadline.log(`about to ${plan.summary}`);
    const approved = new Set<string>();
    let isFirstAttempt = true;
    const givesUp = state.givesUp?.bind(state, call);
    const result = await until(deadline, { goal: plan.summary, givesUp }, async () => {
      if (!isFirstAttempt) plan = await makePlan();
      isFirstAttempt = false;
      // During any wait the screen or the disk may have changed, so the plan is made again after it.
      while (await this.#waitForGoAhead(plan, { deadline, options, approved })) plan = await makePlan();
      if (record) await deadline.pausedDuring(() => record.running(plan));
      deadline.signal.throwIfAborted();
      const outcome = await plan.run();
      if (outcome instanceof NotYet) record?.heldBack();
      else this.#pace.actionEnded();
      return outcome;
    });
    const ms = performance.now() - started;
    this.#report(state, {
      kind: "done",
      summary: plan.summary,
      route: routeOf(result),
      ms,
      touched: plan.touches,
    });
    return result;
  }

  /**
   * Waits for the first thing that holds the plan back, and says whether there was one. `approved` holds the
   * summaries that this call has a yes for, so a plan that has changed is asked about again.
   */
  async #waitForGoAhead(
    plan: Plan<unknown>,
    { deadline, options, approved }: { deadline: Deadline; options: CallOptions; approved: Set<string> },
  ): Promise<boolean> {
    const { yes, secrets, waitWhilePaused } = this.options;
    const { summary, risk } = plan;
    if (risk && !approves(yes, ...risk.classes) && !approved.has(summary)) {
      const ask = options.confirm ?? this.options.confirm;
      const confirm: Confirm | undefined = ask &&
        ((question, signal, risk) => ask(secrets.redact(question), signal, risk));
      await this.waitForPerson(() => requireYes({ summary, risk }, { deadline, confirm }));
      approved.add(summary);
      return true;
    }
    if (await this.#pace.wait(deadline)) return true;
    return await waitWhilePaused?.(deadline) ?? false;
  }

  #skip<C>(
    state: CallState<C>,
    { summary, risk, unchecked, makesFolder, touches = [] }: Plan<unknown>,
  ): void {
    // Later calls build on a skipped change only if the whole run is dry, and not just this call.
    if (this.options.dryRun) {
      this.#hasSkippedChange = true;
      for (const path of makesFolder ? [makesFolder] : touches) this.options.createdFiles?.skip(path);
    }
    this.#report(state, { kind: "skipped", summary, needsYes: risk !== undefined, unchecked });
  }

  #report<C>({ tool, options }: CallState<C>, facts: Omit<ActionEvent, "surface">): void {
    const event = { ...facts, surface: tool.surface, summary: this.options.secrets.redact(facts.summary) };
    this.options.onAction?.(event);
    options.onAction?.(event);
  }
}

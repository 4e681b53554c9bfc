/**
 * The agent loop: it asks the model, makes its calls through the gate and returns the results, until the end.
 */
import type { TaskOptions } from "../api/tasks.ts";
import type { ActionEvent } from "../core/action.ts";
import { AgentError, hasCode, messageWithOutcome } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "../tools/host.ts";
import type { TaskResult } from "../tools/results.ts";
import type { Tool } from "../tools/tool.ts";
import { parseArguments } from "./calls.ts";
import type { Model, RequestOptions } from "./client.ts";
import { ContextOverflow } from "./faults.ts";
import type { Message, Reply, Request, ToolCall } from "./messages.ts";
import { COMPACT_PROMPT, dataMarker, describeSession, describeWorkspace, reminderOf } from "./prompt.ts";
import type { Ending, Purpose } from "./purposes.ts";
import { OutOfTokens, Tally } from "./tally.ts";
import { type Output, Toolbox } from "./toolbox.ts";
import { Transcript } from "./transcript.ts";
import { CALL_TAG, withoutReasoning } from "./wire-text.ts";

/** How a front end follows a task, and steers it. */
export interface Listener extends Pick<RequestOptions, "onText" | "onNotice"> {
  /** A call has ended, with its result or its error. */
  onCall?(
    name: string,
    outcome: { args?: object; tool?: Tool; result?: unknown; error?: unknown; acted?: boolean },
  ): void;
  /** Returns what the user has typed since the last call of this function. */
  takeUserInput?(): string[];
}

export type TurnOptions = TaskOptions & Listener & CallOptions & {
  /** The summaries of the actions that an interrupted run has already done for this task. */
  earlierActions?: string[];
};

const DEFAULT_MAX_TURNS = 40;
/** A call that fails again gets a warning from the second time on, and ends the task at this count. */
const MAX_REPEATS = 4;
const MAX_REPLIES_WITHOUT_CALL = 3;
/** When a result is dropped to save room, this much of what it found stays. */
const KEPT_FINDING_CHARS = 160;

/** The state of one task of a conversation. */
interface Task extends TurnOptions {
  /** What the user asked for, with secrets masked. */
  message: string;
  tally: Tally;
  /** The host of the task's calls, which count against its tally. */
  host: ToolHost;
  /** The summaries from `earlier`. An action that repeats one of them is refused, but only once. */
  alreadyDone: Set<string>;
  /** How often each call has failed since the last action. */
  failures: Map<string, number>;
  /** The newest call, and how often it has been made in a row. */
  lastCall?: { key: string; count: number };
  /** What the user has typed during the task, and the model has not yet been sent. */
  pendingInput: string[];
}

/**
 * A small model may make one call again and again, such as one that launches a program. A repeat may also be
 * meant, so the model may insist once.
 */
function refuseRepeat(task: Task, key: string): void {
  const count = task.lastCall?.key === key ? task.lastCall.count + 1 : 1;
  task.lastCall = { key, count };
  if (count === 1 || count === 3) return;
  throw new AgentError({
    goal: "make the same call again",
    found: "you have just made it, and its result is above",
    hint: "Make another call, or say that the task is done.",
  });
}

/** A host of tools that also has a model. */
export interface ModelHost extends ToolHost {
  model(): Promise<Model>;
}

export class Conversation {
  readonly #markAsData = dataMarker();
  readonly #transcript: Transcript;
  readonly #cacheKey = crypto.randomUUID();
  /** The size of the context that the transcript was last told. A local server may correct it. */
  #contextTokens: number;
  /** Whether the model has been told of the session: its folder, its grants and the project's rules. */
  #isIntroduced = false;

  static async open(session: ModelHost, purpose: Purpose): Promise<Conversation> {
    const model = await session.model();
    await session.permissions.require("model", model.endpoint.model);
    return new Conversation(session, model, await Toolbox.open(session, model, purpose.allowsTool), purpose);
  }

  private constructor(
    private readonly session: ToolHost,
    private readonly model: Model,
    private readonly toolbox: Toolbox,
    private readonly purpose: Purpose,
  ) {
    this.#contextTokens = model.endpoint.contextTokens;
    this.#transcript = new Transcript(this.#contextTokens);
  }

  get messages(): readonly Message[] {
    return this.#transcript.messages;
  }

  /** Goes on from the messages of another conversation, whose model, tools and grants may have been others. */
  continueFrom(messages: readonly Message[]): void {
    this.#transcript.replaceWith([...messages]);
    this.#transcript.markChangedFrom(0);
    this.#isIntroduced = false;
  }

  /** Replaces the past by the model's summary of it. Without a whole summary, the past stays as it is. */
  async compact(
    focus: string,
    options: Pick<RequestOptions, "signal" | "budget" | "onNotice">,
  ): Promise<string> {
    const request = this.#transcript.request(this.#preamble);
    request.messages.push({
      role: "user",
      text: [COMPACT_PROMPT, focus].filter(Boolean).join("\nAbove all: "),
    });
    const reply = await this.model.ask(request, options);
    const summary = this.session.secrets.redact(withoutReasoning(reply.text));
    if (reply.end !== "complete" || reply.calls.length || !summary) {
      throw new AgentError({
        goal: "compact the conversation",
        found: "the model gave no whole summary",
        hint: "Try again.",
      });
    }
    // The summary repeats what screens and files said, so it is data too.
    this.continueFrom([{
      role: "user",
      text: `Your summary of the conversation so far:\n${this.#markAsData(summary)}`,
    }]);
    return summary;
  }

  get #preamble(): Omit<Request, "messages"> {
    const { system, systemForSmallModels = system, endingTools } = this.purpose;
    return {
      system: this.model.endpoint.isSmall ? systemForSmallModels : system,
      tools: [...this.toolbox.specs, ...endingTools],
      cacheKey: this.#cacheKey,
    };
  }

  /**
   * Works on the user's message until the model finishes or reaches a limit. After a stop, more can be sent.
   */
  async send(message: string, options: TurnOptions): Promise<TaskResult & Ending> {
    const { settings } = this.model;
    const tally = new Tally(options.tokenBudget ?? settings.tokenBudget, this.session.budget);
    const task: Task = {
      ...options,
      signal: AbortSignal.any([options.signal, this.session.signal]),
      maxTurns: options.maxTurns ?? settings.maxTurns ?? DEFAULT_MAX_TURNS,
      message: this.session.secrets.redact(message),
      tally,
      host: this.session.withCaller({ budget: tally }),
      alreadyDone: new Set(options.earlierActions),
      failures: new Map(),
      pendingInput: [],
    };
    this.#addUserMessage(message, await this.#background(task));
    let ending: Ending;
    try {
      ending = await this.#loop(task);
    } catch (error) {
      if (!(error instanceof OutOfTokens)) throw error;
      ending = { status: "out_of_tokens", answer: error.message };
    }
    return {
      ...ending,
      answer: this.session.secrets.redact(ending.answer),
      ...task.tally.summary(),
      run: this.session.runId,
    };
  }

  /** Returns the paragraphs that come before the user's message. */
  async #background(task: Task): Promise<string[]> {
    const { session, purpose } = this;
    const asData = (text: string): string => this.#markAsData(this.toolbox.truncate(text));
    const paragraphs: string[] = [];
    if (!this.#isIntroduced) {
      paragraphs.push(describeSession(session), ...await purpose.background(session, task.signal, asData));
      paragraphs.push(...this.toolbox.pluginInstructions.map(asData));
      this.#isIntroduced = true;
    }
    const workspace = await describeWorkspace(session, task.signal);
    if (workspace) paragraphs.push(this.#markAsData(workspace));
    if (task.dryRun || session.dryRun) {
      paragraphs.push(
        "This is a dry run: changes are shown and skipped. Make each call that the task would need, once, then answer with the plan.",
      );
    }
    if (task.earlierActions?.length) {
      const done = asData(task.earlierActions.join("\n"));
      paragraphs.push(
        `This task was begun before, and broke off. Do not repeat what was done then; look, and go on:\n${done}`,
      );
    }
    return paragraphs;
  }

  async #loop(task: Task): Promise<Ending> {
    let hasCalled = false;
    for (let turn = 0; turn < task.maxTurns!; turn++) {
      for (const message of this.#pendingInput(task).splice(0)) this.#addUserMessage(message);
      const reply = await this.#requestReply(task);
      const text = withoutReasoning(reply.text);
      if (reply.end === "refused") {
        await this.#runCalls(reply.calls, task, "the provider refused the reply");
        return { status: "gave_up", answer: text || "The provider's filter withheld the reply." };
      } else if (reply.calls.length) {
        hasCalled = true;
        const ending = await this.#runCalls(reply.calls, task);
        if (ending) return ending;
      } else if (!hasCalled && this.#mayOnlyTalk) {
        if (turn + 1 >= MAX_REPLIES_WITHOUT_CALL) {
          return { status: "stuck", answer: "the model called no tool" };
        }
        this.#transcript.add({
          role: "user",
          text: `Nothing has been done yet. Reply with one ${CALL_TAG}.`,
        });
      } else if (!this.#pendingInput(task).length) {
        const problem = reply.end === "length"
          ? "Your reply was cut at its length limit."
          : this.purpose.whyNotFinished(text);
        if (!problem) return { status: "done", answer: text };
        this.#transcript.add({ role: "user", text: `${problem} Go on.` });
      }
    }
    return { status: "out_of_turns", answer: `the model used all ${task.maxTurns} turns. Raise --max-turns` };
  }

  /** A small model without tool calling often describes the work, or claims it, and makes no call. */
  get #mayOnlyTalk(): boolean {
    const { isSmall, toolCalls } = this.model.endpoint;
    return isSmall && toolCalls === "text";
  }

  #pendingInput(task: Task): string[] {
    task.pendingInput.push(...task.takeUserInput?.() ?? []);
    return task.pendingInput;
  }

  #addUserMessage(message: string, background: string[] = []): void {
    const gist = `The user says: ${this.session.secrets.redact(message)}`;
    const text = [...background, gist].filter(Boolean).join("\n\n");
    this.#transcript.add({ role: "user", text }, { gist });
  }

  async #requestReply(task: Task): Promise<Reply> {
    const preamble = this.#preamble;
    while (true) {
      if (this.#contextTokens !== this.model.endpoint.contextTokens) {
        this.#contextTokens = this.model.endpoint.contextTokens;
        this.#transcript.contextTokens = this.#contextTokens;
      }
      const request = this.#transcript.request(preamble);
      try {
        const reply = await this.model.ask(request, { ...task, budget: task.tally });
        this.#transcript.calibrate(request, reply.usage!.input);
        this.#transcript.add(reply);
        return reply;
      } catch (error) {
        if (!(error instanceof ContextOverflow)) throw error;
        const hasShrunk = this.#transcript.shrinkAfterOverflow(preamble);
        if (!hasShrunk) throw error;
        task.onNotice?.("Asking the model again with less of the past: its context is full.");
      }
    }
  }

  /**
   * Runs the calls one at a time, since there is one mouse. Every call gets a result, even if it is skipped.
   */
  async #runCalls(calls: ToolCall[], task: Task, skipReason?: string): Promise<Ending | undefined> {
    let ending: Ending | undefined;
    for (const call of calls) {
      const label = `${quote(call.name, 70).slice(1, -1)} ${quote(call.arguments, 100)}`;
      const addResult = (output: Output, outcome: string): void =>
        this.#transcript.add({
          role: "tool",
          call,
          text: output.text,
          pictures: output.pictures,
          failed: output.error === undefined ? undefined : true,
        }, {
          gist: `${label} ${outcome}`,
          view: output.tool?.view !== undefined || Boolean(output.pictures?.length),
        });
      if (this.#pendingInput(task).length) skipReason ??= "the user said something first";
      if (skipReason) {
        addResult({ text: `Not run: ${skipReason}.` }, "was not run");
        continue;
      }
      const actions: ActionEvent[] = [];
      const args = parseArguments(call);
      let output: Output | undefined;
      try {
        if (!args) {
          throw new AgentError({ goal: "read the call", found: "its arguments are not one JSON object" });
        }
        ending = this.purpose.parseEnding(call.name, args);
        if (ending) {
          addResult({ text: "Noted." }, "ended the task");
          skipReason = "the task had ended";
          continue;
        }
        if (this.model.endpoint.isSmall) refuseRepeat(task, call.name + JSON.stringify(args));
        output = await this.toolbox.run(
          { name: call.name, args },
          task.host,
          this.#callOptions(task, actions),
        );
        if (output.error !== undefined) throw output.error;
        if (actions.length) task.failures.clear();
        task.onCall?.(call.name, {
          args,
          tool: output.tool,
          result: output.result,
          acted: actions.length > 0,
        });
        const hasFinding = !actions.length && output.tool?.view === undefined;
        const finding = hasFinding
          ? `, and gave ${this.#markAsData(quote(output.text, KEPT_FINDING_CHARS))}`
          : "";
        const reminder = this.model.endpoint.isSmall ? `\n${reminderOf(task.message)}` : "";
        addResult({ ...output, text: this.#markAsData(output.text) + reminder }, `worked${finding}`);
      } catch (error) {
        if (task.signal.aborted || hasCode(error, "stopped")) {
          addResult(
            { text: "Stopped by the user. It may have been done in part, so look first." },
            "was stopped",
          );
          skipReason = "the user stopped the task";
          continue;
        }
        const message = messageWithOutcome(error);
        const key = call.name + (args ? JSON.stringify(args) : "");
        const count = (task.failures.get(key) ?? 0) + 1;
        task.failures.set(key, count);
        const warning = count > 1
          ? `\nThis call has now failed ${count} times. Try another way, or give_up.`
          : "";
        task.tally.failedCalls++;
        task.onCall?.(call.name, { args, error });
        addResult(
          { text: `Failed:\n${this.#markAsData(output?.text ?? message)}${warning}`, error },
          "failed",
        );
        skipReason = "an earlier call of this turn failed";
        if (count >= MAX_REPEATS) {
          ending = { status: "stuck", answer: `the same call failed ${count} times. ${message}` };
        }
      }
    }
    task.signal.throwIfAborted();
    return ending;
  }

  #callOptions(task: Task, actions: ActionEvent[]): CallOptions {
    const { signal, dryRun, confirm, origin, onDiff, tally, alreadyDone } = task;
    return {
      signal,
      dryRun,
      confirm,
      origin,
      onDiff,
      beforeAction(summary) {
        if (!alreadyDone.has(summary)) return;
        alreadyDone.delete(summary);
        const found = "it was done before the run was resumed";
        throw new AgentError({ goal: summary, found, hint: "Call it again only to repeat it." });
      },
      onAction(event) {
        // Once the model has moved on in a program, the same click may well be a new step.
        if (event.kind === "done" && event.surface === "desktop") alreadyDone.clear();
        actions.push(event);
        tally.addAction(event);
        task.onAction?.(event);
      },
    };
  }
}

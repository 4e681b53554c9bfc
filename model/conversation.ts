/** The loop: ask the model, make its calls through the gate, show it the results, until it ends. */
import type { TaskOptions } from "../api/tasks.ts";
import { type ActionEvent, formatAction } from "../core/action.ts";
import { AgentError, hasCode, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "../tools/host.ts";
import type { TaskResult } from "../tools/results.ts";
import type { Tool } from "../tools/tool.ts";
import { argumentsOf } from "./calls.ts";
import type { Asking, Model } from "./client.ts";
import { Overflow } from "./faults.ts";
import type { Reply, ToolCall } from "./messages.ts";
import { dataMarker, setting, surroundings } from "./prompt.ts";
import type { Ending, Purpose } from "./purposes.ts";
import { OutOfTokens, Tally } from "./tally.ts";
import { type Output, Toolbox } from "./toolbox.ts";
import { Transcript } from "./transcript.ts";
import { withoutThoughts } from "./wire-text.ts";

/** How a front end follows a task, and steers it. */
export interface Listener extends Pick<Asking, "onText" | "onNotice"> {
  /** A call has ended, with its result or its error. */
  onCall?(
    name: string,
    outcome: { args?: object; tool?: Tool; result?: unknown; error?: unknown; acted?: boolean },
  ): void;
  /** Takes what the user has said since the last look. */
  heard?(): string[];
}

export type TurnOptions = TaskOptions & Listener & CallOptions & {
  /** What a run that broke off has done of this task. */
  earlier?: string[];
};

const DEFAULT_MAX_TURNS = 40;
/** The same failure brings a warning the second time, and ends the task at this count. */
const MAX_REPEATS = 4;
const MAX_RESULT_CHARS = 16_000;

/** The state of one task of a conversation. */
interface Task extends TurnOptions {
  tally: Tally;
  /** The host of the task's calls, which count against its tally. */
  host: ToolHost;
  /** The summaries of what a run that broke off has done. An action that repeats one is refused, once. */
  alreadyDone: Set<string>;
  /** How often each call has failed since the last action. */
  failures: Map<string, number>;
  said: string[];
}

/** A host of tools that also has a model. */
export interface ModelHost extends ToolHost {
  model(): Promise<Model>;
}

export class Conversation {
  readonly #marked = dataMarker();
  readonly #transcript: Transcript;

  static async open(session: ModelHost, purpose: Purpose): Promise<Conversation> {
    const model = await session.model();
    await session.permissions.require("model", model.endpoint.model);
    const { images, contextTokens } = model.endpoint;
    const toolbox = await Toolbox.open(
      session,
      (tool) => purpose.offers(tool) && (images || tool.view !== "picture"),
      // In Chinese a character is a token.
      Math.min(MAX_RESULT_CHARS, Math.ceil(contextTokens / 5)),
    );
    return new Conversation(session, model, toolbox, purpose);
  }

  private constructor(
    private readonly session: ToolHost,
    private readonly model: Model,
    private readonly toolbox: Toolbox,
    private readonly purpose: Purpose,
  ) {
    this.#transcript = new Transcript(model.endpoint.contextTokens);
  }

  /** Works on the user's words until the model ends or a limit does. After a stop, more can be sent. */
  async send(words: string, options: TurnOptions): Promise<TaskResult & Ending> {
    const { settings } = this.model;
    const tally = new Tally(options.tokenBudget ?? settings.tokenBudget, this.session.budget);
    const task: Task = {
      ...options,
      signal: AbortSignal.any([options.signal, this.session.signal]),
      maxTurns: options.maxTurns ?? settings.maxTurns ?? DEFAULT_MAX_TURNS,
      tally,
      host: this.session.withCaller({ budget: tally }),
      alreadyDone: new Set(options.earlier),
      failures: new Map(),
      said: [],
    };
    const opening = this.#transcript.messages.length ? [] : [
      setting(this.session),
      ...await this.purpose.background(
        this.session,
        task.signal,
        (text) => this.#marked(this.toolbox.cut(text)),
      ),
    ];
    const around = await surroundings(this.session, task.signal);
    const dry = task.dryRun || this.session.dryRun
      ? "This is a dry run: changes are shown and skipped. Make each call that the task would need, once, then answer with the plan."
      : "";
    const done = task.earlier?.length &&
      `This task was begun before, and broke off. Do not repeat what was done then; look, and go on:\n${
        this.#marked(this.toolbox.cut(task.earlier.join("\n")))
      }`;
    this.#say(words, [...opening, around && this.#marked(around), dry, done || ""]);
    const ending = await this.#loop(task).catch((error): Ending => {
      if (error instanceof OutOfTokens) return { status: "out_of_tokens", answer: error.message };
      throw error;
    });
    return {
      ...ending,
      answer: this.session.secrets.redact(ending.answer),
      ...task.tally.facts(),
      run: this.session.runId,
    };
  }

  async #loop(task: Task): Promise<Ending> {
    for (let turn = 0; turn < task.maxTurns!; turn++) {
      this.#heard(task).splice(0).forEach((words) => this.#say(words));
      const reply = await this.#ask(task);
      const text = withoutThoughts(reply.text);
      if (reply.calls.length) {
        const ending = await this.#perform(reply.calls, task);
        if (ending) return ending;
      } else if (reply.end === "refused") {
        return { status: "gave_up", answer: text || "The provider's filter withheld the reply." };
      } else if (!this.#heard(task).length) {
        const lack = reply.end === "length"
          ? "Your reply was cut at its length limit."
          : this.purpose.lack(text);
        if (!lack) return { status: "done", answer: text };
        this.#transcript.add({ role: "user", text: `${lack} Go on.` });
      }
    }
    return { status: "out_of_turns", answer: `the model used all ${task.maxTurns} turns. Raise --max-turns` };
  }

  #heard(task: Task): string[] {
    task.said.push(...task.heard?.() ?? []);
    return task.said;
  }

  #say(words: string, before: string[] = []): void {
    const said = `The user says: ${this.session.secrets.redact(words)}`;
    this.#transcript.add({ role: "user", text: [...before, said].filter(Boolean).join("\n\n") }, {
      gist: said,
    });
  }

  async #ask(task: Task): Promise<Reply> {
    const frame = { system: this.purpose.system, tools: [...this.toolbox.specs, ...this.purpose.endings] };
    while (true) {
      const request = this.#transcript.request(frame);
      try {
        const reply = await this.model.ask(request, { ...task, budget: task.tally });
        this.#transcript.measured(request, reply.usage!.input);
        this.#transcript.add(reply);
        return reply;
      } catch (error) {
        if (!(error instanceof Overflow) || !this.#transcript.overflowed(frame)) throw error;
        task.onNotice?.("Asking the model again with less of the past: its context is full.");
      }
    }
  }

  /** One call at a time, as there is one mouse. Each gets a result, also when the rest are not made. */
  async #perform(calls: ToolCall[], task: Task): Promise<Ending | undefined> {
    let ending: Ending | undefined;
    let skip: string | undefined;
    for (const call of calls) {
      const label = `${quote(call.name, 70).slice(1, -1)} ${quote(call.arguments, 100)}`;
      const answer = (output: Output, how: string): void =>
        this.#transcript.add({ role: "tool", call, text: output.text, pictures: output.pictures }, {
          gist: `${label} ${how}`,
          view: output.tool?.view !== undefined || Boolean(output.pictures?.length),
        });
      if (this.#heard(task).length) skip ??= "the user said something first";
      if (skip) {
        answer({ text: `Not run: ${skip}.` }, "was not run");
        continue;
      }
      const actions: ActionEvent[] = [];
      const args = argumentsOf(call);
      try {
        if (!args) {
          throw new AgentError({ goal: "read the call", found: "its arguments are not one JSON object" });
        }
        ending = this.purpose.ending(call.name, args);
        if (ending) {
          answer({ text: "Noted." }, "ended the task");
          skip = "the task had ended";
          continue;
        }
        const output = await this.toolbox.run(
          { name: call.name, args },
          task.host,
          this.#callOptions(task, actions),
        );
        if (actions.length) task.failures.clear();
        task.onCall?.(call.name, {
          args,
          tool: output.tool,
          result: output.result,
          acted: actions.length > 0,
        });
        answer({ ...output, text: this.#marked(output.text) }, "worked");
      } catch (error) {
        if (task.signal.aborted || hasCode(error, "stopped")) {
          answer(
            { text: "Stopped by the user. It may have been done in part, so look first." },
            "was stopped",
          );
          skip = "the user stopped the task";
          continue;
        }
        const message = messageOf(error);
        const key = call.name + (args ? JSON.stringify(args) : "");
        const count = task.failures.set(key, (task.failures.get(key) ?? 0) + 1).get(key)!;
        const warning = count > 1
          ? `\nThis call has now failed ${count} times. Try another way, or give_up.`
          : "";
        task.tally.failedCalls++;
        task.onCall?.(call.name, { args, error });
        const shown = this.#marked(this.toolbox.cut([...actions.map(formatAction), message].join("\n")));
        answer({ text: `Failed:\n${shown}${warning}` }, "failed");
        skip = "an earlier call of this turn failed";
        if (count >= MAX_REPEATS) {
          ending = { status: "stuck", answer: `the same call failed ${count} times. ${message}` };
        }
      }
    }
    task.signal.throwIfAborted();
    return ending;
  }

  #callOptions(task: Task, actions: ActionEvent[]): CallOptions {
    const { signal, dryRun, confirm, origin, tally, alreadyDone } = task;
    return {
      signal,
      dryRun,
      confirm,
      origin,
      beforeAction(summary) {
        if (!alreadyDone.delete(summary)) return;
        const found = "it was done before the run was resumed";
        throw new AgentError({ goal: summary, found, hint: "Call it again only to repeat it." });
      },
      onAction(event) {
        // Once the model has moved on in a program, the same click may well be a new step.
        if (event.kind === "done" && event.surface === "desktop") alreadyDone.clear();
        actions.push(event);
        tally.acted(event);
        task.onAction?.(event);
      },
    };
  }
}

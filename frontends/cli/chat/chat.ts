/** One chat: its conversation, what it has cost, and the commands that start with a slash. */
import { AgentError, messageOf } from "../../../core/errors.ts";
import { nearest, quote } from "../../../core/text.ts";
import type { Model } from "../../../model/client.ts";
import { Conversation } from "../../../model/conversation.ts";
import type { Message } from "../../../model/messages.ts";
import { taskPurpose } from "../../../model/purposes.ts";
import { Tally } from "../../../model/tally.ts";
import type { ModelSettings } from "../../../runtime/config/config.ts";
import { holdsMask } from "../../../runtime/masks.ts";
import type { Session } from "../../../session/session.ts";
import { overridden, parseEffort } from "../model-flags.ts";
import { columns, note } from "../output.ts";
import { noteWithMargin, runTask, type TaskOptions, usageText } from "../task.ts";
import { loadChat, saveChat } from "./saved-chat.ts";

export const CHAT_COMMANDS = {
  "/new": ["", "start a new conversation"],
  "/model": ["[NAME [PROVIDER]]", "show the model, or go on with another"],
  "/effort": ["[LEVEL]", "show or set the reasoning effort"],
  "/compact": ["[WHAT TO KEEP]", "replace the past by a summary"],
  "/cost": ["", "show the tokens and the cost of this chat"],
  "/help": ["", "show this list"],
  "/exit": ["", "leave"],
};

export class Chat {
  /** Counts every request of the chat. */
  readonly #total = new Tally();
  #conversation!: Conversation;

  /** With `continues`, it goes on from the last chat of the working folder. */
  static async open(session: Session, { continues = false }): Promise<Chat> {
    const chat = new Chat(session, await session.model());
    const messages = continues ? loadChat(session.cwd) : [];
    if (holdsMask(messages)) session.secrets.hasMasked = true;
    await chat.#start(messages);
    const lastAnswer = messages.findLast(({ role, text }) => role === "assistant" && text);
    if (lastAnswer) {
      note("Going on from:");
      noteWithMargin(lastAnswer.text);
    }
    return chat;
  }

  private constructor(private readonly session: Session, private readonly model: Model) {}

  /** Runs a command or a task. A line that starts with a path is a task. */
  async take(line: string, options: TaskOptions): Promise<void> {
    const [, command, rest = ""] = /^(\/[a-z]+)(?:\s+(.*))?$/s.exec(line) ?? [];
    const isCommand = command !== undefined && (Object.hasOwn(CHAT_COMMANDS, command) || !rest);
    try {
      if (isCommand) await this.#command(command, rest, options.signal);
      else await runTask(this.#conversation, line, options);
    } finally {
      this.#save();
    }
  }

  async #start(messages: readonly Message[]): Promise<void> {
    const host = { ...this.session.withCaller({ budget: this.#total }), model: this.session.model };
    this.#conversation = await Conversation.open(host, taskPurpose);
    this.#conversation.continueFrom(messages);
  }

  async #command(name: string, rest: string, signal: AbortSignal): Promise<void> {
    switch (name) {
      case "/new":
        await this.#start([]);
        return note("This is a new conversation.");
      case "/model": {
        const [model, provider] = rest.split(/\s+/);
        return await this.#changeModel(model ? { name: model, provider } : undefined);
      }
      case "/effort":
        return await this.#changeModel(rest ? { reasoningEffort: parseEffort(rest) } : undefined);
      case "/compact":
        if (!this.#conversation.messages.length) return note("There is nothing to compact yet.");
        noteWithMargin(
          await this.#conversation.compact(rest, { signal, budget: this.#total, onNotice: note }),
        );
        return note("This summary has taken the place of the past.");
      case "/cost": {
        const total = this.#total.summary();
        const unpriced = total.modelCalls && total.cost === undefined
          ? ` For the cost, set "prices" in the config's "model".`
          : "";
        return note(`This chat has used ${usageText(total)}.${unpriced}`);
      }
      case "/help":
        return note(
          columns(
            Object.entries(CHAT_COMMANDS).map(([command, [usage, help]]) => [`${command} ${usage}`, help]),
          ),
        );
      default: {
        const [near] = nearest(name, Object.keys(CHAT_COMMANDS));
        throw new AgentError({
          goal: `run ${name}`,
          found: "there is no such command",
          hint: `The nearest is ${near}; /help lists them.`,
        });
      }
    }
  }

  async #changeModel(changes: ModelSettings | undefined): Promise<void> {
    const { model } = this;
    if (changes) {
      if (changes.name) await this.session.permissions.require("model", changes.name);
      model.use(overridden(model.settings, changes));
      // Another model may get other tools.
      if (changes.name) await this.#start(this.#conversation.messages);
    }
    const { model: name, url, reasoningEffort = "the provider's default" } = model.endpoint;
    note(`The model is ${quote(name)} at ${url}. Its reasoning effort is ${reasoningEffort}.`);
  }

  /** A new conversation replaces the saved one only once it has a message. */
  #save(): void {
    const { cwd, recorder, redact } = this.session;
    const { messages } = this.#conversation;
    try {
      if (messages.length) saveChat(cwd, messages, (text) => recorder?.redact(text) ?? redact(text));
    } catch (error) {
      note(`The chat could not be saved for --continue: ${messageOf(error)}`);
    }
  }
}

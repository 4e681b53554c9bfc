import { join } from "node:path";
import { AgentError, hasCode, messageOf } from "../../../core/errors.ts";
import { dataFolder } from "../../../core/folders.ts";
import { nearest, quote } from "../../../core/text.ts";
import type { Conversation } from "../../../model/conversation.ts";
import type { ScriptLimits } from "../../../runtime/config/config.ts";
import { Interpreter } from "../../../sandbox/interpreter.ts";
import type { Session } from "../../../session/session.ts";
import { columns, note, print } from "../output.ts";
import { complete, REPL_COMMANDS } from "./complete.ts";
import { History } from "./history.ts";
import { Input } from "./input.ts";
import { save } from "./save.ts";
import type { Kept } from "./transcript.ts";
import { isUnfinished } from "./unfinished.ts";

const PROMPT = "> ";
const MORE = "... ";
const HELP = columns([
  ...Object.entries(REPL_COMMANDS),
  ["Ctrl+C", "end the running entry, or drop the one being typed"],
  ["Tab", "complete a name"],
  ["_", "the value of the last expression"],
]);

/** Reads entries, runs them in a sandbox that it restarts when need be, and prints their values. */
export class Repl implements AsyncDisposable {
  readonly #terminal = Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  readonly #history?: History;
  readonly #input: Input;
  readonly #kept: Kept[] = [];
  #interpreter: Interpreter;
  /** The lines of an entry that is not finished. */
  #draft: string[] = [];
  #running?: AbortController;
  #firstFailure?: AgentError;
  #conversation?: Conversation;

  constructor(private readonly session: Session, private readonly limits: ScriptLimits) {
    this.#interpreter = this.#start();
    if (this.#terminal) this.#history = new History(join(dataFolder(), "repl-history"), session.redact);
    this.#input = new Input({
      terminal: this.#terminal,
      history: this.#history?.load() ?? [],
      // While an entry runs, the keyboard must stay free for Ctrl+C.
      complete: async (line) => this.#running ? [[], line] : await complete(line, this.#interpreter),
      onInterrupt: () => this.#interrupt(),
    });
  }

  /** Until `.exit`, the end of the input or the end of the session. Piped input fails if an entry did. */
  async run(): Promise<void> {
    using _serving = this.#input.serving(this.session.signal, () => this.#running?.signal);
    await this.#readEntries();
    if (this.#firstFailure && !Deno.stdin.isTerminal()) throw this.#firstFailure;
  }

  async #readEntries(): Promise<void> {
    if (this.#terminal) print("Type TypeScript with `agent`, or .help. Ctrl+D leaves.");
    while (!this.session.signal.aborted) {
      const line = await this.#input.next(this.#draft.length > 0 ? MORE : PROMPT);
      if (line === undefined) break;
      const [, command, argument] = /^\s*(\.[a-z]+|\/ask)(?:\s+(.*?))?\s*$/.exec(line) ?? [];
      if (command === ".exit") return;
      if (command && (command in REPL_COMMANDS || this.#draft.length === 0)) {
        await this.#perform(line, (signal) => this.#obey(command, argument ?? "", signal));
      } else {
        this.#draft.push(line);
        if (!isUnfinished(this.#draft.join("\n"))) await this.#submit();
      }
    }
    // An entry that the input cut short gets its syntax error.
    if (!this.session.signal.aborted) await this.#submit();
  }

  #interrupt(): void {
    this.#draft = [];
    this.#input.discard(PROMPT);
    if (this.#running) this.#running.abort(new AgentError("Interrupted.", "stopped"));
    else if (!this.#terminal) this.session.stop("Stopped by SIGINT.");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#running = new AbortController();
    this.#input[Symbol.dispose]();
    await this.#interpreter[Symbol.asyncDispose]();
  }

  #start(): Interpreter {
    const interpreter = new Interpreter(this.session, {
      limits: this.limits,
      importFolder: this.session.cwd,
      onOutput: (stream, text) => this.#input.above(() => stream === "stdout" ? print(text) : note(text)),
    });
    // What an earlier entry left running can end the sandbox while the prompt shows.
    interpreter.ended.then(() => this.#running ? undefined : this.#recover());
    return interpreter;
  }

  /** Replaces a sandbox that has ended, and says why unless that is `reported`. */
  async #recover(reported?: unknown): Promise<void> {
    const old = this.#interpreter;
    if (old.alive || this.session.signal.aborted) return;
    this.#interpreter = this.#start();
    const reason = await old.ended;
    this.#input.above(() => {
      if (reason !== reported) note(messageOf(reason));
      note("The sandbox was restarted, so the bindings are lost.");
    });
    await old[Symbol.asyncDispose]();
  }

  async #submit(): Promise<void> {
    const text = this.#draft.splice(0).join("\n");
    if (text.trim() === "") return;
    await this.#perform(text, async (signal) => {
      const { text: value, awaited } = await this.#interpreter.evaluate(text, signal);
      this.#kept.push({ text, awaited });
      if (value !== undefined) print(value);
    });
  }

  async #obey(command: string, argument: string, signal: AbortSignal): Promise<void> {
    if (command === ".help") return print(HELP);
    if (command === "/ask") return await this.#ask(argument, signal);
    if (command !== ".save") {
      const [near] = nearest(command, Object.keys(REPL_COMMANDS));
      throw new AgentError({
        goal: `run ${quote(command)}`,
        found: "there is no such command",
        hint: `The nearest is ${near}.`,
      });
    }
    const name = argument.replace(/^(["'])(.*)\1$/, "$2");
    await save(name, this.#kept, { cwd: this.session.cwd, redact: this.session.redact, signal });
    note(`Saved ${quote(name)}.`);
  }

  async #ask(words: string, signal: AbortSignal): Promise<void> {
    if (!words) {
      throw new AgentError({ goal: "ask", found: "no task is given", hint: "Write /ask and what to do." });
    }
    const [{ Conversation }, { doing }, { showTask }] = await Promise.all([
      import("../../../model/conversation.ts"),
      import("../../../model/purposes.ts"),
      import("../task.ts"),
    ]);
    this.session.permissions.grant("model");
    this.#conversation ??= await Conversation.open(this.session, doing);
    await showTask(this.#conversation, words, { signal });
  }

  async #perform(text: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#running = new AbortController();
    let failure: unknown;
    try {
      await work(this.#running.signal);
    } catch (error) {
      failure = error;
      this.#firstFailure ??= new AgentError({
        goal: "run all of the input",
        found: `${quote(this.session.redact(text), 80)} was the first entry to fail`,
        hint: "Its error is above.",
        code: hasCode(error, "denied") ? "denied" : "failed",
      });
      if (!this.session.signal.aborted) note(this.session.redact(messageOf(error)));
    }
    this.#running = undefined;
    // Only now are the secrets known that the entry itself has read.
    this.#history?.add(text);
    await this.#recover(failure);
  }
}

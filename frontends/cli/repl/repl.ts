import { join } from "node:path";
import { AgentError, hasCode, messageOf, messageWithLog } from "../../../core/errors.ts";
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
import type { SucceededEntry } from "./transcript.ts";
import { isUnfinished } from "./unfinished.ts";

const PROMPT = "> ";
const CONTINUATION_PROMPT = "... ";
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
  readonly #succeeded: SucceededEntry[] = [];
  #interpreter: Interpreter;
  /** The lines of an entry that is not finished. */
  #draft: string[] = [];
  #running?: AbortController;
  #firstFailure?: AgentError;
  #conversation?: Conversation;

  constructor(private readonly session: Session, private readonly limits: ScriptLimits) {
    this.#interpreter = this.#startInterpreter();
    if (this.#terminal) this.#history = new History(join(dataFolder(), "repl-history"), session.redact);
    this.#input = new Input({
      terminal: this.#terminal,
      history: this.#history?.load() ?? [],
      // While an entry runs, the keyboard must stay free for Ctrl+C.
      complete: async (line) => this.#running ? [[], line] : await complete(line, this.#interpreter),
      onInterrupt: () => this.#interrupt(),
    });
  }

  /**
   * Runs until `.exit`, the end of the input or the end of the session. With piped input, throws at the end
   * if any entry has failed.
   */
  async run(): Promise<void> {
    using _serving = this.#input.attach(this.session.signal, () => this.#running?.signal);
    await this.#readEntries();
    if (this.#firstFailure && !Deno.stdin.isTerminal()) throw this.#firstFailure;
  }

  async #readEntries(): Promise<void> {
    if (this.#terminal) print("Type TypeScript with `agent`, or .help. Ctrl+D leaves.");
    while (!this.session.signal.aborted) {
      const line = await this.#input.next(this.#draft.length > 0 ? CONTINUATION_PROMPT : PROMPT);
      if (line === undefined) break;
      const [, command, argument] = /^\s*(\.[a-z]+|\/ask)(?:\s+(.*?))?\s*$/.exec(line) ?? [];
      if (command === ".exit") return;
      if (command && (command in REPL_COMMANDS || this.#draft.length === 0)) {
        await this.#runEntry(line, (signal) => this.#runCommand(command, argument ?? "", signal));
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

  #startInterpreter(): Interpreter {
    const interpreter = new Interpreter(this.session, {
      limits: this.limits,
      importFolder: this.session.cwd,
      onOutput: (stream, text) =>
        this.#input.printAbove(() => stream === "stdout" ? print(text) : note(text)),
    });
    // Code that an earlier entry left running can end the sandbox while the prompt shows.
    interpreter.ended.then(async () => {
      if (!this.#running) await this.#restartIfEnded();
    });
    return interpreter;
  }

  /** Replaces a sandbox that has ended, and prints the reason unless it is the error already `reported`. */
  async #restartIfEnded(reported?: unknown): Promise<void> {
    const old = this.#interpreter;
    if (old.alive || this.session.signal.aborted) return;
    this.#interpreter = this.#startInterpreter();
    const reason = await old.ended;
    this.#input.printAbove(() => {
      if (reason !== reported) note(messageOf(reason));
      note("The sandbox was restarted, so the bindings are lost.");
    });
    await old[Symbol.asyncDispose]();
  }

  async #submit(): Promise<void> {
    const text = this.#draft.splice(0).join("\n");
    if (text.trim() === "") return;
    await this.#runEntry(text, async (signal) => {
      const { text: value, awaited } = await this.#interpreter.evaluate(text, signal);
      this.#succeeded.push({ text, awaited });
      if (value !== undefined) print(value);
    });
  }

  async #runCommand(command: string, argument: string, signal: AbortSignal): Promise<void> {
    if (command === ".help") return print(HELP);
    if (command === "/ask") return await this.#askModel(argument, signal);
    if (command !== ".save") {
      const [near] = nearest(command, Object.keys(REPL_COMMANDS));
      throw new AgentError({
        goal: `run ${quote(command)}`,
        found: "there is no such command",
        hint: `The nearest is ${near}.`,
      });
    }
    const name = argument.replace(/^(["'])(.*)\1$/, "$2");
    await save(name, this.#succeeded, { cwd: this.session.cwd, redact: this.session.redact, signal });
    note(`Saved ${quote(name)}.`);
  }

  async #askModel(task: string, signal: AbortSignal): Promise<void> {
    if (!task) {
      throw new AgentError({ goal: "ask", found: "no task is given", hint: "Write /ask and what to do." });
    }
    const [{ Conversation }, { taskPurpose }, { runTask }] = await Promise.all([
      import("../../../model/conversation.ts"),
      import("../../../model/purposes.ts"),
      import("../task.ts"),
    ]);
    this.session.permissions.grant("model");
    this.#conversation ??= await Conversation.open(this.session, taskPurpose);
    await runTask(this.#conversation, task, { signal });
  }

  async #runEntry(text: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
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
      if (!this.session.signal.aborted) note(this.session.redact(messageWithLog(error)));
    }
    this.#running = undefined;
    // The entry is saved after it has run, so that the secrets which it has read are known and redacted.
    this.#history?.add(text);
    await this.#restartIfEnded(failure);
  }
}

import process from "node:process";
import { clearScreenDown, createInterface, type Interface, moveCursor } from "node:readline";
import { setPrompter } from "../prompt.ts";
import { MAX_HISTORY_LINES } from "./history.ts";

export interface InputOptions {
  terminal: boolean;
  /** Earlier lines, newest first. */
  history: string[];
  complete(line: string): Promise<[string[], string]>;
  onInterrupt(): void;
}

/** Reads the lines of stdin in order. In a terminal it offers line editing, and queues lines typed ahead. */
export class Input implements Disposable {
  readonly #readline: Interface;
  readonly #lines: string[] = [];
  #wake?: () => void;
  #closed = false;
  #prompting = false;
  #asking = false;

  constructor(private readonly options: InputOptions) {
    const { terminal, history } = options;
    this.#readline = createInterface({
      input: process.stdin,
      output: terminal ? process.stdout : undefined,
      terminal,
      prompt: "",
      history,
      historySize: MAX_HISTORY_LINES,
      crlfDelay: Infinity,
      completer: (line: string, done: (error: null, result: [string[], string]) => void) => {
        options.complete(line).then((result) => done(null, result));
      },
    });
    this.#readline.on("SIGINT", options.onInterrupt);
    this.#readline.on("history", (lines: string[]) => {
      // The answer to a question stays out of the history.
      if (this.#asking) lines.shift();
    });
    this.#readline.on("line", (line) => {
      this.#lines.push(line);
      this.#prompting = false;
      this.#readline.setPrompt("");
      this.#wake?.();
    });
    this.#readline.on("close", () => {
      if (this.#prompting) process.stdout.write("\n");
      this.#closed = true;
      this.#prompting = false;
      this.#wake?.();
    });
  }

  /** Returns the next line, or `undefined` at the end of the input. */
  async next(prompt: string): Promise<string | undefined> {
    while (this.#lines.length === 0 && !this.#closed) {
      this.#showPrompt(prompt);
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#wake = resolve;
      await promise;
    }
    return this.#lines.shift();
  }

  /** Empties the queue, and returns the lines in it that are not blank. */
  takeTypedAhead(): string[] {
    return this.#lines.splice(0).filter((line) => line.trim());
  }

  /**
   * Handles SIGINT and shows the gate's questions, until the result is disposed. The input ends when `signal`
   * aborts. A question is withdrawn when the signal of the running work aborts.
   */
  attach(signal: AbortSignal, runningSignal: () => AbortSignal | undefined): Disposable {
    const { onInterrupt } = this.options;
    signal.addEventListener("abort", () => this[Symbol.dispose]());
    Deno.addSignalListener("SIGINT", onInterrupt);
    setPrompter((prompt, questionSignal) => {
      const workSignal = runningSignal() ?? questionSignal;
      return this.#ask(prompt, AbortSignal.any([questionSignal, workSignal]));
    });
    return {
      [Symbol.dispose](): void {
        setPrompter(undefined);
        Deno.removeSignalListener("SIGINT", onInterrupt);
      },
    };
  }

  /** Asks for a line that was not typed before the question showed, and keeps it out of the history. */
  async #ask(prompt: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    if (this.#closed) return "";
    const answer = Promise.withResolvers<string>();
    const onAbort = (): void => answer.reject(signal.reason);
    const onClose = (): void => answer.resolve("");
    this.#clearLine();
    signal.addEventListener("abort", onAbort);
    this.#readline.once("close", onClose);
    this.#asking = true;
    this.#readline.question(prompt, { signal }, answer.resolve);
    try {
      return await answer.promise;
    } finally {
      this.#asking = false;
      signal.removeEventListener("abort", onAbort);
      this.#readline.off("close", onClose);
      if (this.#prompting) this.#readline.prompt();
    }
  }

  /** Lets `write` print above the line that is being edited. */
  printAbove(write: () => void): void {
    if (!this.#prompting && !this.#asking) return write();
    const { rows, cols } = this.#readline.getCursorPos();
    moveCursor(process.stdout, -cols, -rows);
    clearScreenDown(process.stdout);
    write();
    process.stdout.write("\n".repeat(rows));
    this.#readline.prompt(true);
  }

  /** Drops all that was typed and has not run. If a line was being edited, shows `prompt` on a new line. */
  discard(prompt: string): void {
    if (!this.options.terminal || this.#closed) return;
    this.#lines.length = 0;
    if (this.#prompting) {
      this.#readline.write(null, { ctrl: true, name: "e" });
      process.stdout.write(`^C\n${"\n".repeat(this.#readline.getCursorPos().rows)}`);
      this.#readline.setPrompt(prompt);
    }
    this.#clearLine();
  }

  /** Ends the input at once, and drops the queued lines. */
  [Symbol.dispose](): void {
    this.#lines.length = 0;
    if (!this.#closed) this.#readline.close();
  }

  #showPrompt(prompt: string): void {
    if (!this.options.terminal) return;
    this.#prompting = true;
    this.#readline.setPrompt(prompt);
    this.#readline.prompt(true);
  }

  #clearLine(): void {
    this.#readline.write(null, { ctrl: true, name: "e" });
    this.#readline.write(null, { ctrl: true, name: "u" });
  }
}

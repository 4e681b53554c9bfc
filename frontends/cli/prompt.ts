/** Yes-or-no questions for the person at the terminal. */
import { sleep } from "../../core/deadline.ts";
import { writeAllSync } from "../../core/io.ts";
import { KeyedQueue } from "../../core/keyed-queue.ts";
import { printable } from "../../core/text.ts";
import { note } from "./output.ts";

/** Shows a one-line prompt and gives the line typed after it. It rejects when the signal aborts. */
export type Prompter = (prompt: string, signal: AbortSignal) => Promise<string>;

/** The keyboard must be still for this long before a question shows. */
const QUIET_MS = 100;

const turns = new KeyedQueue();
let prompter: Prompter | undefined;
/** A read of stdin cannot be cancelled, so one that nobody awaits any more serves the next reader. */
let reading: Promise<string | null> | undefined;

/** The next input, `null` at its end, or `undefined` if `giveUp` settles first. */
async function nextInput(giveUp: Promise<void>): Promise<string | null | undefined> {
  const buffer = new Uint8Array(4096);
  reading ??= Deno.stdin.read(buffer).then((size) =>
    size === null ? null : new TextDecoder().decode(buffer.subarray(0, size))
  );
  const text = await Promise.race([reading, giveUp]);
  if (text === undefined) return;
  reading = undefined;
  return text;
}

async function dropTypedAhead(signal: AbortSignal): Promise<void> {
  // Only in raw mode does the terminal hand over a line that is not finished.
  Deno.stdin.setRaw(true, { cbreak: Deno.build.os !== "windows" });
  try {
    while (await nextInput(sleep(QUIET_MS, signal)));
  } finally {
    Deno.stdin.setRaw(false);
  }
}

async function readLine(prompt: string, signal: AbortSignal): Promise<string> {
  await dropTypedAhead(signal);
  signal.throwIfAborted();
  const aborted = Promise.withResolvers<void>();
  const onAbort = (): void => aborted.resolve();
  signal.addEventListener("abort", onAbort);
  writeAllSync(Deno.stderr, new TextEncoder().encode(prompt));
  try {
    for (let line = "";;) {
      const text = await nextInput(aborted.promise);
      if (!text) {
        note("");
        signal.throwIfAborted();
        return "";
      }
      line += text;
      if (/[\r\n]/.test(text)) return line;
    }
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}

export function canAsk(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}

/** For a command that reads the terminal itself. It must drop input typed ahead. `undefined` hands it back. */
export function setPrompter(custom: Prompter | undefined): void {
  prompter = custom;
}

/** Asks one question at a time. Anything but "y" or "yes" is a no. */
export function askYesNo(question: string, signal: AbortSignal): Promise<boolean> {
  return turns.run("", signal, async () => {
    signal.throwIfAborted();
    note(`About to ${printable(question)}`);
    return /^y(es)?$/i.test((await (prompter ?? readLine)("Allow? [y/N] ", signal)).trim());
  });
}

/** Yes-or-no questions for the person at the terminal. */
import { sleep } from "../../core/deadline.ts";
import { writeAllSync } from "../../core/io.ts";
import { KeyedQueue } from "../../core/keyed-queue.ts";
import { printable } from "../../core/text.ts";
import type { Confirm } from "../../runtime/confirm-and-pace.ts";
import { note } from "./output.ts";

/** Shows a one-line prompt and returns the line typed after it. Rejects when the signal aborts. */
export type Prompter = (prompt: string, signal: AbortSignal) => Promise<string>;

/** The keyboard must be still for this long before a question shows. */
const QUIET_MS = 100;
const YES = /^y(es)?$/i;

const questionQueue = new KeyedQueue();
let prompter: Prompter | undefined;
/**
 * A read of stdin cannot be cancelled, so a read that its caller has given up on is kept for the next caller.
 */
let pendingRead: Promise<string | null> | undefined;

/** Returns the next input, `null` at the end of stdin, or `undefined` if `giveUp` settles first. */
async function nextInput(giveUp: Promise<void>): Promise<string | null | undefined> {
  const buffer = new Uint8Array(4096);
  pendingRead ??= Deno.stdin.read(buffer).then((size) =>
    size === null ? null : new TextDecoder().decode(buffer.subarray(0, size))
  );
  const text = await Promise.race([pendingRead, giveUp]);
  if (text === undefined) return;
  pendingRead = undefined;
  return text;
}

async function dropTypedAhead(signal: AbortSignal): Promise<void> {
  // Only in raw mode does the terminal hand over a line that is not finished.
  Deno.stdin.setRaw(true, { cbreak: Deno.build.os !== "windows" });
  try {
    let dropped;
    do {
      dropped = await nextInput(sleep(QUIET_MS, signal));
    } while (dropped);
  } finally {
    Deno.stdin.setRaw(false);
  }
}

export async function readLine(prompt: string, signal: AbortSignal): Promise<string> {
  await dropTypedAhead(signal);
  signal.throwIfAborted();
  const aborted = Promise.withResolvers<void>();
  const onAbort = (): void => aborted.resolve();
  signal.addEventListener("abort", onAbort);
  writeAllSync(Deno.stderr, new TextEncoder().encode(prompt));
  try {
    let line = "";
    while (true) {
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

/**
 * Lets a command that reads the terminal itself show the prompts. Its prompter must drop input that was typed
 * ahead. `undefined` restores the default.
 */
export function setPrompter(custom: Prompter | undefined): void {
  prompter = custom;
}

/** Asks one question at a time. */
function ask(question: string, prompt: string, signal: AbortSignal): Promise<string> {
  return questionQueue.run("", signal, async () => {
    signal.throwIfAborted();
    note(`About to ${printable(question)}`);
    return (await (prompter ?? readLine)(prompt, signal)).trim();
  });
}

/** Anything but "y" or "yes" is a no. */
export async function askYesNo(question: string, signal: AbortSignal): Promise<boolean> {
  return YES.test(await ask(question, "Allow? [y/N] ", signal));
}

/** Returns a `Confirm` that also takes "always", which approves that class of action from then on. */
export function confirmWithAlways(): Confirm {
  const approved = new Set<string>();
  return async (question, signal, risk) => {
    if (!risk) return await askYesNo(question, signal);
    const scopes = risk.classes.map((name) => risk.subject ? `${name} ${risk.subject}` : name);
    if (scopes.every((scope) => approved.has(scope))) return true;
    const offer = `${question}\n  ("a" allows always, for the rest of this chat: ${scopes.join(", ")})`;
    const answer = await ask(offer, "Allow? [y/N/a] ", signal);
    if (!/^a(lways)?$/i.test(answer)) return YES.test(answer);
    for (const scope of scopes) approved.add(scope);
    return true;
  };
}

import { AgentError } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { encode, Inbox } from "../../core/messages.ts";
import type { Answer, GuestMessage, Question } from "../protocol.ts";
import { owners } from "./owner.ts";

const waiting = new Map<number, (answer: Answer) => void>();
const inbox = new Inbox<Answer>();
const buffer = new Uint8Array(64 * 1024);
let nextId = 0;

/** Blocks while the pipe is full, so a script cannot print faster than the host takes it. */
export function tell(message: GuestMessage): void {
  writeAllSync(Deno.stdout, encode(message));
}

/** Reads only while an answer is due, so that the event loop runs dry when the script has finished. */
async function listen(): Promise<void> {
  while (waiting.size > 0) {
    const length = await Deno.stdin.read(buffer);
    if (length === null) Deno.exit(1);
    for (const answer of inbox.take(buffer.subarray(0, length))) {
      waiting.get(answer.id)?.(answer);
      waiting.delete(answer.id);
    }
  }
}

/** A failure carries the stack of the asking, so it points into the script even if nothing awaits it. */
export async function ask<Result>(question: Question): Promise<Result> {
  const site = new Error();
  const id = nextId++;
  const owner = owners.getStore();
  if (owner?.interrupted) return new Promise(() => {});
  tell({ ...question, id });
  const { value, failure } = await new Promise<Answer>((resolve) => {
    waiting.set(id, (answer) => answer.abandoned || owner?.interrupted || resolve(answer));
    if (waiting.size === 1) listen();
  });
  if (!failure) return value as Result;
  const error = new AgentError(failure);
  error.stack = `AgentError: ${error.message}${site.stack?.replace(/^.*/, "")}`;
  throw error;
}

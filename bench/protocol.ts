/** The protocol between the runner and a contender: one line of JSON each way for a timed task. */
import process from "node:process";
import { createInterface } from "node:readline";

/** One element of a snapshot, in the contender's own words for roles and states. */
export interface ElementInfo {
  role: string;
  name: string;
  states: string[];
  value?: string | null;
  bounds?: { x: number; y: number; width: number; height: number } | null;
}

/** A running program. */
export interface Attach {
  app: string;
  pid: number;
}

export interface Tasks {
  /** Attaches, and reads every element that is shown. */
  snapshot(input: Attach): Promise<ElementInfo[]>;
  /** Returns the text that the contender gives a model for the window. */
  view?(input: Attach): Promise<string>;
  /**
   * Attaches, presses the buttons, waits until the digits of `answer` show, and returns the text that shows.
   */
  calculate(input: Attach & { keys: string[]; answer: string }): Promise<string>;
  /** For each row, replaces the text of each labelled field with real keys, and clicks "Add" with the pointer. */
  enter?(input: Attach & { rows: Record<string, string>[] }): Promise<void>;
}

export interface Request {
  task: keyof Tasks;
  input: object;
}
export type Reply = { ms: number; result: unknown } | { error: string };

/** How long a contender waits for an answer to show. */
export const ANSWER_TIMEOUT_MS = 5000;
/** GTK 4 fires a button 250 ms after its action, and drops another action on that button meanwhile. */
export const PRESS_MS = 260;

export function digits(text: string): string {
  return text.replace(/\D/g, "");
}

/** Answers requests until the standard input closes. */
export async function serve(tasks: Tasks): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { task, input }: Request = JSON.parse(line);
    const started = performance.now();
    let reply: Reply;
    try {
      const result = await tasks[task]!(input as never);
      reply = { ms: performance.now() - started, result };
    } catch (error) {
      reply = { error: String(error) };
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  }
}

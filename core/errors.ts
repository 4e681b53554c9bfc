import type { Kind } from "./grants.ts";

/**
 * The kind of an {@link AgentError}. It also decides the exit status of a script that the error ends.
 *
 * - `"timeout"`: the call did not succeed within its time limit (exit status 1).
 * - `"gone"`: the element, the window or the program no longer exists (1).
 * - `"blocked"`: a modal dialog is in the way of the action (1).
 * - `"usage"`: an argument or an option is not valid (2).
 * - `"denied"`: a permission is missing, or an action was not approved (3).
 * - `"stopped"`: a signal or the stop key has ended the run (130).
 * - `"failed"`: the call failed for any other reason (1).
 */
export type ErrorCode = "failed" | "timeout" | "gone" | "blocked" | "usage" | "denied" | "stopped";

const EXIT_STATUS: Record<ErrorCode, number> = {
  failed: 1,
  timeout: 1,
  gone: 1,
  blocked: 1,
  usage: 2,
  denied: 3,
  stopped: 130,
};

/** Why something could not be done. */
export interface Reason {
  /** What stood in the way, as a clause without a final full stop: `it is disabled`. */
  found: string;
  /** What the user can do about it, in whole sentences. */
  hint?: string;
  /** The hint for a model that calls tools, where `hint` names the script API. */
  toolHint?: string;
  /** Further lines, such as the elements that matched or the lines of the script. */
  details?: string;
}

/** What an `AgentError` knows, as plain data that can be sent to another process. */
export interface ErrorFacts extends Reason {
  /** What could not be done. It completes "Cannot …". Without a goal, `found` is the whole sentence. */
  goal?: string;
  /** By default "failed". */
  code?: ErrorCode;
  /** How long the call waited for the goal, if the call ended at its deadline. */
  waitedMs?: number;
  /** The grant that was missing, if that is why the call was denied. */
  permission?: { kind: Kind; value?: string };
  /** For an action on the desktop: whether it sent input before it failed. */
  sent?: boolean;
  /** What the call did and waited for, in order. */
  log?: string[];
  /** The number of the failed call in the run's journal. */
  callId?: number;
}

export function messageFor({ goal, found, hint, details, waitedMs }: ErrorFacts): string {
  const join = (separator: string, ...parts: (string | undefined)[]): string =>
    parts.filter(Boolean).join(separator);
  if (goal === undefined) return join("\n", join(" ", found, hint), details);
  if (waitedMs !== undefined) {
    return join("\n", `Cannot ${goal}: ${found} (waited ${(waitedMs / 1000).toFixed(1)} s)`, hint, details);
  }
  const fullStop = /[.!?]$/.test(found) ? "" : ".";
  return join("\n", join(" ", `Cannot ${goal}: ${found}${fullStop}`, hint), details);
}

/**
 * The error that a failed call throws. Its message reads "Cannot GOAL: FOUND. HINT" and is built from the
 * fields, so code should test the fields and never the message.
 */
export class AgentError extends Error {
  override name = "AgentError";
  /** The kind of failure. */
  readonly code: ErrorCode;
  /**
   * What could not be done, as the words that follow "Cannot". A few errors, such as a stop, have no goal.
   */
  readonly goal?: string;
  /** What prevented the call from succeeding. */
  readonly found: string;
  /** What the user can do about the failure, if Deskhand knows. */
  readonly hint?: string;
  /** The hint for a model that calls tools. It is set where `hint` refers to the script API. */
  readonly toolHint?: string;
  /** Further lines of explanation, such as the elements that matched. */
  readonly details?: string;
  /** The number of milliseconds that the call waited, if it ended at its timeout. */
  readonly waitedMs?: number;
  /**
   * The permission that was missing, if that is why the call was denied. `kind` is the word after `--allow-`,
   * such as `"read"`, and `value` is the path, program or other name that it was needed for.
   */
  readonly permission?: ErrorFacts["permission"];
  /** Whether an action on the desktop had already sent input when it failed. */
  readonly sent?: boolean;
  /** What the call did and waited for, in order. */
  log: string[];
  /** The number of the failed call in the run's journal. */
  callId?: number;

  constructor(facts: ErrorFacts & { cause?: unknown });
  /** For a sentence that names no goal, such as "Stopped by SIGINT." */
  constructor(message: string, code?: ErrorCode);
  constructor(given: string | ErrorFacts & { cause?: unknown }, code?: ErrorCode) {
    const facts = typeof given === "object" ? given : { found: given, code };
    super(messageFor(facts), facts.cause === undefined ? undefined : { cause: facts.cause });
    this.code = facts.code ?? "failed";
    this.goal = facts.goal;
    this.found = facts.found;
    this.hint = facts.hint;
    this.toolHint = facts.toolHint;
    this.details = facts.details;
    this.waitedMs = facts.waitedMs;
    this.permission = facts.permission;
    this.sent = facts.sent;
    this.log = facts.log ?? [];
    this.callId = facts.callId;
  }

  /** A new error with some facts replaced, and a message to match. */
  with(changes: Partial<ErrorFacts>): AgentError {
    return new AgentError({ ...factsOf(this), cause: this.cause, ...changes });
  }
}

/** A question to another program that the deadline cut off. Asking changed nothing. */
export class NoAnswer extends AgentError {
  constructor(given: string | ErrorFacts) {
    super({ ...typeof given === "string" ? { found: given } : given, code: "timeout" });
  }
}

/** The deadline ended work that was making progress, so what it has found so far may be of use. */
export class OutOfTime extends AgentError {}

/** A reason for failure, thrown by code that does not know the goal. `explained` adds the goal. */
export class Problem extends Error {
  constructor(readonly found: string, readonly hint?: string) {
    super(hint ? `${found}. ${hint}` : found);
  }
}

/** The facts of anything that was thrown. */
export function factsOf(error: unknown): ErrorFacts {
  if (!(error instanceof AgentError)) return { found: messageOf(error) };
  const { goal, found, hint, toolHint, details, code, waitedMs, permission, sent, log, callId } = error;
  return { goal, found, hint, toolHint, details, code, waitedMs, permission, sent, log, callId };
}

/** The same facts, with these lines added to their details. */
export function withDetails(facts: ErrorFacts, lines: string[]): ErrorFacts {
  return { ...facts, details: [facts.details, ...lines].filter(Boolean).join("\n") || undefined };
}

/** What the system reports, as a clause that fits in a sentence. */
export function reasonOf(error: unknown): string {
  // The name stands for `Deno.errors.NotFound`, because this file also runs in Node.
  if (Object(error).name === "NotFound") return "there is no such file or folder";
  const withoutNumber = messageOf(error).replace(/ \(os error \d+\).*/s, "");
  return withoutNumber.replace(/^[A-Z](?=[a-z])/, (initial) => initial.toLowerCase());
}

/** The name of the system's error, such as "EXDEV", or "" for any other error. */
export function systemCodeOf(error: unknown): string {
  return error instanceof AgentError ? "" : String(Object(error).code ?? "");
}

/** Runs `work`, and turns a `Problem` or an error of the system into an `AgentError` with this goal. */
export async function explained<T>(goal: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AgentError) throw error;
    if (error instanceof Problem) throw new AgentError({ goal, found: error.found, hint: error.hint });
    throw new AgentError({ goal, found: reasonOf(error), cause: error });
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is AgentError {
  return error instanceof AgentError && error.code === code;
}

/** Gives `undefined` for work that failed because its window or element no longer exists. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
    return undefined;
  }
}

/** Returns false for a wait that timed out, and true for one that succeeded. Any other failure throws. */
export async function succeedsInTime(wait: Promise<unknown>): Promise<boolean> {
  try {
    await wait;
    return true;
  } catch (error) {
    if (!hasCode(error, "timeout")) throw error;
    return false;
  }
}

export function exitStatus(error: unknown): number {
  return error instanceof AgentError ? EXIT_STATUS[error.code] : 1;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message, and for an action that failed before it sent any input, a line that says so. */
export function messageWithOutcome(error: unknown): string {
  const { sent, code } = factsOf(error);
  const mayBeInDoubt = code !== "usage" && code !== "denied";
  return sent === false && mayBeInDoubt ? `${messageOf(error)}\nNothing was sent.` : messageOf(error);
}

/** The message and below it the call log, for a person at a terminal. */
export function messageWithLog(error: unknown): string {
  const { log = [] } = factsOf(error);
  const logLines = log.length ? ["Call log:", ...log.map((line) => `  - ${line}`)] : [];
  return [messageWithOutcome(error), ...logLines].join("\n");
}

/** The first line of the message, for a place that shows one line for each error. */
export function headlineOf(error: unknown): string {
  return messageOf(error).split("\n")[0];
}

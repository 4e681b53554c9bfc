/**
 * The messages between a client, which is the Node or the Python library, and the `agent` process that it has
 * started. Each message is one line in the format of core/messages.ts. clients/python has the same definitions.
 */
import type { ErrorFacts } from "../../core/errors.ts";

/** The Python package is installed apart from `agent`, so both check this number. */
export const PROTOCOL_VERSION = 1;

/** Each of these keys marks an object that stands for a value which JSON cannot hold. */
export const MARKERS = {
  /** Holds the source and the flags of a RegExp. */
  regexp: "\0regexp",
  /** Holds the client's number for one of its functions. */
  function: "\0function",
  /** Holds an `Expression`, whose value is an app, a window or a locator. */
  expression: "\0expression",
} as const;

/** A use of the script API: `agent.app("x").close()` has the path `[["app", ["x"]], ["close", []]]`. */
export interface Expression {
  /** The number of an object that an earlier message has named. By default the path starts at `agent`. */
  start?: number;
  /** Each step reads a property, or calls a method if it has arguments. */
  path: [name: string, args?: unknown[]][];
}

/** Makes `toHaveScreenshot` work, and gives the screenshots of a failure their place. */
export interface TestSettings {
  file: string;
  name: string;
  folder: string;
  update: boolean;
}

/** `open` comes first, and `close` last. */
export type ClientRequest =
  | { type: "open"; version: number; options: object; test?: TestSettings | null }
  | { type: "evaluate"; expression: Expression }
  | { type: "redact"; text: string }
  | { type: "saveScreen" }
  | { type: "close"; failure?: ErrorFacts };

export interface Failure extends ErrorFacts {
  /** The host sends these two texts, so that a client need not know how they are made. */
  message?: string;
  messageWithLog?: string;
  /** The client's number for an exception of its own, which comes back if nothing catches it. */
  thrown?: number;
}

/** Answers the request or the callback with the same `id`. */
export interface Answer {
  type: "answer";
  id: number;
  value?: unknown;
  failure?: Failure;
}

export type ClientMessage = ClientRequest & { id: number } | Answer;

export type HostMessage =
  | Answer
  | { type: "callback"; id: number; function: number; args: unknown[] }
  | { type: "action" | "notice"; line: string };

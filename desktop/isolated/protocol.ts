/** What passes between a driver's process and its proxy. */
import type { Driver, ObservedInput, Programs } from "../../core/driver.ts";
import type { ErrorFacts } from "../../core/errors.ts";

export type Method = Exclude<
  keyof Driver,
  keyof Programs | "inPopup" | "waitForRedraw" | "cachedRead" | "close"
>;

/** `ms` is the time left, for a method that takes a context. */
export type Order = { id: number; method: Method; args: unknown[]; ms?: number } | { cancel: number };

export interface Reply {
  id: number;
  value?: unknown;
  /** For a tree: the elements that lie in a popup. */
  popups?: string[];
  /** `noAnswer` says that the error is a `NoAnswer`. */
  failure?: ErrorFacts & { noAnswer?: boolean };
}

export type Report = Reply | { input: ObservedInput };

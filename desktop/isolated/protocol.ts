/** What passes between a driver's process and its proxy. */
import type { Driver, Programs, SeenInput } from "../../core/driver.ts";
import type { ErrorCode } from "../../core/errors.ts";

export type Method = Exclude<keyof Driver, keyof Programs | "inPopup" | "redrawn" | "steady" | "close">;

/** `ms` is the time left, for a method that takes a context. */
export type Order = { id: number; method: Method; args: unknown[]; ms?: number } | { cancel: number };

export interface Reply {
  id: number;
  value?: unknown;
  /** For a tree: the elements that lie in a popup. */
  popups?: string[];
  failure?: { message: string; code: ErrorCode; silent: boolean };
}

export type Report = Reply | { input: SeenInput };

/** The messages between a driver process and its proxy. */
import type { Driver, ObservedInput, Programs } from "../../core/driver.ts";
import type { ErrorFacts } from "../../core/errors.ts";

/** The driver's methods that the proxy forwards. */
export type Method = Exclude<
  keyof Driver,
  | keyof Programs
  | "inPopup"
  | "waitForRedraw"
  | "waitUntilIdle"
  | "cachedRead"
  | "checkTypable"
  | "offerPrimarySelection"
  | "close"
>;

/**
 * A call, or the cancellation of the call with that id. `ms` is the time left, for a method that takes a
 * deadline.
 */
export type DriverRequest = { id: number; method: Method; args: unknown[]; ms?: number } | { cancel: number };

export interface DriverResponse {
  id: number;
  value?: unknown;
  /** In the response to `tree`, the ids of the elements that lie in a popup. */
  popups?: string[];
  /** `noAnswer` says that the error is a `NoAnswer`. */
  failure?: ErrorFacts & { noAnswer?: boolean };
}

/** What a driver sends unasked: input that it observed on the desktop, or a line for the user. */
export type Report = { input: ObservedInput } | { notice: string };

/** Anything that a driver process sends: a response, or a report. */
export type DriverMessage = DriverResponse | Report;

/** The messages between the host, which is Deskhand's main process, and a guest, which runs a script. */
import type { ErrorFacts } from "../core/errors.ts";

/** A module's text, as the host hands it over. */
export interface Source {
  /** The real path, which is the module's identity. */
  path: string;
  /** The path as errors show it. */
  name: string;
  url: string;
  text: string;
  /** The module belongs to a package in `node_modules`. */
  inPackage?: boolean;
}

export interface ImportRequest {
  specifier: string;
  /** The path of the module that imports. */
  from: string;
  /** A CommonJS module asks. */
  byRequire?: boolean;
}

export interface Job {
  /** Without a script, the guest serves the host's requests one by one. */
  script?: Source;
  args: string[];
  /** The requests are `PluginRequest`s, and not `ReplRequest`s. */
  plugin?: boolean;
  /** The script may `return` a value, or end in an expression. */
  wantsResult?: boolean;
  /**
   * The script declares tests. The test named in `run` is run. Without a name, the result lists the tests.
   */
  tests?: { run?: { name: string; timeout: number } };
}

export interface ListedTest {
  name: string;
  timeout?: number;
  /** Why the test is skipped. The text is empty if no reason was given. */
  skip?: string;
  only: boolean;
}

/** The guest ends a test that waits for too long, and the host ends one that never yields. */
export function testTimeoutFacts(timeout: number): ErrorFacts {
  return {
    goal: "finish the test",
    found: `it took over its ${timeout} ms`,
    hint: "Look for an endless loop or a timer left running, or raise its { timeout }.",
    code: "timeout",
  };
}

/** How the items of one job of `agent.each` have ended. */
export interface JobReport {
  name: string;
  counts: Record<string, number>;
  /** The items that are not done. */
  unfinished: { label: string; status: string; error?: string }[];
}

export interface Result {
  text: string;
  json?: string;
}

/** What a REPL wants of its guest. */
export type ReplRequest =
  | { type: "evaluate"; entry: number; source: Source }
  | { type: "interrupt"; entry: number }
  | { type: "names"; path: string[] };

/** What the host wants of a plugin's guest. `load` comes first, and gives the tool definitions. */
export type PluginRequest =
  | { type: "load"; source: Source }
  | { type: "invoke"; tool: string; args: unknown; dryRun: boolean };

/** A request of the host, with the id that its reply repeats. */
export type NumberedRequest<Kind = ReplRequest> = Kind & { id: number };

export interface Reply {
  result?: Result;
  awaited?: boolean;
  failure?: Failure;
  names?: string[];
}

/** How often a guest sends a heartbeat, as long as its event loop is running. */
export const HEARTBEAT_MS = 250;

export type Failure = ErrorFacts;

/**
 * What the guest asks for. The host writes only in response, so the guest fetches even the host's own
 * requests. The response to "job" is written ahead of the request.
 */
export type GuestRequest =
  | { type: "job" }
  | { type: "nextRequest" }
  | { type: "import" } & ImportRequest
  | { type: "testPartEnded"; entry: number; failed: boolean }
  | { type: "call"; tool: string; args: object; entry?: number };

export type Stream = "stdout" | "stderr";

export type GuestMessage =
  | GuestRequest & { id: number }
  | { type: "output"; stream: Stream; text: string }
  | { type: "heartbeat"; resident: number }
  | { type: "testing" }
  | { type: "jobs"; reports: JobReport[] }
  | Reply & { type: "reply"; id: number }
  | { type: "end"; failure?: Failure; result?: Result };

export interface HostResponse {
  id: number;
  value?: unknown;
  failure?: Failure;
  /** The call's entry was interrupted, so the call never settles. */
  abandoned?: boolean;
}

/** In place of a tool's name, this asks the host whether a plugin may hand a path to a program. */
export const PERMIT_REQUEST = "plugin_permit";

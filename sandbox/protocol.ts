import type { ErrorFacts } from "../core/errors.ts";

/** A module's text, as the host hands it over. */
export interface Source {
  /** The real path, which is the module's identity. */
  path: string;
  /** The path as errors show it. */
  name: string;
  url: string;
  text: string;
}

export interface Job {
  /** Without one, the guest asks for orders. */
  script?: Source;
  args: string[];
  /** The orders are a plugin's, not a REPL's. */
  plugin?: boolean;
  /** The script may `return` a value, or end in an expression. */
  wantsResult?: boolean;
  /** The script declares tests. The one named is run; with none, the result lists them. */
  tests?: { run?: string };
}

export interface Result {
  text: string;
  json?: string;
}

/** What a REPL wants of its guest. */
export type Request =
  | { type: "evaluate"; entry: number; source: Source }
  | { type: "interrupt"; entry: number }
  | { type: "names"; path: string[] };

/** What the host wants of a plugin's guest. `load` comes first, and gives the tool definitions. */
export type PluginRequest =
  | { type: "load"; source: Source }
  | { type: "invoke"; tool: string; args: unknown; dryRun: boolean };

export type Order<Kind = Request> = Kind & { id: number };

export interface Reply {
  result?: Result;
  awaited?: boolean;
  failure?: Failure;
  names?: string[];
}

/** How often a guest whose event loop turns says so. */
export const BEAT_MS = 250;

export type Failure = ErrorFacts;

/** What the guest asks for. The host speaks only to answer one of these. */
export type Question =
  | { type: "job" }
  | { type: "order" }
  | { type: "import"; specifier: string; from: string }
  | { type: "call"; tool: string; args: object; entry?: number };

export type Stream = "stdout" | "stderr";

export type GuestMessage =
  | Question & { id: number }
  | { type: "output"; stream: Stream; text: string }
  | { type: "beat"; resident: number }
  | { type: "testing" }
  | Reply & { type: "reply"; id: number }
  | { type: "end"; failure?: Failure; result?: Result };

export interface Answer {
  id: number;
  value?: unknown;
  failure?: Failure;
  /** The call's entry was interrupted, so the call never settles. */
  abandoned?: boolean;
}

/** In place of a tool's name, this asks the host whether a plugin may hand a path to a program. */
export const PERMIT_REQUEST = "plugin_permit";

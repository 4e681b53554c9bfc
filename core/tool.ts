import type { z } from "zod";
import type { Desktop } from "../desktop/desktop.ts";
import type { Model } from "../model/client.ts";
import type { Controls } from "../runtime/control-policy.ts";
import type { Footprint } from "../runtime/created-files.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { Subject } from "../runtime/journal/steps.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import type { Context, NotYet } from "./deadline.ts";

/** What a tool may use while it serves one call. */
export interface Call extends Context {
  readonly permissions: Permissions;
  readonly controls: Controls;
  /** What is added here is hidden in logs, questions, errors, snapshots and the journal. */
  readonly secrets: Secrets;
  readonly footprint: Footprint;
  /** Nothing may be changed, not even which window is in front. */
  readonly dryRun: boolean;
  /** A model or an MCP client chose this call. */
  readonly untrusted: boolean;
  /** What it acts on, if the call is stored whole. */
  readonly subjects?: Subject[];
  /** A picture of each subject is wanted. */
  readonly trace?: boolean;
  /** What the front end set for this call. */
  readonly options: CallOptions;
  /** Where relative paths start. */
  readonly cwd: string;
  /** Connects on first use, so that tools which need no display work without one. */
  desktop(): Promise<Desktop>;
  model(): Promise<Model>;
  /** The variables for a program that the call starts. */
  childEnv(): Promise<Record<string, string>>;
}

/** A change that has been permitted and worked out, but not made. */
export interface Plan<Result> {
  /** Exactly what will happen, as one line that starts with a verb. Foreign text in it is quoted. */
  summary: string;
  /** Why it needs a yes, if it is a high-impact action. */
  risk?: string;
  /** The real paths that it creates, changes or removes; for a move, the source first. They are kept for undo. */
  touches?: string[];
  /** The real path of a folder that it makes unless it is there. */
  makesFolder?: string;
  /** Answers `NotYet` only if nothing was changed; the gate then plans again. */
  run(): Promise<Result | NotYet>;
}

interface Described<Input extends z.ZodType> {
  name: string;
  /** A plugin's own spelling, where `name` had to be made to fit. Both can be called. */
  alias?: string;
  description: string;
  /** A strict object with flat arguments. A `timeout` in milliseconds sets the call's deadline, except for a plugin. */
  input: Input;
  /** Serves the script API and `agent call`, and is not offered to models. */
  unlisted?: boolean;
  /** For a plugin's tool, the arguments as the plugin describes them. */
  jsonSchema?: object;
  /** It changes nothing itself, but makes calls that may. It passes `Call.options` on to them. */
  composite?: boolean;
  /** The result is left out of the journal. */
  privateResult?: boolean;
  /** What a dry run gives for a change that it skips, or for a look at what a skipped change would show. */
  assumed?(args: z.output<Input>): unknown;
}

export interface ReadTool<Input extends z.ZodType = z.ZodType, Result = unknown> extends Described<Input> {
  effect: "read";
  run(args: z.output<Input>, call: Call): Promise<Result>;
}

export interface ChangeTool<Input extends z.ZodType = z.ZodType, Result = unknown> extends Described<Input> {
  effect: "change";
  /** Changes with the same lane run one at a time, in the order of their calls. */
  lane?(args: z.output<Input>): string;
  /** Checks permissions and looks, but changes nothing. */
  plan(args: z.output<Input>, call: Call): Promise<Plan<Result>>;
}

/** Arguments and results are JSON data, in which a `Uint8Array` may stand for bytes. */
export type Tool = ReadTool | ChangeTool;

export function readTool<Input extends z.ZodType, Result>(
  tool: Omit<ReadTool<Input, Result>, "effect">,
): ReadTool<Input, Result> {
  return { ...tool, effect: "read" };
}

export function changeTool<Input extends z.ZodType, Result>(
  tool: Omit<ChangeTool<Input, Result>, "effect">,
): ChangeTool<Input, Result> {
  return { ...tool, effect: "change" };
}

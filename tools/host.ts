import type { Deadline } from "../core/deadline.ts";
import type { TokenBudget } from "../core/model.ts";
import type { Shard } from "../core/shard.ts";
import type { Waits } from "../core/timing.ts";
import type { Desktop } from "../desktop/desktop.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import type { Activity } from "./activity.ts";
import type { CallTool } from "./signatures.ts";
import type { Baselines, Healing, Tool } from "./tool.ts";

/** What may differ between the callers of one session. */
export interface Caller {
  permissions: Permissions;
  /** Stands for the script or client that owns the keys which these calls leave down. */
  inputOwner: object;
  activity: Activity;
  /** The part of each job's items that this caller works on. By default it is all of them. */
  shard?: Shard;
  /** Set for a test, which may compare screenshots. */
  baselines?: Baselines;
  /** Set for a saved script that has traits. */
  healing?: Healing;
  /** Set for the calls of a model's task. */
  budget?: TokenBudget;
}

/**
 * One caller's access to a session's tools. The model's loop, sandboxes and plugins see no more of the
 * session.
 */
export interface ToolHost extends Readonly<Caller> {
  readonly cwd: string;
  /** Names this run in the journal. */
  readonly runId: string;
  readonly hasJournal: boolean;
  readonly dryRun: boolean;
  readonly secrets: Secrets;
  /** The waits that follow from the run's timeout. */
  readonly waits: Waits;
  /** Aborted when the session is stopped or closed. */
  readonly signal: AbortSignal;
  /** Calls a tool whose name and arguments the compiler checks. */
  readonly call: CallTool<Partial<CallOptions>>;
  /** Calls a tool that a script, a model or a user named at run time. */
  callByName(name: string, args: object, options?: Partial<CallOptions>): Promise<unknown>;
  /**
   * Reads the desktop under this caller's grants, to complete the result of a call that the gate has admitted.
   * Such a read is not a call of its own, and is not journalled.
   */
  observe<T>(read: (desktop: Desktop, deadline: Deadline) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /**
   * Lists the tools, starting the granted plugins. With a tool's name, only that tool's plugin is started.
   */
  tools(name?: string): Promise<Tool[]>;
  /**
   * A host for another caller. Its calls pass the same gate, and use the same desktop and journal. By default
   * that caller is a new owner of input.
   */
  withCaller(changes?: Partial<Caller>): ToolHost;
  /**
   * Releases the keys and buttons that this caller holds, for a caller that ends before it can do so itself.
   */
  releaseInput(): Promise<void>;
}

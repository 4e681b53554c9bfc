/** The kinds of tool, and what each kind may use while it serves one call. */
import type { z } from "zod";
import type { Pattern, Target } from "../core/target.ts";
import type { Call, ChangeTool, ReadTool, Remark, ToolDeclaration, ToolFor } from "../core/tool.ts";
import type { Traits } from "../core/traits.ts";
import type { Desktop } from "../desktop/desktop.ts";
import type { ControlPolicy } from "../runtime/control-policy.ts";
import type { CreatedFiles } from "../runtime/created-files.ts";
import type { AdmittedCall, CallOptions } from "../runtime/gate.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import type { ToolHost } from "./host.ts";

/** What every tool may use. */
export interface BasicCall extends Call {
  /** The caller's grants: the session's, or a plugin's own. */
  readonly permissions: Permissions;
  /** A value that is added here is masked in logs, questions, errors, snapshots and the journal. */
  readonly secrets: Secrets;
  remark(remark: Remark): void;
}

export interface FileCall extends BasicCall {
  /** Where relative paths start. */
  readonly cwd: string;
  readonly createdFiles: CreatedFiles;
  readonly undoLog: AdmittedCall["undoLog"];
}

export interface ProgramCall extends FileCall {
  /** The variables for a program that the call starts. */
  childEnv(): Promise<Record<string, string>>;
}

/** What a saved script knows of its elements. `traits` and `replaced` go by `keyOf` of a target. */
export interface Healing {
  traits: Map<string, Traits>;
  replaced: Map<string, Target["steps"]>;
  /** The new names of healed menu items, by `menuKeyOf` of their paths in the script. */
  renamedItems: Map<string, string>;
  /** Called when an item replaces the last one of the path `from`. The earlier items have their new names. */
  onItemHealed?(window: Pattern | undefined, from: Pattern[], traits: Traits): void;
  /**
   * Called when an element replaces a missing one. Without this callback, the replacement is only proposed.
   */
  onHealed?(from: Target, to: Target, traits: Traits): void;
}

/** The saved screenshots of one test. */
export interface Baselines {
  /** A baseline that is missing or differs is replaced, and the assertion passes. */
  readonly update: boolean;
  /** Returns the path of the baseline with this name, or without a name of the test's next one. */
  pathOf(name?: string): string;
  /** Saves a picture among the files of the test's failure, and returns its path. */
  saveForFailure(name: string, png: Uint8Array): Promise<string>;
  /** Told of each baseline that was written. */
  onWritten(path: string): void;
}

export interface GuiCall extends BasicCall, AdmittedCall {
  /** Connects on first use, so that a call which is refused early needs no display. */
  desktop(): Promise<Desktop>;
  readonly controls: ControlPolicy;
  /** The journal wants a picture of each subject. */
  readonly trace?: boolean;
  readonly healing?: Healing;
  readonly baselines?: Baselines;
}

/** For a tool that makes calls of its own. */
export interface CompositeCall extends BasicCall {
  /** The host that this call came through. */
  readonly host: ToolHost;
  /** The options to pass on to each nested call. */
  readonly nestedOptions: CallOptions;
}

/** All the services, which the session gives. A tool's type names only those that it uses. */
export type FullCall = ProgramCall & GuiCall & CompositeCall;
export type Tool = ToolFor<FullCall>;

type Defaults = Pick<ToolDeclaration, "surface" | "needs">;

interface ToolMakers<C> {
  read<const Name extends string, Input extends z.ZodType, Result>(
    tool: Omit<ReadTool<C, Name, Input, Result>, "effect" | "surface">,
  ): ReadTool<C, Name, Input, Result>;
  change<const Name extends string, Input extends z.ZodType, Result>(
    tool: Omit<ChangeTool<C, Name, Input, Result>, "effect" | "surface">,
  ): ChangeTool<C, Name, Input, Result>;
}

/** Functions that declare the tools of one kind. Those tools are given a `C` for each call. */
export function toolsOfKind<C>(defaults: Defaults): ToolMakers<C> {
  return {
    read: (tool) => ({ ...defaults, ...tool, effect: "read" }),
    change: (tool) => ({ ...defaults, ...tool, effect: "change" }),
  };
}

export const guiTool = toolsOfKind<GuiCall>({ surface: "desktop", needs: ["app"] });
export const fileTool = toolsOfKind<FileCall>({ surface: "files" });
export const runTool = toolsOfKind<BasicCall>({ surface: "run" });
export const compositeTool = toolsOfKind<CompositeCall>({ surface: "run" });

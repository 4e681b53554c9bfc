/**
 * What a tool is. The gate, the journal and the front ends go by these declarations, never by a tool's name.
 */
import type { z } from "zod";
import type { Deadline } from "./deadline.ts";
import type { Kind } from "./grants.ts";
import type { NotYet } from "./retry.ts";
import type { Risk } from "./risk.ts";

/** What a tool works on. "run" is the run itself, such as its steps, its variables and its scripts. */
export type Surface = "desktop" | "files" | "programs" | "network" | "plugins" | "run";

/**
 * Who reads the outcome of a call. A `program` gets data, and waits that last until the timeout. A `model` gets
 * short texts and pictures, and learns of a miss as soon as the screen is still.
 */
export type Profile = "model" | "program";

/** A "value" only changes a control. A "click" may make the program store something, and "keys" may do either. */
export type InputKind = "value" | "click" | "keys";

/** One of the calls that another call stands for. */
export interface CallPart {
  /** Names the part in an error, such as `key 2 of 3`. */
  label: string;
  args: object;
  /** The part before this one may open a window or move the focus, which takes a moment. */
  waitsFirst?: boolean;
}

/** What the gate gives every tool for one call. `tools/tool.ts` adds the services of each kind of tool. */
export interface Call {
  readonly deadline: Deadline;
  /** Nothing may be changed, not even which window is in front. */
  readonly dryRun: boolean;
  /** A model or an MCP client chose this call's arguments. */
  readonly chosenByModel: boolean;
}

/** What a caller should know about a result, and the result itself has no room for. */
export interface Remark {
  text: string;
  /** The result may mislead, so a person is told too. */
  warns?: boolean;
  /** The result was read by OCR, with this confidence from 0 to 100. */
  ocrConfidence?: number;
}

/** A change that has been permitted and worked out, but not made. */
export interface Plan<Result> {
  /** Exactly what will happen, as one line that starts with a verb. Foreign text in it is quoted. */
  summary: string;
  /** Why the change needs a yes, if it is a high-impact action. */
  risk?: Risk;
  /** The real paths that the change creates, changes or removes, a move's source first. */
  touches?: string[];
  /** The result, if it is known before `run`. A resumed run gets it for a change that it takes as done. */
  expectedResult?: Result;
  /** How a text file will differ, for a person to read. It is missing if the old text cannot be shown. */
  diff?(): Promise<string | undefined>;
  /** If `run` fails, it has changed nothing. */
  atomic?: boolean;
  /** The real path of a folder that the change makes unless it is there. */
  makesFolder?: string;
  /** A dry run could not check this change, because it skipped an earlier one that this one builds on. */
  unchecked?: boolean;
  /** Answers `NotYet` only if nothing was changed. The gate then plans again. */
  run(): Promise<Result | NotYet>;
}

/** A result as a model is shown it. */
export interface Rendered {
  text: string;
  /** `data` is base64. */
  pictures: { data: string; mimeType: string }[];
  /** The result as JSON data without the pictures, if that differs from the result itself. */
  structured?: unknown;
}

export interface ToolDeclaration<
  Name extends string = string,
  Input extends z.ZodType = z.ZodType,
  Result = unknown,
> {
  name: Name;
  description: string;
  /** A strict object with flat arguments. A `timeout` in milliseconds sets the call's deadline. */
  input: Input;
  surface: Surface;
  /**
   * The tool is of use only with a grant of one of these classes, and is offered to a model only then.
   * The tool itself still checks the grant for the very app, path or host that it is given.
   */
  needs?: Kind[];
  /** Set for a plugin's tool, whose result is a `PluginResult` and whose `timeout` argument is its own. */
  plugin?: {
    name: string;
    /** The plugin's own name for the tool, which `name` may have had to respell. */
    tool: string;
    /** The arguments as the plugin describes them. */
    inputSchema: object;
    /** What the plugin says about the use of all its tools. */
    instructions?: string;
  };
  /** The tool changes nothing itself, but makes calls that may. */
  composite?: boolean;
  /** The deadline of a call that gives no `timeout`, if that is not the run's timeout. */
  defaultTimeout?(runTimeout: number, chosenByModel: boolean): number;
  /**
   * For arguments that stand for several calls of this tool, returns those calls. Each passes the gate by itself,
   * so each is confirmed, recorded and saved like any other.
   */
  split?(args: z.output<Input>): CallPart[] | undefined;
  /** What a dry run gives for a change that it skips, or for a read of what a skipped change would show. */
  dryRunResult?(args: z.output<Input>): unknown;

  /** Arguments that may hold a password. The journal leaves them out unless the plan has seen their field. */
  secretArgs?: string[];
  /** Masks what is secret by its place in the arguments, the result or an error, for the journal. */
  maskForJournal?<T>(data: T): T;
  /** Says that the call's result is a credential, which the journal then masks wherever it turns up. */
  givesCredential?(args: z.output<Input>): boolean;
  /** The journal stores neither the result nor a step, so a resumed run makes the call again. */
  privateResult?: boolean;
  /** The result's `app` names the program that the call started. The journal keeps it for saved scripts. */
  startsApp?: boolean;
  /** The tool only waits for a condition. A saved script and a resumed task keep it among their actions. */
  asserts?: boolean;
  /** The tool checks its own outcome, so a saved script needs no assertion after it. */
  checksItself?: boolean;
  /**
   * What the call's input may have done, which tells `agent.each` whether a failed item may be repeated.
   * `isUnconfirmed` is set if the call has succeeded, and could not read its input back.
   */
  inputKind?(input: z.input<Input>, isUnconfirmed: boolean): InputKind;

  /** The tool serves the script API and `agent call`, and is not offered to models. */
  unlisted?: boolean;
  /** Arguments that stay in the schema that a model sees, although they are hidden by default. */
  listedArgs?: string[];
  /** A small model is offered the tool, with only these arguments and the required ones. */
  argsForSmallModels?: string[];
  /** Arguments that are added to every call that a model makes directly. */
  modelArgs?: Record<string, unknown>;
  /** The change destroys nothing, which MCP clients are told. */
  harmless?: boolean;
  /** The result is a view of the screen, which the next view outdates. */
  view?: "text" | "picture";
  /** How a model is shown the result. By default a text is shown as it is, and anything else as JSON. */
  render?(result: Result): Rendered;
  /** The result as plain text for the model's profile, where it would otherwise be JSON. */
  plainText?(result: Result): string | undefined;
}

export interface ReadTool<C, Name extends string, Input extends z.ZodType, Result>
  extends ToolDeclaration<Name, Input, Result> {
  effect: "read";
  run(args: z.output<Input>, call: C): Promise<Result>;
}

export interface ChangeTool<C, Name extends string, Input extends z.ZodType, Result>
  extends ToolDeclaration<Name, Input, Result> {
  effect: "change";
  /** Changes with the same key run one at a time, in the order of their calls. */
  queueKey?(args: z.output<Input>): string;
  /** Checks permissions and reads what it needs, but changes nothing. */
  plan(args: z.output<Input>, call: C): Promise<Plan<Result>>;
}

/**
 * A tool that is given a `C` for each call. Arguments and results are JSON data, with `Uint8Array` for bytes.
 */
export type ToolFor<C> =
  | ReadTool<C, string, z.ZodType, unknown>
  | ChangeTool<C, string, z.ZodType, unknown>;

/** Whether a call can change anything, by itself or through the calls that it makes. */
export function mayChange(tool: ToolFor<never>): boolean {
  return tool.effect === "change" || Boolean(tool.composite);
}

/** Whether a call may name the tool so. A plugin's tool also goes by the plugin's own spelling. */
export function isCalled({ name, plugin }: ToolDeclaration, called: string): boolean {
  return called === name || plugin !== undefined && called === `${plugin.name}__${plugin.tool}`;
}

/** The arguments and the result of each tool, as types. They follow from the tools' own schemas and code. */
import type { z } from "zod";
import type { TableData } from "../core/driver.ts";
import type { ElementInfo } from "../core/element.ts";
import type { ToolDeclaration } from "../core/tool.ts";
import type { SnapshotNode } from "../desktop/snapshot.ts";
import type { EXTENSION_INPUTS, ExtensionResults } from "./extensions.ts";
import type { OcrText, PluginResult } from "./results.ts";
import type { builtInTools } from "./table.ts";

type SignatureOf<Declared> = Declared extends ToolDeclaration<string, infer Input, infer Result>
  ? { args: z.input<Input>; result: Result }
  : never;

type Signatures =
  & { [Declared in typeof builtInTools[number] as Declared["name"]]: SignatureOf<Declared> }
  & {
    [Name in keyof typeof EXTENSION_INPUTS]: {
      args: z.input<typeof EXTENSION_INPUTS[Name]>;
      result: ExtensionResults[Name];
    };
  };

export type ToolName = keyof Signatures;
export type ToolArgs<Name extends ToolName> = Signatures[Name]["args"];

interface ReadResults {
  text: string;
  value: string;
  info: ElementInfo;
  rows: TableData;
  count: number;
  visible: boolean;
  selection: string;
}

/** The results of `gui_read`, `gui_snapshot`, `fs_read` and `gui_text` depend on an argument. */
export type ToolResult<Name extends ToolName, Args = unknown> = Name extends "gui_read"
  ? Args extends { cells: string } ? string[][]
  : Args extends { what: keyof ReadResults } ? ReadResults[Args["what"]]
  : string
  : Name extends "gui_snapshot" ? Args extends { json: true } ? SnapshotNode[] : string
  : Name extends "fs_read" ? Args extends { pictures: true } ? Signatures[Name]["result"] : string
  : Name extends "gui_text" ? Args extends { json: true } ? OcrText : string
  : Signatures[Name]["result"];

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/**
 * Refuses a key that the tool does not take, also one that comes from a spread, which TypeScript would allow.
 */
export type OnlyKnownKeys<Name extends ToolName, Args> =
  & Args
  & Record<Exclude<KeysOf<Args>, KeysOf<ToolArgs<Name>>>, never>;

/** Calls a tool through the gate, and rejects with an `AgentError`. */
export interface CallTool<Options = never> {
  <Name extends ToolName, Args extends ToolArgs<Name>>(
    name: Name,
    args: OnlyKnownKeys<Name, Args>,
    options?: Options,
  ): Promise<ToolResult<Name, Args>>;
  /** Only the plugin knows the arguments of its tools. */
  (name: `${string}__${string}`, args: object, options?: Options): Promise<PluginResult>;
}

/** The same function as `CallTool`, for names and arguments that are known only at run time. */
export type CallByName = (name: string, args: object) => Promise<unknown>;

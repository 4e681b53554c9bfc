import type { Tool } from "../core/tool.ts";
import type { McpServer } from "../runtime/config/config.ts";
import type { Grants } from "../runtime/permissions.ts";

/** A source of tools. It starts on first use. */
export interface Plugin {
  /** Its tools, named `PLUGIN__TOOL`, each with a `jsonSchema`. */
  tools(signal: AbortSignal): Promise<Tool[]>;
  /** Ends every process that it started. */
  close(): Promise<void>;
}

/** A tool as its server lists it. */
export interface ToolDefinition {
  name: string;
  description?: string;
  inputSchema: object;
  annotations?: object;
}

/** How to start a plugin, from the config or from the list of installed ones. */
export type PluginSource =
  | {
    kind: "mcp";
    name: string;
    server: McpServer;
    /** Sees the tools at each start, and throws unless they are as approved or `confirm` gives a new yes. */
    approve?(tools: ToolDefinition[], confirm: (question: string) => Promise<boolean>): Promise<void>;
  }
  | {
    kind: "typescript";
    name: string;
    folder: string;
    /** What the user approved at install. */
    grants: Grants;
  };

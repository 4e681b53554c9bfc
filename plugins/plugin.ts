/** The types that both kinds of plugin share: MCP servers and TypeScript plugins. */
import type { McpServer, ScriptLimits } from "../runtime/config/config.ts";
import type { Confirm } from "../runtime/confirm-and-pace.ts";
import type { Grants } from "../runtime/permissions.ts";
import type { Tool } from "../tools/tool.ts";

/** What a session tells its plugins. */
export interface PluginOptions {
  servers?: McpServer[];
  /** Adds the plugins of `agent plugin install`. */
  installed?: boolean;
  /** Milliseconds that an MCP request may go without an answer or progress. */
  timeout?: number;
  limits?: ScriptLimits;
  /** The session's denials and protected paths, which bind TypeScript plugins and confined servers too. */
  deny?: Grants;
  protect?: string[];
  /** Whether and how a server's changed tools are approved. */
  yes?: boolean;
  confirm?: Confirm;
  /** Shows a line to the user. The session masks the secrets in it. */
  onNotice?(line: string): void;
  /** The variables for a server that is started. */
  childEnv(): Promise<Record<string, string>>;
}

/** Whether a name has the form `PLUGIN__TOOL`, so that only a plugin can know the tool. */
export function isPluginToolName(name: string): boolean {
  return name.includes("__");
}

/** A source of tools. It starts on first use. */
export interface Plugin {
  /** Returns the plugin's tools, named `PLUGIN__TOOL`. */
  tools(signal: AbortSignal): Promise<Tool[]>;
  /** Ends every process that the plugin started. */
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
    /** Set for a server that Deno confines. Returns how to run it under the session's denials. */
    confine?(denials: Pick<PluginOptions, "deny" | "protect">): {
      server: McpServer;
      /** Throws for arguments by which a change would get around a denial. */
      checkChange(args: unknown): void;
      /** A right that it keeps, such as running programs, lets it get around the denials. */
      canEscape: boolean;
    };
    /**
     * Checks the tools at each start. Throws unless they are the approved ones or `confirm` approves them
     * anew.
     */
    approve?(tools: ToolDefinition[], confirm: (question: string) => Promise<boolean>): Promise<void>;
  }
  | {
    kind: "typescript";
    name: string;
    folder: string;
    /** What the user approved at install. */
    grants: Grants;
  };

export type McpSource = Extract<PluginSource, { kind: "mcp" }>;

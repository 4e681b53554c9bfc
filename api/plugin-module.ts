import type { ErrorCode } from "../core/errors.ts";

/** What a tool's `run` gets besides its arguments. The global `agent` does the rest. */
export interface ToolContext {
  /** Every change that the tool asks for is skipped, and `agent.run` gives empty output. */
  dryRun: boolean;
  /**
   * Fails unless the plugin may read or write this path and all below it, and gives its real path.
   * Use it for paths that are handed to a program, which no grant confines.
   */
  permit(kind: "read" | "write", path: string): Promise<string>;
  /**
   * Ends the call with this message alone, where a thrown error would add its place in the source.
   * From an object, the message "Cannot GOAL: FOUND. HINT" is made.
   */
  fail(
    reason: string | { goal?: string; found: string; hint?: string; details?: string; code?: ErrorCode },
  ): never;
}

/** One entry of the `tools` object that a plugin's module exports. */
export interface PluginToolDefinition<Args = unknown> {
  description: string;
  /** A JSON Schema of type object. By default the tool takes no arguments. */
  inputSchema?: object;
  readOnly?: boolean;
  /** Each call needs a yes. */
  destructive?: boolean;
  /** Milliseconds that a call may take, if that is more than the run's own timeout. */
  timeout?: number;
  /** Gives JSON data, text, or `{ content, data? }` with text and image pieces. Bytes become base64. */
  run(args: Args, context: ToolContext): unknown;
}

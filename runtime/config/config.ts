/** The user's settings. The parser and the schema load only if there is a file to read. */
import { resolve } from "node:path";
import { AgentError, messageOf, Problem, type Reason } from "../../core/errors.ts";
import { configFile } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";
import type { ControlOptions } from "../control-policy.ts";
import { MIB } from "../limits.ts";
import type { Rules } from "../permissions.ts";

/** The named paces, each with its minimum milliseconds between two actions. */
export const PACES: ReadonlyMap<string, number> = new Map([["safe", 300], ["fast", 80], ["turbo", 0]]);
const MAX_CONFIG_BYTES = MIB;

export interface ModelSettings {
  provider?: string;
  name?: string;
  baseUrl?: string;
  /** The name of the variable that holds the key. */
  apiKeyEnv?: string;
  maxTurns?: number;
  /** The input and output tokens that one task may use. */
  tokenBudget?: number;
  /** Milliseconds for which the provider may be silent. */
  timeout?: number;
  /** This setting and the next three default to the provider's own. */
  contextTokens?: number;
  api?: "chat" | "responses" | "messages";
  toolCalls?: "native" | "text";
  images?: boolean;
  /** How the model points at a picture. By default the model's name decides. */
  coordinates?: "pixels" | "thousandths";
  /** How long the model thinks. By default the provider decides. */
  reasoningEffort?: ReasoningEffort;
  /** It is sent only if it is set, since reasoning models refuse it. The Messages API takes none. */
  temperature?: number;
  /** By default a small model gets the short list of tools, and any other model the full one. */
  toolList?: "short" | "full";
  /** Dollars for a million tokens. By default they come from a table of well-known models. */
  prices?: Prices;
  /** For an Anthropic key that has several workspaces. */
  workspaceId?: string;
}

export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type ReasoningEffort = typeof REASONING_EFFORTS[number];

export interface Prices {
  input: number;
  output: number;
  /** For input that the provider had cached. By default it is the price of other input. */
  cached?: number;
}

export type McpServer =
  & {
    name: string;
    disabled: boolean;
    /** The keys in the server's entry that only other MCP clients use. */
    ignored?: string[];
  }
  & (
    | { type: "stdio"; command: string; args: string[]; env: Record<string, string>; cwd: string }
    | { type: "http" | "sse"; url: string; headers: Record<string, string> }
  );

export interface ScriptLimits {
  memoryMb?: number;
  busySeconds?: number;
  outputMb?: number;
}

/** Every spelling of the file comes to this one shape. Paths are absolute and times in milliseconds. */
export interface Config {
  /** The file that was read, or for `agent init` the one to write. */
  path?: string;
  model: ModelSettings;
  mcpServers: McpServer[];
  mcpTimeout?: number;
  permissions: Rules;
  controls?: ControlOptions;
  hotkeys?: { stop?: string; pause?: string };
  sight?: { preference?: string; interval?: number };
  pace?: number;
  timeout?: number;
  journalBytes?: number;
  limits: ScriptLimits;
}

/** Tells UTF-16 by the first byte of its BOM. */
function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff) return "utf-16le";
  if (bytes[0] === 0xfe) return "utf-16be";
  return "utf-8";
}

/** Reads a config file. Throws a `TypeError` if its bytes are not text. */
export function readText(path: string): string {
  const { isFile, size } = Deno.statSync(path);
  if (!isFile) throw new Problem("it is not a regular file");
  if (size > MAX_CONFIG_BYTES) throw new Problem("it is larger than 1 MiB");
  const bytes = Deno.readFileSync(path);
  return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
}

function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

function whyUnreadable(error: unknown): Reason {
  if (isMissing(error)) {
    return { found: "there is no such file", hint: 'Check the path, or make one with "agent init".' };
  }
  if (error instanceof TypeError) return { found: "it is not UTF-8 text", hint: "Save it as UTF-8." };
  return { found: messageOf(error), hint: "Name a readable JSON file with --config." };
}

/** Reads the file that `--config` names, which must exist, or else the user's, which need not. */
export async function loadConfig(givenPath?: string, { mayBeMissing = false } = {}): Promise<Config> {
  const path = givenPath === undefined ? configFile() : resolve(givenPath);
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    if (isMissing(error) && (givenPath === undefined || mayBeMissing)) {
      return { path: givenPath ? path : undefined, model: {}, mcpServers: [], permissions: {}, limits: {} };
    }
    throw new AgentError({ goal: `read the config ${quote(path)}`, ...whyUnreadable(error), code: "usage" });
  }
  return (await import("./parse.ts")).parseConfig(text, path);
}

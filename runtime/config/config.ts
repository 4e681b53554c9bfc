/** The user's settings. The parser and the schema load only if there is a file to read. */
import { resolve } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { configFile } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";
import type { ControlOptions } from "../control-policy.ts";
import { MIB } from "../limits.ts";
import type { Rules } from "../permissions.ts";

/** The least milliseconds between two actions, by name. */
export const PACES: ReadonlyMap<string, number> = new Map([["safe", 300], ["fast", 80], ["turbo", 0]]);
const MAX_CONFIG_BYTES = MIB;

export interface ModelSettings {
  provider?: string;
  name?: string;
  baseUrl?: string;
  /** The name of the variable that holds the key. */
  apiKeyEnv?: string;
  maxTurns?: number;
  /** For one task, in and out. */
  tokenBudget?: number;
  /** Milliseconds for which the provider may be silent. */
  timeout?: number;
  /** These four are the provider's own unless set. */
  contextTokens?: number;
  api?: "chat" | "responses";
  toolCalls?: "native" | "text";
  images?: boolean;
  /** How it points at a picture; by default its name decides. */
  coordinates?: "pixels" | "thousandths";
}

export type McpServer =
  & {
    name: string;
    disabled: boolean;
    /** The keys of other clients that it was given, which have no effect here. */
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

export function readText(path: string): string {
  const { isFile, size } = Deno.statSync(path);
  if (!isFile) throw new Error("it is not a regular file");
  if (size > MAX_CONFIG_BYTES) throw new Error("it is larger than 1 MiB");
  const bytes = Deno.readFileSync(path);
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

/** Reads the file that `--config` names, which must exist, or else the user's, which need not. */
export async function loadConfig(named?: string, { mayBeMissing = false } = {}): Promise<Config> {
  const path = named === undefined ? configFile() : resolve(named);
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    const missing = error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
    if (missing && (named === undefined || mayBeMissing)) {
      return { path: named && path, model: {}, mcpServers: [], permissions: {}, limits: {} };
    }
    const found = missing
      ? `there is no such file. Check the path, or make one with "agent init"`
      : error instanceof TypeError
      ? "it is not UTF-8 text. Save it as UTF-8"
      : `${messageOf(error)}. Name a readable JSON file with --config`;
    throw new AgentError({ goal: `read the config ${quote(path)}`, found, code: "usage" });
  }
  return (await import("./parse.ts")).parseConfig(text, path);
}

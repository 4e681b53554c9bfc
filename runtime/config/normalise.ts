/** Brings the spellings of a valid config file to one shape. */
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Kind, KINDS } from "../../core/grants.ts";
import { isPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { MIB } from "../limits.ts";
import { mergeRules, type Rules } from "../permissions.ts";
import { type Config, type McpServer, type ModelSettings, PACES } from "./config.ts";
import type { ConfigFile, ServerEntry } from "./schema.ts";

/** The keys and indexes that lead to a value in the file. */
export type Place = (string | number)[];
type Fail = (place: Place, found: string) => never;

/** Other clients' settings whose loss a user would notice. */
const NO_EFFECT = ["autoApprove", "alwaysAllow", "timeout"] as const;

function pathFrom(folder: string, path: string): string {
  return /^~([\\/]|$)/.test(path) ? join(homedir(), path.slice(1)) : resolve(folder, path);
}

function programFrom(folder: string, command: string): string {
  return isPath(command) ? pathFrom(folder, command) : command;
}

/** The value of a setting that has several spellings, given by their dotted names. They must agree. */
function oneOf<T>(fail: Fail, spellings: Record<string, T | undefined>): T | undefined {
  const [first, ...rest] = Object.entries(spellings).filter(([, value]) => value !== undefined);
  const other = rest.find(([, value]) => value !== first[1]);
  if (other) {
    fail(other[0].split("."), `"${first[0]}" and "${other[0]}" set the same thing differently. Keep one`);
  }
  return first?.[1];
}

function modelOf(file: ConfigFile, fail: Fail): ModelSettings {
  const model = typeof file.model === "string" ? { name: file.model } : file.model ?? {};
  return {
    provider: oneOf(fail, { "model.provider": model.provider, model_provider: file.model_provider }),
    name: oneOf(fail, { "model.name": model.name, model_name: file.model_name }),
    baseUrl: oneOf(fail, {
      "model.endpoint": model.endpoint,
      "model.base_url": model.base_url,
      base_url: file.base_url,
    }),
    apiKeyEnv: oneOf(fail, { "model.api_key_env": model.api_key_env, api_key_env: file.api_key_env }),
    maxTurns: oneOf(fail, { "model.max_turns": model.max_turns, max_turns: file.max_turns }),
    tokenBudget: model.token_budget,
    timeout: model.timeout_ms,
    contextTokens: model.context_tokens,
    api: model.api,
    toolCalls: model.tool_calls,
    images: model.images,
    coordinates: model.coordinates,
  };
}

function serverOf(
  name: string,
  entry: ServerEntry,
  folder: string,
  fail: (found: string) => never,
): McpServer {
  const { command, url, args = [], env = {}, cwd = ".", headers = {}, disabled = false } = entry;
  const { type = url === undefined ? "stdio" : "http" } = entry;
  if (command !== undefined && url !== undefined) fail(`has both "command" and "url". Keep one`);
  const ignored = NO_EFFECT.filter((key) => entry[key] !== undefined);
  const common = { name, disabled, ...ignored.length > 0 && { ignored } };
  if (type !== "stdio") {
    return {
      ...common,
      type: type === "sse" ? type : "http",
      url: url ?? fail(`has no "url". Add it`),
      headers,
    };
  }
  const program = command ?? fail(`has no "command". Add it`);
  // Where a variable leads is known only when the server starts.
  return {
    ...common,
    type,
    command: program.startsWith("${") ? program : programFrom(folder, program),
    args,
    env,
    cwd: cwd.startsWith("${") ? cwd : pathFrom(folder, cwd),
  };
}

function serversOf(file: ConfigFile, folder: string, fail: Fail): McpServer[] {
  const found = new Map<string, McpServer>();
  for (const key of ["mcp_servers", "mcpServers", "servers"] as const) {
    const block = file[key] ?? [];
    for (const [at, entry] of Array.isArray(block) ? block.entries() : Object.entries(block)) {
      const name = (typeof at === "string" ? at : entry.name) ||
        fail([key, at], `a server has no "name". Add one`);
      const refuse = (why: string): never => fail([key, at], `the server ${quote(name, 60)} ${why}`);
      if (found.has(name)) refuse("is there twice. Rename one");
      found.set(name, serverOf(name, entry, folder, refuse));
    }
  }
  return [...found.values()];
}

function rulesOf({ permissions = {} }: ConfigFile, folder: string): Rules {
  const located = (kind: Kind, value: string): string => {
    if (kind === "read" || kind === "write") return pathFrom(folder, value);
    return kind === "run" || kind === "app" ? programFrom(folder, value) : value;
  };
  let rules: Rules = {};
  for (const side of ["allow", "deny"] as const) {
    for (const kind of KINDS) {
      const spellings = [
        permissions[side]?.[kind],
        permissions[`${side}_${kind}`],
        side === "allow" && permissions[kind],
      ];
      for (const value of spellings) {
        if (!value) continue;
        const values = value === true || [value].flat().map((item) => located(kind, item));
        rules = mergeRules(rules, { [side]: { [kind]: values } });
      }
    }
  }
  return rules;
}

export function normalise(file: ConfigFile, path: string, fail: Fail): Config {
  const folder = dirname(path);
  const model = modelOf(file, fail);
  const { pace, journal, script_limits: limits } = file;
  return {
    path,
    model,
    mcpServers: serversOf(file, folder, fail),
    mcpTimeout: file.mcp_timeout_ms,
    permissions: rulesOf(file, folder),
    controls: file.controls,
    hotkeys: file.hotkeys,
    sight: { preference: file.gui_preference, interval: file.screenshot_interval_ms },
    pace: typeof pace === "string" ? PACES.get(pace) : pace,
    timeout: oneOf(fail, { timeout: file.timeout, timeout_ms: file.timeout_ms }),
    journalBytes: journal?.max_mb && Math.ceil(journal.max_mb * MIB),
    limits: {
      ...(limits?.memory_mb && { memoryMb: limits.memory_mb }),
      ...(limits?.busy_seconds && { busySeconds: limits.busy_seconds }),
      ...(limits?.output_mb && { outputMb: limits.output_mb }),
    },
  };
}

/** Brings the spellings of a valid config file to one shape. */
import { dirname, resolve } from "node:path";
import { Problem, type Reason } from "../../core/errors.ts";
import { KINDS } from "../../core/grants.ts";
import { isPath, withHome } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { MIB } from "../limits.ts";
import { mergeRules, type Rules } from "../permissions.ts";
import { readRuleValue } from "../rule-values.ts";
import { type Config, type McpServer, type ModelSettings, PACES, type ScriptLimits } from "./config.ts";
import type { ConfigFile, ServerEntry } from "./schema.ts";

/** The keys and indexes that lead to a value in the file. */
export type Place = (string | number)[];
/** Throws an error that names the line of the value at `place`. */
type Fail = (place: Place, reason: Reason) => never;

/** Settings of other MCP clients that have no effect here, which a user would notice. */
const IGNORED_KEYS = ["autoApprove", "alwaysAllow", "timeout"] as const;

function pathFrom(folder: string, path: string): string {
  return resolve(folder, withHome(path));
}

function programFrom(folder: string, command: string): string {
  return isPath(command) ? pathFrom(folder, command) : command;
}

/**
 * Returns the value of a setting that has several spellings, given by their dotted names. The spellings must
 * agree.
 */
function oneOf<T>(fail: Fail, spellings: Record<string, T | undefined>): T | undefined {
  const [first, ...rest] = Object.entries(spellings).filter(([, value]) => value !== undefined);
  const other = rest.find(([, value]) => value !== first[1]);
  if (other) {
    fail(other[0].split("."), {
      found: `"${first[0]}" and "${other[0]}" set the same thing differently`,
      hint: "Keep one.",
    });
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
    reasoningEffort: model.reasoning_effort,
    temperature: model.temperature,
    toolList: model.tool_list,
    prices: model.prices as ModelSettings["prices"],
    workspaceId: model.workspace_id,
  };
}

function serverOf(
  name: string,
  entry: ServerEntry,
  folder: string,
  fail: (found: string, hint: string) => never,
): McpServer {
  const { command, url, args = [], env = {}, cwd = ".", headers = {}, disabled = false } = entry;
  const type = entry.type ?? (url === undefined ? "stdio" : "http");
  if (command !== undefined && url !== undefined) fail('has both "command" and "url"', "Keep one.");
  const common: Pick<McpServer, "name" | "disabled" | "ignored"> = { name, disabled };
  const ignored = IGNORED_KEYS.filter((key) => entry[key] !== undefined);
  if (ignored.length > 0) common.ignored = ignored;
  if (type !== "stdio") {
    if (url === undefined) fail('has no "url"', "Add it.");
    return { ...common, type: type === "sse" ? "sse" : "http", url, headers };
  }
  if (command === undefined) fail('has no "command"', "Add it.");
  // A path that starts with a variable can be resolved only when the server starts.
  return {
    ...common,
    type,
    command: command.startsWith("${") ? command : programFrom(folder, command),
    args,
    env,
    cwd: cwd.startsWith("${") ? cwd : pathFrom(folder, cwd),
  };
}

function serversOf(file: ConfigFile, folder: string, fail: Fail): McpServer[] {
  const servers = new Map<string, McpServer>();
  for (const key of ["mcp_servers", "mcpServers", "servers"] as const) {
    const block = file[key] ?? [];
    const entries = Array.isArray(block) ? block.entries() : Object.entries(block);
    for (const [nameOrIndex, entry] of entries) {
      const place = [key, nameOrIndex];
      const name = typeof nameOrIndex === "string" ? nameOrIndex : entry.name;
      if (!name) fail(place, { found: 'a server has no "name"', hint: "Add one." });
      const failServer = (found: string, hint: string): never =>
        fail(place, { found: `the server ${quote(name, 60)} ${found}`, hint });
      if (servers.has(name)) failServer("is there twice", "Rename one.");
      servers.set(name, serverOf(name, entry, folder, failServer));
    }
  }
  return [...servers.values()];
}

function rulesOf({ permissions = {} }: ConfigFile, folder: string, fail: Fail): Rules {
  let rules: Rules = {};
  for (const side of ["allow", "deny"] as const) {
    for (const kind of KINDS) {
      const spellings: [Place, boolean | string | string[] | undefined][] = [
        [[side, kind], permissions[side]?.[kind]],
        [[`${side}_${kind}`], permissions[`${side}_${kind}`]],
        [[kind], side === "allow" ? permissions[kind] : undefined],
      ];
      for (const [place, given] of spellings) {
        for (const value of [given || []].flat()) {
          try {
            const values = value === true || readRuleValue({ side, kind, value }, folder);
            rules = mergeRules(rules, { [side]: { [kind]: values } });
          } catch (error) {
            if (!(error instanceof Problem)) throw error;
            const found = `the denial ${quote(String(value))} would protect nothing, as ${error.found}`;
            fail(["permissions", ...place], { found, hint: error.hint });
          }
        }
      }
    }
  }
  return rules;
}

function limitsOf({ script_limits: given = {} }: ConfigFile): ScriptLimits {
  const limits: ScriptLimits = {};
  if (given.memory_mb) limits.memoryMb = given.memory_mb;
  if (given.busy_seconds) limits.busySeconds = given.busy_seconds;
  if (given.output_mb) limits.outputMb = given.output_mb;
  return limits;
}

export function normalise(file: ConfigFile, path: string, fail: Fail): Config {
  const folder = dirname(path);
  const model = modelOf(file, fail);
  const { pace, journal } = file;
  return {
    path,
    model,
    mcpServers: serversOf(file, folder, fail),
    mcpTimeout: file.mcp_timeout_ms,
    permissions: rulesOf(file, folder, fail),
    controls: file.controls,
    hotkeys: file.hotkeys,
    sight: { preference: file.gui_preference, interval: file.screenshot_interval_ms },
    pace: typeof pace === "string" ? PACES.get(pace) : pace,
    timeout: oneOf(fail, { timeout: file.timeout, timeout_ms: file.timeout_ms }),
    journalBytes: journal?.max_mb ? Math.ceil(journal.max_mb * MIB) : undefined,
    limits: limitsOf(file),
  };
}

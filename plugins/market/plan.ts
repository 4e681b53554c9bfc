/** Works out how a catalogue's server is started with a user's arguments, and lists its tools that way. */
import { AgentError } from "../../core/errors.ts";
import { entryInfo, realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { readRuleValue } from "../../runtime/rule-values.ts";
import { listServerTools } from "../mcp/plugin.ts";
import { type Entry, META } from "./catalogue.ts";
import { hashEach, type ToolHashes } from "./definitions.ts";
import type { Rights, ServerFolders } from "./confine.ts";
import { type Launch, serverOf } from "./launch.ts";

export type Plan = Omit<Launch, "main">;

/** Makes a path absolute. No shell may have seen the text, so it is read like a grant: with `~`, variables or quotes. */
export function typedPath(text: string, cwd: string): string {
  const [path] = readRuleValue({ side: "allow", kind: "read", value: text }, cwd) as string[];
  return path || cwd;
}

/** Returns the arguments of a server that takes paths as real paths. Throws if one is not of the kind that it takes. */
export function resolvePathArgs(entry: Entry, args: string[], cwd: string): string[] {
  const { name, paths } = entry._meta[META];
  if (!paths) return args;
  const refuse = (found: string): never => {
    throw new AgentError({
      goal: `install ${quote(name)}`,
      found,
      hint: `Write: agent plugin install ${name} -- ${paths.usage}`,
      code: "usage",
    });
  };
  const wantsFile = paths.kind === "file";
  if (args.length === 0 || (wantsFile && args.length > 1)) {
    refuse(`it needs ${wantsFile ? "one file" : "a folder"}`);
  }
  return args.map((arg) => {
    const path = realPath(typedPath(arg, cwd), cwd);
    const info = entryInfo(path);
    const isRightKind = wantsFile ? info?.isFile : info?.isDirectory;
    if (!isRightKind) refuse(`${quote(path)} is no ${wantsFile ? "file" : "folder"}`);
    return path;
  });
}

/**
 * Fills in the entry's placeholders. `{data}` is the data folder. A text with `{args}` is repeated for each
 * of the user's arguments. If no argument of the entry has `{args}`, the user's arguments go last.
 */
export function planOf(entry: Entry, userArgs: string[], cwd: string, data: string): Plan {
  const args = resolvePathArgs(entry, userArgs, cwd);
  const withData = (text: string): string => text.replaceAll("{data}", () => data);
  const fillIn = (texts: string[]): string[] =>
    texts.map(withData).flatMap((text) =>
      text.includes("{args}") ? args.map((arg) => text.replaceAll("{args}", () => arg)) : [text]
    );
  const [{ packageArguments = [], environmentVariables = [] }] = entry.packages;
  const words = packageArguments.flatMap(({ name, value }) => [name, value]).filter((word) =>
    word !== undefined
  );
  const { permissions } = entry._meta[META];
  const rights: Rights = permissions === "all" ? permissions : Object.fromEntries(
    Object.entries(permissions).map(([right, value]) => [right, value === true ? true : fillIn(value)]),
  );
  return {
    args: [...fillIn(words), ...words.some((word) => word.includes("{args}")) ? [] : args],
    env: Object.fromEntries(
      environmentVariables.flatMap(({ name, value }) => value === undefined ? [] : [[name, withData(value)]]),
    ),
    passEnv: environmentVariables.filter(({ value }) => value === undefined).map(({ name }) => name),
    rights,
  };
}

/** Returns the plan with more of the user's variables passed to the server and readable by it. */
export function withPassedVariables(plan: Plan, variables: string[]): Plan {
  const added = variables.filter((name) => !plan.passEnv.includes(name));
  if (added.length === 0) return plan;
  const { rights } = plan;
  return {
    ...plan,
    passEnv: [...plan.passEnv, ...added],
    rights: rights === "all" || rights.env === true
      ? rights
      : { ...rights, env: [...rights.env ?? [], ...added] },
  };
}

export function requiredVariables(entry: Entry): string[] {
  const [{ environmentVariables = [] }] = entry.packages;
  return environmentVariables.filter(({ isRequired }) => isRequired).map(({ name }) => name);
}

/**
 * Starts the server offline and returns the hashes of its tools. Each `required` variable gets a dummy value.
 */
export async function listToolsOffline(
  name: string,
  launch: Launch,
  folders: ServerFolders,
  required: string[],
  signal: AbortSignal,
): Promise<ToolHashes> {
  const env = { ...Object.fromEntries(required.map((variable) => [variable, "unset"])), ...launch.env };
  return hashEach(
    await listServerTools(serverOf(name, { ...launch, env }, folders, { offline: true }), signal),
  );
}

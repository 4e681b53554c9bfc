/** Works out how a catalogue's server is started with a user's arguments, and lists its tools that way. */
import { resolve } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { entryInfo, realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { listServerTools } from "../mcp/plugin.ts";
import { type Entry, META } from "./catalogue.ts";
import { hashEach, type ToolHashes } from "./definitions.ts";
import { type Launch, type Places, type Rights, serverOf } from "./launch.ts";

export type Plan = Omit<Launch, "main">;

function checkedPaths(entry: Entry, args: string[], cwd: string): string[] {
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
  const one = paths.kind === "file";
  if (args.length === 0 || (one && args.length > 1)) refuse(`it needs ${one ? "one file" : "a folder"}`);
  return args.map((arg) => {
    const path = realPath(resolve(cwd, arg), cwd);
    return entryInfo(path)?.[one ? "isFile" : "isDirectory"]
      ? path
      : refuse(`${quote(path)} is no ${one ? "file" : "folder"}`);
  });
}

/** `{data}` is the data folder. A text with `{args}` stands once for each argument; without one they go last. */
export function planOf(entry: Entry, typed: string[], cwd: string, data: string): Plan {
  const args = checkedPaths(entry, typed, cwd);
  const withData = (text: string): string => text.replaceAll("{data}", () => data);
  const filled = (texts: string[]): string[] =>
    texts.map(withData).flatMap((text) =>
      text.includes("{args}") ? args.map((arg) => text.replaceAll("{args}", () => arg)) : [text]
    );
  const [{ packageArguments = [], environmentVariables = [] }] = entry.packages;
  const words = packageArguments.flatMap(({ name, value }) => [name, value]).filter((x) => x !== undefined);
  const { permissions } = entry._meta[META];
  const rights: Rights = permissions === "all" ? permissions : Object.fromEntries(
    Object.entries(permissions).map(([right, value]) => [right, value === true || filled(value)]),
  );
  return {
    args: [...filled(words), ...words.some((word) => word.includes("{args}")) ? [] : args],
    env: Object.fromEntries(
      environmentVariables.flatMap(({ name, value }) => value === undefined ? [] : [[name, withData(value)]]),
    ),
    passEnv: environmentVariables.filter(({ value }) => value === undefined).map(({ name }) => name),
    rights,
  };
}

/** The plan, with more of the user's variables passed on and readable. */
export function passing(plan: Plan, variables: string[]): Plan {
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
  return (entry.packages[0].environmentVariables ?? []).filter((x) => x.isRequired).map(({ name }) => name);
}

/** Starts the server offline. A variable that it cannot start without gets a dummy. */
export async function listOffline(
  name: string,
  launch: Launch,
  places: Places,
  required: string[],
  signal: AbortSignal,
): Promise<ToolHashes> {
  const env = { ...Object.fromEntries(required.map((variable) => [variable, "unset"])), ...launch.env };
  return hashEach(
    await listServerTools(serverOf(name, { ...launch, env }, places, { offline: true }), signal),
  );
}

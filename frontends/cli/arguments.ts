/** Parses the command line, and checks it against the table of commands and flags. */
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { AgentError } from "../../core/errors.ts";
import type { Kind } from "../../core/grants.ts";
import { withHome } from "../../core/paths.ts";
import { type Approval, parseApproval } from "../../core/risk.ts";
import { nearest, quote } from "../../core/text.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import { PACES } from "../../runtime/config/config.ts";
import { allGrants, type Rules } from "../../runtime/permissions.ts";
import { COMMAND_FLAGS, COMMANDS, type Flag, GENERAL_FLAGS, GRANT_FLAGS, MODEL_FLAGS } from "./table.ts";

export interface CommandLine {
  command?: string;
  args: string[];
  flags: Record<string, string | true>;
  permissions: Required<Rules>;
  /**
   * The apps that `--allow-app` names. They are kept apart, since a grant of all apps does not replace them.
   */
  namedApps: string[];
  yes: Approval;
  timeout?: number;
  pace?: number;
}

const FLAGS = new Map<string, Flag>([
  ...Object.entries({ ...GENERAL_FLAGS, ...COMMAND_FLAGS, ...GRANT_FLAGS, ...MODEL_FLAGS }),
  ...Object.entries(GRANT_FLAGS).map(([name, flag]) => [name.replace("allow", "deny"), flag] as const),
]);

function usageError(goal: string, found: string, hint?: string): AgentError {
  return new AgentError({ goal, found, hint, code: "usage" });
}

/** Splits at commas; a doubled comma stands for one inside a value. */
function splitList(text: string): string[] {
  return text.replaceAll(",,", "\0").split(",").map((value) => value.replaceAll("\0", ","));
}

function addRule(rules: Required<Rules>, name: string, value: string | undefined): void {
  const [side, kind] = name.split("-") as [keyof Rules, Kind];
  const values = value === undefined ? true : splitList(value);
  if (values !== true && values.includes("")) {
    throw usageError(
      `use --${name}=${value}`,
      "a value is empty",
      'Name one, or leave out the "=" to mean all.',
    );
  }
  // A denial of a path that has a comma in its name must not fall apart into two that protect nothing.
  if (side === "deny" && values !== true && values.length > 1 && existsSync(withHome(value!))) {
    values.push(value!);
  }
  const before = rules[side][kind] ?? [];
  rules[side][kind] = before === true || values === true ? true : [...before, ...values];
}

function addFlag(line: CommandLine, token: { name: string; rawName: string; value?: string }): void {
  const { name, rawName, value } = token;
  const flag = FLAGS.get(name);
  if (!flag) {
    const [near] = nearest(name, FLAGS.keys());
    throw usageError(`use ${quote(rawName)}`, "there is no such flag", `The nearest is --${near}.`);
  }
  if (flag.value && !value) {
    throw usageError(`use ${rawName}`, "it needs a value", `Write --${name}=${flag.value}.`);
  }
  if (!flag.value && !flag.list && value !== undefined) {
    throw usageError(`use ${rawName}`, "it takes no value");
  }
  if (name === "allow-app" && value) line.namedApps.push(...splitList(value));
  if (name === "yes" && line.yes !== true) {
    line.yes = value === undefined || [...line.yes || [], ...parseApproval(value)];
  }
  if (name === "allow-all") Object.assign(line.permissions.allow, allGrants());
  else if (/^(allow|deny)-/.test(name)) addRule(line.permissions, name, value);
  else line.flags[name] = value ?? true;
}

function checkAgainstCommand({ command, args, flags }: CommandLine): void {
  if (command === undefined) {
    throw usageError("start", "no script or command is given", 'See "agent --help".');
  }
  const entry = COMMANDS[command];
  const misuse = (found: string): AgentError =>
    usageError(`start "${command}"`, found, `Usage: agent ${entry.usage}`);
  const unsupportedFlag = Object.keys(flags).find((name) =>
    name in COMMAND_FLAGS && !entry.flags.some((supported) => supported === name)
  );
  if (unsupportedFlag) throw misuse(`it has no flag --${unsupportedFlag}`);
  const [minArgs, maxArgs] = entry.argCount;
  if (args.length < minArgs) throw misuse("an argument is missing");
  if (args.length > maxArgs) throw misuse(`${quote(args[maxArgs])} is one argument too many`);
}

/** Returns the flag's value as a positive whole number, or `undefined` if the flag is not given. */
export function countFlag({ flags }: CommandLine, name: string, unit: string): number | undefined {
  const text = flags[name];
  if (typeof text !== "string") return;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw usageError(`use --${name}`, `${quote(text)} is no positive whole number of ${unit}`);
}

function parsePace(text: string): number {
  const ms = /^\d+$/.test(text) ? Number(text) : PACES.get(text);
  if (ms === undefined || ms > MAX_TIMER_MS) {
    throw usageError("use --pace", `${quote(text)} is no pace`, "Write safe, fast, turbo or milliseconds.");
  }
  return ms;
}

/**
 * A first word that is no command names a script, and all words after a script are passed to it unparsed.
 * `defaultCommand` is used when the line names neither.
 */
export function parseCommandLine(argv: string[], defaultCommand?: string): CommandLine {
  const options = Object.fromEntries([...FLAGS].map(([name, { value, short }]) => {
    return [name, { type: value ? "string" as const : "boolean" as const, ...(short && { short }) }];
  }));
  const line: CommandLine = {
    args: [],
    flags: {},
    permissions: { allow: {}, deny: {} },
    namedApps: [],
    yes: false,
  };
  for (const token of parseArgs({ args: argv, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "option") addFlag(line, token);
    if (token.kind !== "positional") continue;
    if (line.command === undefined && Object.hasOwn(COMMANDS, token.value)) {
      line.command = token.value;
      continue;
    }
    line.command ??= "run";
    if (line.command === "run") {
      line.args = argv.slice(token.index);
      break;
    }
    line.args.push(token.value);
  }
  if (line.flags.help || line.flags.version) return line;
  line.command ??= defaultCommand;
  checkAgainstCommand(line);
  if (typeof line.flags.pace === "string") line.pace = parsePace(line.flags.pace);
  line.timeout = countFlag(line, "timeout", "milliseconds");
  return line;
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw usageError(`use --port ${quote(text)}`, "expected a number up to 65535");
}

import { parseArgs } from "node:util";
import { AgentError } from "../../core/errors.ts";
import type { Kind } from "../../core/grants.ts";
import { nearest, quote } from "../../core/text.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import { PACES } from "../../runtime/config/config.ts";
import { everything, type Rules } from "../../runtime/permissions.ts";
import { COMMAND_FLAGS, COMMANDS, type Flag, GENERAL_FLAGS, GRANT_FLAGS, MODEL_FLAGS } from "./table.ts";

export interface CommandLine {
  command?: string;
  args: string[];
  flags: Record<string, string | true>;
  permissions: Required<Rules>;
  /** The apps that a flag names, which a grant of all apps beside it does not stand for. */
  namedApps: string[];
  timeout?: number;
  pace?: number;
}

const FLAGS = new Map<string, Flag>([
  ...Object.entries({ ...GENERAL_FLAGS, ...COMMAND_FLAGS, ...GRANT_FLAGS, ...MODEL_FLAGS }),
  ...Object.entries(GRANT_FLAGS).map(([name, flag]) => [name.replace("allow", "deny"), flag] as const),
]);

function usage(message: string): AgentError {
  return new AgentError(message, "usage");
}

/** Splits at commas; a doubled comma stands for one inside a value. */
function splitList(text: string): string[] {
  return text.replaceAll(",,", "\0").split(",").map((value) => value.replaceAll("\0", ","));
}

function addRule(rules: Required<Rules>, name: string, value: string | undefined): void {
  const [side, kind] = name.split("-") as [keyof Rules, Kind];
  const values = value === undefined ? true : splitList(value);
  if (values !== true && values.includes("")) {
    throw usage(
      `Cannot use --${name}=${value}: a value is empty. Name one, or leave out the "=" to mean all.`,
    );
  }
  const before = rules[side][kind] ?? [];
  rules[side][kind] = before === true || values === true ? true : [...before, ...values];
}

function addFlag(line: CommandLine, token: { name: string; rawName: string; value?: string }): void {
  const { name, rawName, value } = token;
  const flag = FLAGS.get(name);
  if (!flag) {
    const [near] = nearest(name, FLAGS.keys());
    throw usage(`Cannot use ${quote(rawName)}: there is no such flag. The nearest is --${near}.`);
  }
  if (flag.value && !value) {
    throw usage(`Cannot use ${rawName}: it needs a value. Write --${name}=${flag.value}.`);
  }
  if (!flag.value && !flag.list && value !== undefined) {
    throw usage(`Cannot use ${rawName}: it takes no value.`);
  }
  if (name === "allow-app" && value) line.namedApps.push(...splitList(value));
  if (name === "allow-all") Object.assign(line.permissions.allow, everything());
  else if (/^(allow|deny)-/.test(name)) addRule(line.permissions, name, value);
  else line.flags[name] = value ?? true;
}

function checkAgainstCommand({ command, args, flags }: CommandLine): void {
  if (command === undefined) throw usage(`Cannot start: no script or command is given. See "agent --help".`);
  const entry = COMMANDS[command];
  const stray = Object.keys(flags).find((name) =>
    name in COMMAND_FLAGS && !entry.flags.some((x) => x === name)
  );
  const [least, most] = entry.words;
  const found = stray
    ? `it has no flag --${stray}`
    : args.length < least
    ? "an argument is missing"
    : args.length > most && `${quote(args[most])} is one argument too many`;
  if (found) throw usage(`Cannot start "${command}": ${found}. Usage: agent ${entry.usage}`);
}

/** The number that a flag gives, if it is there. */
export function countIn({ flags }: CommandLine, name: string, unit: string): number | undefined {
  const text = flags[name];
  if (typeof text !== "string") return;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw usage(`Cannot use --${name}: ${quote(text)} is no positive whole number of ${unit}.`);
}

/** A first word that is no command is a script, and all that follows a script is left as it is. */
export function parseCommandLine(argv: string[], bare?: string): CommandLine {
  const options = Object.fromEntries([...FLAGS].map(([name, { value, short }]) => {
    return [name, { type: value ? "string" as const : "boolean" as const, ...(short && { short }) }];
  }));
  const line: CommandLine = { args: [], flags: {}, permissions: { allow: {}, deny: {} }, namedApps: [] };
  for (const token of parseArgs({ args: argv, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "option") addFlag(line, token);
    if (token.kind !== "positional") continue;
    if (line.command === undefined && Object.hasOwn(COMMANDS, token.value)) line.command = token.value;
    else if ((line.command ??= "run") !== "run") line.args.push(token.value);
    else {
      line.args = argv.slice(token.index);
      break;
    }
  }
  if (line.flags.help || line.flags.version) return line;
  line.command ??= bare;
  checkAgainstCommand(line);
  const { pace } = line.flags;
  if (typeof pace === "string") {
    line.pace = /^\d+$/.test(pace) ? Number(pace) : PACES.get(pace);
    if (line.pace === undefined || line.pace > MAX_TIMER_MS) {
      throw usage(`Cannot use --pace: ${quote(pace)} is no pace. Write safe, fast, turbo or milliseconds.`);
    }
  }
  line.timeout = countIn(line, "timeout", "milliseconds");
  return line;
}

export function portOf(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw usage(`Cannot use --port ${quote(text)}: expected a number up to 65535.`);
}

import { columns } from "./output.ts";
import { COMMAND_FLAGS, COMMANDS, type Flag, GENERAL_FLAGS, GRANT_FLAGS, MODEL_FLAGS } from "./table.ts";

function flagSyntax(name: string, { short, value, list }: Flag): string {
  const names = short ? `-${short}, --${name}` : `--${name}`;
  if (value) return `${names}=${value}`;
  if (list) return `${names}[=${list}]`;
  return names;
}

function flagRows(flags: [string, Flag][]): string[][] {
  return flags.map(([name, flag]) => [`  ${flagSyntax(name, flag)}`, flag.help]);
}

/** Returns the help for one command, or for all commands if none is named. */
export function helpText(command?: string): string {
  const entries = command ? [COMMANDS[command]] : Object.values(COMMANDS);
  const commandFlags = Object.entries(COMMAND_FLAGS).filter(([name]) =>
    entries.some((entry) => entry.flags.some((flag) => flag === name))
  );
  return [
    "Deskhand automates desktop programs from a script, or from a task in plain words.",
    `Usage:\n${columns(entries.map(({ usage, help }) => [`  agent ${usage}`, help]))}`,
    "Permissions (denied unless granted; a bare flag grants the whole class; each has a --deny-… that wins):\n" +
    columns(flagRows(Object.entries(GRANT_FLAGS))),
    `Flags:\n${columns(flagRows([...commandFlags, ...Object.entries(GENERAL_FLAGS)]))}`,
    `Model (these win over the config):\n${columns(flagRows(Object.entries(MODEL_FLAGS)))}`,
    "Exit codes: 0 done, 1 failed, 2 bad usage or config, 3 denied or not confirmed, 130 stopped.",
  ].join("\n\n");
}

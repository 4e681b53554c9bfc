/** Finds the programs that a command really starts, since a window goes by those: `libreoffice` by `soffice.bin`. */
import { basename, delimiter, dirname, join } from "node:path";
import { isPath } from "../core/paths.ts";
import { commandsInMenu } from "./desktop-entries.ts";
import { readRealStart } from "./disk.ts";

/** Programs that run other programs, and so do not tell which application a window belongs to. */
const RUNNER =
  /^(python|perl|ruby|wish|tclsh|gjs|node|java|mono|dotnet|wine|electron|(ba|da|z)?sh|env|exec|exit|flatpak|snap|gdb|busybox)[\d.]*$/;
/** A wrapper script often has the real program beside it, under its own name with one of these endings. */
const REAL_PROGRAM_ENDINGS = [".bin", "-bin", ".real", "-real"];
const MAX_SCRIPT_BYTES = 64 * 1024;
const MAX_WRAPPERS = 3;

function realFile(path: string): string | undefined {
  try {
    return Deno.statSync(path).isFile ? Deno.realPathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The real path of the file that a command names. */
export function findCommand(command: string, alsoIn: string[] = []): string | undefined {
  if (isPath(command)) return realFile(command);
  const folders = [...alsoIn, ...(Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean)];
  return folders.values().map((folder) => realFile(join(folder, command))).find(Boolean);
}

/** People write an app's name as its maker does, such as "LibreOffice", while its command is in lower case. */
function findAppCommand(name: string): string | undefined {
  return findCommand(name) ?? findCommand(name.toLowerCase());
}

/** The commands to which a shell script hands over: on a line with `exec`, or with all of its arguments. */
function commandsInScript(path: string): string[] {
  const text = readRealStart(path, MAX_SCRIPT_BYTES);
  if (!/^#!.*sh\b/.test(text)) return [];
  const lines = text.split("\n").map((line) => line.trim()).filter((line) =>
    /^exec |^[^#].*"\$@"$/.test(line)
  );
  const commands = lines.flatMap((line) => {
    const words = line.replace(/^exec (-a \S+ )?/, "").replaceAll(/["']/g, "").split(/\s+/);
    // Of a path that starts with a variable, only the name is known.
    const command = words.find((word) => !/^\$[^/]*$|^\w+=/.test(word)) ?? "";
    return /^[\w.+-]+$/.test(basename(command)) ? [command.includes("$") ? basename(command) : command] : [];
  });
  return [...new Set(commands)];
}

/**
 * Returns the names of the files to which the command leads by links and wrapper scripts. A script that may hand
 * over to one of several programs is followed only with `everyBranch`, which suits a denial but not a grant.
 * A name from the desktop's menu is followed only then too.
 */
export function aliasesOfCommand(command: string, { everyBranch }: { everyBranch: boolean }): string[] {
  function follow(path: string | undefined, depth: number): string[] {
    if (path === undefined || RUNNER.test(basename(path))) return [];
    const beside = REAL_PROGRAM_ENDINGS.map((ending) => path + ending).filter(realFile);
    const commands = depth < MAX_WRAPPERS ? commandsInScript(path) : [];
    const next = (everyBranch || commands.length === 1 ? commands : [])
      .flatMap((inner) => follow(findCommand(inner, [dirname(path)]), depth + 1));
    return [...[path, ...beside].map((file) => basename(file)), ...next];
  }
  if (Deno.build.os === "windows") return [];
  const own = findAppCommand(command);
  const files = own === undefined && everyBranch
    ? commandsInMenu(command).map((word) => findCommand(word))
    : [own];
  return [...new Set(files.flatMap((file) => follow(file, 0)))];
}

export function isKnownApp(name: string): boolean {
  return Boolean(findAppCommand(name) ?? commandsInMenu(name)[0]);
}

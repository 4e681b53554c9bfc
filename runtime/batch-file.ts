/**
 * Starts a `.cmd` or `.bat` file, such as `npx`, so that cmd.exe reads none of its arguments as a command.
 */
import { win32 } from "node:path";
import { AgentError } from "../core/errors.ts";
import { entryInfo, isPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";

/** Expands to nothing, and keeps the `%` before it from starting a variable's name. */
const EMPTY_EXPANSION = "%cd:~,%";

/** Returns the arguments of cmd.exe, as one line, that run the batch file with exactly these arguments. */
export function batchLine(file: string, args: string[]): string {
  const words = [file, ...args].map((word) => {
    if (/[\r\n\0]/.test(word)) {
      throw new AgentError({
        goal: `pass ${quote(word)} to ${file}`,
        found: "cmd.exe ends a command at a line end",
        hint: "Use a file.",
      });
    }
    // The program behind the file takes a backslash before a quote as an escape.
    return `"${
      word.replace(/\\+(?="|$)/g, "$&$&").replaceAll('"', '""').replaceAll("%", `%${EMPTY_EXPANSION}`)
    }"`;
  });
  return `/e:on /v:off /d /s /c "${words.join(" ")}"`;
}

/**
 * Returns what to spawn in place of the command, if the command is a batch file. The working folder is not
 * searched.
 */
export function throughCmd(
  command: string,
  { args, cwd, env }: { args: string[]; cwd: string; env: Record<string, string> },
): { command: string; args: string[]; windowsRawArguments: true } | undefined {
  const variable = (name: string): string =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1] ?? "";
  const folders = isPath(command)
    ? [cwd]
    : variable("PATH").split(";").filter((folder) => win32.isAbsolute(folder));
  const extensions = /\.(exe|com|cmd|bat)$/i.test(command) ? [""] : [".com", ".exe", ".bat", ".cmd"];
  const file = folders.flatMap((folder) =>
    extensions.map((extension) => win32.resolve(folder, command + extension))
  )
    .find(entryInfo);
  if (!file || !/\.(cmd|bat)$/i.test(file)) return undefined;
  const cmd = win32.join(Deno.env.get("SystemRoot")!, "System32", "cmd.exe");
  return { command: cmd, args: [batchLine(file, args)], windowsRawArguments: true };
}

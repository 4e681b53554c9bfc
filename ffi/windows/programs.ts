/** Starts Windows programs so that they outlive us and hold none of our handles. */
import { basename, extname, isAbsolute, join, resolve } from "node:path/win32";
import type { Launched, Programs } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { readWide, Struct, wide } from "./memory.ts";
import { exitCode, isRunning } from "./processes.ts";
import { advapi32, kernel32, shell32 } from "./symbols.ts";

/** No program has this name: it stands for the shell's own way to open things. */
const OPENER = "start";
const APP_PATHS = "Software\\Microsoft\\Windows\\CurrentVersion\\App Paths";
/** To open one of these is to run it. Windows ignores dots and spaces at the end of a name. */
const RUNS =
  /\.(exe|com|bat|cmd|scr|pif|cpl|msc|msi|msp|lnk|url|scf|hta|reg|jar|pyw?|vb[es]|jse?|ws[fh]|appref-ms|application)[. ]*$/i;
const POLL_MS = 50;
/** `ShellExecuteW` fails with a number up to this. */
const LAST_SHELL_ERROR = 32;
/** MinGW's headers lack this one. */
const ERROR_ELEVATION_REQUIRED = 740;
const CAUSES: Record<number, string> = {
  [ERROR_ELEVATION_REQUIRED]: "it must run as administrator. Run agent from an administrator's terminal.",
  [WIN.ERROR_BAD_EXE_FORMAT]: "it is no program for this Windows. To show a document, use open.",
  [WIN.ERROR_DIRECTORY]: "its working folder does not exist. Give another.",
  [WIN.ERROR_ACCESS_DENIED]: "Windows denies access to it. Check its permissions.",
};

/** Quotes so that the C runtime's parser gives the argument back. */
function quoted(arg: string): string {
  return /^[^\s"]+$/.test(arg)
    ? arg
    : `"${arg.replace(/(\\*)("|$)/g, (_, slashes, end) => slashes + slashes + (end && '\\"'))}"`;
}

/** Store programs are on the path as links that only `GetFileAttributesW` sees. Its failure has every bit set. */
function isFile(path: string): boolean {
  return !(kernel32().GetFileAttributesW(wide(path)) & WIN.FILE_ATTRIBUTE_DIRECTORY);
}

/** Looks on the path, and then where installers register programs, but never in the current folder. */
function findProgram(command: string, cwd: string, env: Record<string, string>): string | undefined {
  const file = /\.(exe|com)$/i.test(command) ? command : `${command}.exe`;
  if (/[\\/]/.test(command)) return [resolve(cwd, file)].find(isFile);
  const path = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH")?.[1] ?? "";
  const registered = [WIN.HKEY_CURRENT_USER, WIN.HKEY_LOCAL_MACHINE].map((hive) =>
    readWide(
      1024,
      (bytes) =>
        advapi32().RegGetValueW(
          BigInt(hive),
          wide(`${APP_PATHS}\\${file}`),
          null,
          WIN.RRF_RT_REG_SZ,
          null,
          bytes,
          Uint32Array.of(bytes.length),
        ),
    )
  );
  return [...path.split(";").map((folder) => join(folder, file)), ...registered]
    .map((place) => place.replaceAll('"', ""))
    .find((place) =>
      isAbsolute(place) && extname(place).toLowerCase() === extname(file).toLowerCase() && isFile(place)
    );
}

function openInShell(target: string, cwd: string): Launched {
  if (!/^https?:/i.test(target) && RUNS.test(target)) {
    throw new AgentError({
      goal: `open ${quote(target)}`,
      found: "Windows would run it as a program",
      hint: "Use launch or run.",
    });
  }
  const held = [wide(target), wide(cwd)];
  const ended = shell32().ShellExecuteW(0n, null, held[0], null, held[1], WIN.SW_SHOWNORMAL).then(
    (result) => {
      held.length = 0;
      if (result > LAST_SHELL_ERROR) return "";
      return Number(result) === WIN.SE_ERR_NOASSOC
        ? "with no program for this kind of file"
        : `with error ${result}`;
    },
  );
  return { pid: 0, ended };
}

/** The handle stays open, so that the id is not reused and the program's children can be traced to it. */
function ending(process: bigint, program: string): Promise<string> {
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      const code = exitCode(process);
      if (code === undefined) return;
      clearInterval(timer);
      // Explorer hands over to the running shell, and then always ends with 1.
      resolve(code && basename(program).toLowerCase() !== "explorer.exe" ? `with status ${code}` : "");
    }, POLL_MS);
    Deno.unrefTimer(timer);
  });
}

function launch(
  command: string,
  args: string[],
  { cwd, env }: { cwd: string; env: Record<string, string> },
): Launched {
  const refuse = (cause: string): never => {
    throw new AgentError(`Cannot launch ${command}: ${cause}`);
  };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  if ([command, cwd, ...args, ...variables].some((text) => text.includes("\0"))) {
    refuse("it is given a NUL character. Remove that.");
  }
  if (command === OPENER) {
    return args.length === 1 ? openInShell(args[0], cwd) : refuse("it takes one file or address. Use open.");
  }
  const program = findProgram(command, cwd, env) ??
    refuse(
      "there is no such program. Install it or give the full path of its .exe file, with its arguments as a separate list.",
    );
  const { CreateProcessW, GetLastError, CloseHandle } = kernel32();
  const [path, line, folder] = [program, [`"${program}"`, ...args.map(quoted)].join(" "), cwd].map(wide);
  const block = wide(`${variables.join("\0")}\0`);
  const startup = new Struct(LAYOUTS.STARTUPINFOW, { cb: LAYOUTS.STARTUPINFOW.size });
  const started = new Struct(LAYOUTS.PROCESS_INFORMATION);
  const create = (flags: number): number =>
    CreateProcessW(
      path,
      line,
      null,
      null,
      0,
      flags | WIN.CREATE_NEW_CONSOLE | WIN.CREATE_UNICODE_ENVIRONMENT,
      block,
      folder,
      startup.bytes,
      started.bytes,
    );
  // The job that we run in may not let its members leave.
  if (!create(WIN.CREATE_BREAKAWAY_FROM_JOB) && !create(0)) {
    const error = GetLastError();
    refuse(CAUSES[error] ?? `Windows gives error ${error}. Start it by hand to see why.`);
  }
  CloseHandle(started.handle("hThread"));
  return { pid: started.number("dwProcessId"), ended: ending(started.handle("hProcess"), program) };
}

export const programs: Programs = {
  opener: OPENER,
  isRunning,
  launch: (command, args, options) => Promise.try(launch, command, args, options),
};

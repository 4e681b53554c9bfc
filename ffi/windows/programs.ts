/** Starts Windows programs so that they outlive us and hold none of our handles. */
import { basename, extname, isAbsolute, join, resolve } from "node:path/win32";
import type { Launched, Programs } from "../../core/driver.ts";
import { AgentError, type Reason } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { readWide, Struct, wide } from "./memory.ts";
import { exitCode, isRunning, makeAgeTest } from "./processes.ts";
import { activateStoreApp, findStoreApp } from "./store-apps.ts";
import { advapi32, kernel32, shell32 } from "./symbols.ts";

/** No program has this name. As a command, it stands for `ShellExecuteW`. */
const OPENER = "start";
const APP_PATHS = "Software\\Microsoft\\Windows\\CurrentVersion\\App Paths";
/**
 * Opening a file with one of these extensions runs it. Windows ignores dots and spaces at the end of a name.
 */
const EXECUTABLE_EXTENSION =
  /\.(exe|com|bat|cmd|scr|pif|cpl|msc|msi|msp|lnk|url|scf|hta|reg|jar|pyw?|vb[es]|jse?|ws[fh]|appref-ms|application)[. ]*$/i;
const POLL_MS = 50;
/** `ShellExecuteW` fails with a number up to this. */
const LAST_SHELL_ERROR = 32;
/** MinGW's headers lack this constant, so it cannot be in `WIN`, which is tested against them. */
const ERROR_ELEVATION_REQUIRED = 740;
const LAUNCH_FAILURES: Record<number, Reason> = {
  [ERROR_ELEVATION_REQUIRED]: {
    found: "it must run as administrator",
    hint: "Run agent from an administrator's terminal.",
  },
  [WIN.ERROR_BAD_EXE_FORMAT]: {
    found: "it is no program for this Windows",
    hint: "To show a document, use open.",
  },
  [WIN.ERROR_DIRECTORY]: { found: "its working folder does not exist", hint: "Give another." },
  [WIN.ERROR_ACCESS_DENIED]: { found: "Windows denies access to it", hint: "Check its permissions." },
};

/** Quotes so that the C runtime's parser gives the argument back. */
function quoteArgument(arg: string): string {
  return /^[^\s"]+$/.test(arg)
    ? arg
    : `"${arg.replace(/(\\*)("|$)/g, (_, slashes, end) => slashes + slashes + (end && '\\"'))}"`;
}

/**
 * Store programs are on the path as links that only `GetFileAttributesW` can read. On failure that function
 * sets every bit, including the directory bit.
 */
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
    .map((candidate) => candidate.replaceAll('"', ""))
    .find((candidate) =>
      isAbsolute(candidate) && extname(candidate).toLowerCase() === extname(file).toLowerCase() &&
      isFile(candidate)
    );
}

function openInShell(target: string, cwd: string): Launched {
  if (!/^https?:/i.test(target) && EXECUTABLE_EXTENSION.test(target)) {
    throw new AgentError({
      goal: `open ${quote(target)}`,
      found: "Windows would run it as a program",
      hint: "Use launch or run.",
    });
  }
  // The buffers are referenced until the call returns on its thread, so that they are not collected.
  const buffers = [wide(target), wide(cwd)];
  const ended = shell32().ShellExecuteW(0n, null, buffers[0], null, buffers[1], WIN.SW_SHOWNORMAL).then(
    (result) => {
      buffers.length = 0;
      if (result > LAST_SHELL_ERROR) return "";
      return Number(result) === WIN.SE_ERR_NOASSOC
        ? "with no program for this kind of file"
        : `with error ${result}`;
    },
  );
  return { pid: 0, ended };
}

/**
 * Resolves with how the process ended. The handle stays open, so that the id is not reused and the program's
 * children can be traced to it.
 */
function waitForExit(process: bigint, program: string): Promise<string> {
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

/** Starts a packaged app, which gets neither our working folder nor our variables. */
async function launchStoreApp(id: string, args: string[]): Promise<Launched> {
  const isOlder = makeAgeTest();
  const pid = await activateStoreApp(id, args.map(quoteArgument).join(" "));
  const process = kernel32().OpenProcess(WIN.PROCESS_QUERY_LIMITED_INFORMATION, 0, pid);
  return { pid, ended: waitForExit(process, id), wasRunning: isOlder(process) };
}

function launch(
  command: string,
  args: string[],
  { cwd, env }: { cwd: string; env: Record<string, string> },
): Launched | Promise<Launched> {
  const goal = `launch ${command}`;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  if ([command, cwd, ...args, ...variables].some((text) => text.includes("\0"))) {
    throw new AgentError({ goal, found: "it is given a NUL character", hint: "Remove that." });
  }
  if (command === OPENER) {
    if (args.length !== 1) {
      throw new AgentError({ goal, found: "it takes one file or address", hint: "Use open." });
    }
    return openInShell(args[0], cwd);
  }
  const program = findProgram(command, cwd, env);
  if (program === undefined) {
    const storeApp = findStoreApp(command);
    if (storeApp) return launchStoreApp(storeApp, args);
    throw new AgentError({
      goal,
      found: "there is no such program",
      hint: /^ms-settings:/i.test(command)
        ? "Use open for a page of Settings."
        : "Give its name in the Start menu if it is a Store app, or else the full path of its .exe file, with its arguments as a separate list.",
      cause: new Deno.errors.NotFound(command),
    });
  }
  const { CreateProcessW, GetLastError, CloseHandle } = kernel32();
  const commandLine = [`"${program}"`, ...args.map(quoteArgument)].join(" ");
  const [path, line, folder] = [program, commandLine, cwd].map(wide);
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
    const reason = LAUNCH_FAILURES[error] ??
      { found: `Windows gives error ${error}`, hint: "Start it by hand to see why." };
    throw new AgentError({ goal, ...reason });
  }
  CloseHandle(started.handle("hThread"));
  return { pid: started.number("dwProcessId"), ended: waitForExit(started.handle("hProcess"), program) };
}

export const programs: Programs = {
  opener: OPENER,
  isRunning,
  launch: async (command, args, options) => await launch(command, args, options),
};

/** What `/proc` tells about a program, and how to start one so that it shows its elements. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Launched, WindowInfo } from "../../core/driver.ts";
import { spawnDetached } from "../spawn.ts";

const INTERPRETER = /^(python|perl|ruby|wish|tclsh|gjs(-console)?|node|(ba|da)?sh)[\d.]*$/;
const CHROMIUM = /^(chromium|google-chrome|chrome|microsoft-edge|brave|vivaldi|opera|electron|code|codium)\b/;
const CHROMIUM_FLAG = "--force-renderer-accessibility";

/** Empty for a process that has ended or belongs to another user. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

export function procFile(pid: number, file: string): string {
  return orEmpty(() => Deno.readTextFileSync(`/proc/${pid}/${file}`));
}

function executable(pid: number): string {
  return orEmpty(() => Deno.readLinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, "");
}

/** The names of its executable, with the script's first if that is an interpreter. */
export function programNames(pid: number): string[] {
  const name = basename(executable(pid));
  const [, ...args] = procFile(pid, "cmdline").split("\0");
  const script = INTERPRETER.test(name) ? basename(args.find((arg) => !arg.startsWith("-")) ?? "") : "";
  return [script, name || procFile(pid, "comm").trim()].filter(Boolean);
}

/** A process is `busy` while it computes or waits for the disk. */
export function processStatus(
  pid: number,
): { running: boolean; stopped: boolean; busy: boolean; session: number } {
  const stat = procFile(pid, "stat");
  const [state, , , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    running: stat !== "" && state !== "Z",
    stopped: state === "T" || state === "t",
    busy: state === "R" || state === "D",
    session: Number(session),
  };
}

export type Program = Pick<WindowInfo, "pid" | "names" | "launchers">;

/** The program behind a window. `aliases` are what the window itself calls it. */
export function programOf(pid: number, ...aliases: (string | undefined)[]): Program {
  const names = [...new Set([...programNames(pid), ...aliases.flatMap((alias) => alias || [])])];
  return { pid, names: names.length ? names : ["unknown"], launchers: [processStatus(pid).session] };
}

/** How often its main thread has had a turn on a processor; `undefined` unless it sleeps now. */
export function turnsOf(pid: number): number | undefined {
  const status = procFile(pid, "status");
  if (!/^State:\s+S/m.test(status)) return undefined;
  return [...status.matchAll(/ctxt_switches:\s+(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** The processes that we descend from. Under tmux or screen the terminal is not among them. */
export function ancestors(): number[] {
  const chain = [];
  for (let pid = Deno.ppid; pid > 1; pid = Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1])) {
    chain.push(pid);
  }
  return chain;
}

function isChromium(path: string): boolean {
  return CHROMIUM.test(basename(path)) || existsSync(join(dirname(path), "chrome_100_percent.pak"));
}

/** Why a program shows no elements, judged by its toolkit. With `starting`, it may just not be ready. */
export function explainMissingTree(pid: number): { noTree: string; starting: boolean } {
  const relaunch = "or start it with agent.launch, which does so";
  if (isChromium(executable(pid))) {
    return {
      noTree:
        `Chromium and Electron show their elements only if started with ACCESSIBILITY_ENABLED=1 and ${CHROMIUM_FLAG}. ` +
        `Quit all its windows and restart it with both, ${relaunch}.`,
      starting: procFile(pid, "cmdline").includes(CHROMIUM_FLAG),
    };
  }
  const libraries = procFile(pid, "maps");
  if (/libQt\dGui/.test(libraries)) {
    return {
      noTree: `Restart this Qt program with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1, ${relaunch}.`,
      starting: true,
    };
  }
  if (/libgtk-[34]/.test(libraries)) {
    return {
      noTree: `Restart this GTK program without NO_AT_BRIDGE and GTK_A11Y=none, ${relaunch}.`,
      starting: true,
    };
  }
  return {
    noTree: "Its toolkit has no accessibility support.",
    starting: false,
  };
}

function realPathOnPath(command: string, env: Record<string, string>): string {
  const places = command.includes("/")
    ? [command]
    : (env.PATH ?? "").split(":").map((dir) => join(dir, command));
  return orEmpty(() => Deno.realPathSync(places.find((place) => existsSync(place)) ?? "")) || command;
}

/** The program leads a session of its own, by which its windows are known, and outlives us. */
export function launch(
  command: string,
  args: string[],
  options: { cwd: string; env: Record<string, string> },
): Launched {
  const { NO_AT_BRIDGE: _gtk3, GTK_A11Y: _gtk4, ...inherited } = options.env;
  const env = {
    SAL_USE_VCLPLUGIN: "gtk3",
    ...inherited,
    ACCESSIBILITY_ENABLED: "1",
    GNOME_ACCESSIBILITY: "1",
    QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
  };
  const chromium = CHROMIUM.test(basename(command)) || isChromium(realPathOnPath(command, env));
  return spawnDetached(
    command,
    { args: chromium ? [CHROMIUM_FLAG, ...args] : args, cwd: options.cwd, env },
    "Install it or give its full path, with its arguments as a separate list.",
  );
}

/** Starts programs with accessibility switched on, and explains why a running program has it off. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Launched } from "../../core/driver.ts";
import { spawnDetached } from "../spawn.ts";
import { executableOf, procFile, readOrEmpty } from "./processes.ts";

const CHROMIUM = /^(chromium|google-chrome|chrome|microsoft-edge|brave|vivaldi|opera|electron|code|codium)\b/;
const CHROMIUM_FLAG = "--force-renderer-accessibility";

function isChromium(path: string): boolean {
  return CHROMIUM.test(basename(path)) || existsSync(join(dirname(path), "chrome_100_percent.pak"));
}

/**
 * Explains, from its toolkit, why a program shows no elements. `starting` means that the program may only not
 * be ready yet.
 */
export function explainMissingTree(pid: number): { noTree: string; starting: boolean } {
  const relaunch = "or start it with agent.launch, which does so";
  if (isChromium(executableOf(pid))) {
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
  const candidates = command.includes("/")
    ? [command]
    : (env.PATH ?? "").split(":").map((dir) => join(dir, command));
  const path = candidates.find((candidate) => existsSync(candidate)) ?? "";
  return readOrEmpty(() => Deno.realPathSync(path)) || command;
}

/** Starts a program that outlives this process. It leads a session of its own, which identifies its windows. */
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

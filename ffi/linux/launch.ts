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

const JAVA_WRAPPER_JAR = "/usr/share/java/java-atk-wrapper.jar";
const JAVA_WRAPPER_CLASS = "org.GNOME.Accessibility.AtkWrapper";
const JAVA_WRAPPER_PACKAGE = "libatk-wrapper-java-jni";
const GTK2_MODULES = ["gail", "atk-bridge"];
const GTK2_PACKAGES = "libgail-common and libatk-adaptor";
/** Where distributions keep libraries: Debian by architecture, and others in one folder. */
const LIBRARY_FOLDERS = [`/usr/lib/${Deno.build.arch}-linux-gnu`, "/usr/lib64", "/usr/lib"];

function findLibrary(path: string): string | undefined {
  return LIBRARY_FOLDERS.map((folder) => join(folder, path)).find((candidate) => existsSync(candidate));
}

function hasGtk2Modules(): boolean {
  return GTK2_MODULES.every((name) => findLibrary(`gtk-2.0/modules/lib${name}.so`));
}

/**
 * Returns the options that load Swing's ATK wrapper into any Java, also one that a program brings along, or
 * `undefined` if the wrapper is not installed. Java would refuse to open a window if it could not load it.
 */
function javaOptions(): string | undefined {
  const library = findLibrary("jni/libatk-wrapper.so");
  if (!library || !existsSync(JAVA_WRAPPER_JAR)) return undefined;
  return `-Xbootclasspath/a:${JAVA_WRAPPER_JAR} -Dsun.boot.library.path=${dirname(library)} ` +
    `-Djavax.accessibility.assistive_technologies=${JAVA_WRAPPER_CLASS}`;
}

/** The variables that give GTK 2 and Swing a tree. What the user has set in them is kept, and has the last word. */
function moduleVariables(
  { GTK_MODULES = "", JAVA_TOOL_OPTIONS = "" }: Record<string, string>,
): Record<string, string> {
  const variables: Record<string, string> = {};
  if (hasGtk2Modules()) {
    variables.GTK_MODULES = [...new Set([...GTK2_MODULES, ...GTK_MODULES.split(":")])].filter(Boolean).join(
      ":",
    );
  }
  const options = javaOptions();
  if (options && !JAVA_TOOL_OPTIONS.includes(JAVA_WRAPPER_CLASS)) {
    variables.JAVA_TOOL_OPTIONS = `${options} ${JAVA_TOOL_OPTIONS}`.trim();
  }
  return variables;
}

/**
 * Explains, from its toolkit, why a program shows no elements. `starting` means that the program may only not
 * be ready yet.
 */
export function explainMissingTree(pid: number): { noTree: string; starting: boolean } {
  const relaunch = "or let Deskhand launch it, which does so";
  if (isChromium(executableOf(pid))) {
    return {
      noTree:
        `Chromium and Electron show their elements only if started with ACCESSIBILITY_ENABLED=1 and ${CHROMIUM_FLAG}. ` +
        `Quit all its windows and restart it with both, ${relaunch}.`,
      starting: procFile(pid, "cmdline").includes(CHROMIUM_FLAG),
    };
  }
  const libraries = procFile(pid, "maps");
  if (libraries.includes("/libvclplug_gen")) {
    return {
      noTree:
        `Install libreoffice-gtk3 (Debian, Ubuntu), and restart LibreOffice with SAL_USE_VCLPLUGIN=gtk3, ${relaunch}.`,
      starting: false,
    };
  }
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
  if (/libgtk-x11-2/.test(libraries)) {
    const install = hasGtk2Modules() ? "Restart" : `Install ${GTK2_PACKAGES} (Debian, Ubuntu), and restart`;
    return {
      noTree: `${install} this GTK 2 program with GTK_MODULES=${GTK2_MODULES.join(":")}, ${relaunch}.`,
      starting: libraries.includes("libgail"),
    };
  }
  if (libraries.includes("libawt_xawt")) {
    const install = javaOptions()
      ? "Restart"
      : `Install ${JAVA_WRAPPER_PACKAGE} (Debian, Ubuntu), and restart`;
    return {
      noTree:
        `${install} this Java program with -Djavax.accessibility.assistive_technologies=${JAVA_WRAPPER_CLASS}, ${relaunch}.`,
      starting: libraries.includes("libatk-wrapper"),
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
    ...moduleVariables(inherited),
  };
  const chromium = CHROMIUM.test(basename(command)) || isChromium(realPathOnPath(command, env));
  return spawnDetached(
    command,
    { args: chromium ? [CHROMIUM_FLAG, ...args] : args, cwd: options.cwd, env },
    "Install it or give its full path, with its arguments as a separate list.",
  );
}

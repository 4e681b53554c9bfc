/** The programs and files that a wide grant does not reach. */
import { basename, resolve } from "node:path";
import { mayBeInside, realPath } from "../core/paths.ts";
import type { Risk } from "../core/risk.ts";

/** Each kind of guarded program, in the words of a message, with the patterns of its names. */
const GUARDED_APPS: [string, RegExp[]][] = [
  ["a password prompt", [
    /^pinentry|askpass|polkit|policykit|kwallet|keyring|^gcr-(prompter|viewer)|^org\.gnome\.seahorse/,
    /^(seahorse|gksu(do)?|kdesu(do)?|lxqt-sudo|ksecretd)$/,
    /^(consent|credentialuibroker|credwiz)$/,
    /^(com\.apple\.)?(securityagent|keychain ?access|coreautha|localauthentication\.uiagent)$/,
  ]],
  ["a lock screen", [
    /screensaver|screenlock|[-_]greet(er)?$|^(i3|sway|hypr|gtk|way|xsecure|xtr|x|s)lock$|^light-locker$/,
    /^(gnome-shell|org\.gnome\.shell|lockapp|logonui|(com\.apple\.)?loginwindow)$/,
  ]],
  ["a task manager", [
    /system[- ]?monitor|task[- ]?manager|ksysguard|mission-?center|^(lxtask|qps|gnome-usage)$/,
    /^(taskmgr|resmon|procexp(64)?|processhacker|systeminformer|(com\.apple\.)?activity ?monitor)$/,
  ]],
];

/** What kind of guarded program has this name, if any. */
export function guardedKind(name: string): string | undefined {
  const plain = basename(name).toLowerCase().replace(/\.(exe|app|desktop)$/, "");
  return GUARDED_APPS.find(([, patterns]) => patterns.some((pattern) => pattern.test(plain)))?.[0];
}

/** Whether a real path shows a process's variables, or with `below`, holds a file that does. */
export function showsEnvironment(path: string, below: boolean): boolean {
  if (Deno.build.os !== "linux" || path !== "/" && !path.startsWith("/proc")) return false;
  return /^\/proc\/\d+(\/task\/\d+)?\/(environ|mem)$/.test(path) ||
    below && /^\/(proc(\/\d+(\/task(\/\d+)?)?)?)?$/.test(path);
}

/** Files and folders that must stay as they are, with the links that lead to them. */
export class ProtectedPaths {
  readonly #paths: string[] = [];

  constructor(paths: string[], cwd: string) {
    for (const path of paths) {
      try {
        this.#paths.push(realPath(path, cwd, (link) => this.#paths.push(link)));
      } catch {
        // A path that cannot be resolved, such as another user's home, is protected as it is spelled.
        this.#paths.push(resolve(cwd, path));
      }
    }
  }

  /** The protected path that a change to `path` would touch; with `below`, also one inside it. */
  touchedBy(path: string, below: boolean): string | undefined {
    return this.#paths.find((guarded) => mayBeInside(path, guarded) || below && mayBeInside(guarded, path));
  }
}

/** Why a model's command needs a yes. */
export const MODEL_COMMAND_RISK: Risk = { classes: ["command"], reason: "a model chose this command" };
const MODEL_GIT_RISK: Risk = {
  classes: ["command"],
  reason: "a model chose to change git's own files, which can make git run a program",
};
/** Why a model's call of a plugin needs a yes, if the plugin does not say whether the tool destroys anything. */
export const MODEL_PLUGIN_RISK: Risk = {
  classes: ["plugin"],
  reason: "a model chose a change that the plugin does not mark as harmless",
};
/**
 * The risks that a saved script does not have when it makes the same call. The journal stores these texts.
 */
export const MODEL_ONLY_RISKS: readonly string[] = [MODEL_COMMAND_RISK, MODEL_GIT_RISK, MODEL_PLUGIN_RISK]
  .map(({ reason }) => reason);

/** Returns a risk if a path lies in `.git`, since git runs the programs that its hooks and settings name. */
export function riskToGit(paths: string[] = []): Risk | undefined {
  const inside = paths.some((path) => /[\\/]\.git([\\/]|$)/i.test(path));
  return inside ? MODEL_GIT_RISK : undefined;
}

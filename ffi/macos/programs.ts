/** Starts apps through Launch Services, and plain commands directly. Both outlive us. */
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Launched, Programs } from "../../core/driver.ts";
import { spawnDetached } from "../spawn.ts";
import { isRunning } from "./processes.ts";

type Options = Parameters<Programs["launch"]>[2];

const BUNDLE_ID = /^[a-z]+(\.[\w-]+){2,}$/i;

/** The file system ignores case, but Mail is an app and mail is a command, so the exact name is looked up. */
function isCommand(command: string, { env }: Options): boolean {
  if (/\.app\/?$/i.test(command)) return false;
  return command.includes("/") ||
    (env.PATH ?? "").split(":").some((folder) =>
      folder && existsSync(join(folder, command)) && readdirSync(folder).includes(command)
    );
}

/** Returns the address or the absolute path that the argument names, or `undefined` if it is no document. */
function asDocument(arg: string, cwd: string): string | undefined {
  if (/^https?:\/\//i.test(arg)) return arg;
  const path = resolve(cwd, arg);
  return arg && existsSync(path) ? path : undefined;
}

/** A running app takes documents, but would ignore other arguments, so those go to a new copy. */
function openArguments(app: string, args: string[], { cwd }: Options): string[] {
  const which = [BUNDLE_ID.test(app) && !/\.app$/i.test(app) ? "-b" : "-a", app];
  const documents = args.map((arg) => asDocument(arg, cwd));
  if (documents.every((document) => document !== undefined)) return [...which, ...documents];
  return ["-n", ...which, "--args", ...args];
}

/**
 * A missing command throws, with a `Deno.errors.NotFound` as its cause. A missing app is reported only by
 * `ended`, because `open` looks it up after it has started.
 */
function launch(command: string, args: string[], options: Options): Launched {
  const hint = "Give an app's name, its bundle id or a full path.";
  if (isCommand(command, options)) return spawnDetached(command, { ...options, args }, hint);
  const { pid, ended } = spawnDetached("/usr/bin/open", {
    ...options,
    args: openArguments(command, args, options),
  }, hint);
  return {
    pid,
    ended: ended.then((how) => how ? `${how} (macOS knows no such app, or refused to open it)` : ""),
  };
}

export const programs: Programs = {
  opener: "open",
  isRunning,
  launch: (command, args, options) => Promise.try(launch, command, args, options),
};

/** Starts apps through Launch Services, and plain commands directly. Both outlive us. */
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Launched, Programs } from "../../core/driver.ts";
import { spawnDetached } from "../spawn.ts";
import { isRunning } from "./processes.ts";

type Options = Parameters<Programs["launch"]>[2];

const BUNDLE_ID = /^[a-z]+(\.[\w-]+){2,}$/i;

/** The disk ignores case, but Mail is an app and mail is a command. */
function isCommand(command: string, { env }: Options): boolean {
  if (/\.app\/?$/i.test(command)) return false;
  return command.includes("/") ||
    (env.PATH ?? "").split(":").some((folder) =>
      folder && existsSync(join(folder, command)) && readdirSync(folder).includes(command)
    );
}

/** A running app takes documents, but would ignore other arguments, so those go to a new copy. */
function openArguments(app: string, args: string[], { cwd }: Options): string[] {
  const which = [BUNDLE_ID.test(app) && !/\.app$/i.test(app) ? "-b" : "-a", app];
  const documents = args.map((arg) =>
    /^https?:\/\//i.test(arg) ? arg : arg && existsSync(resolve(cwd, arg)) && resolve(cwd, arg)
  );
  return documents.every((one): one is string => !!one)
    ? [...which, ...documents]
    : ["-n", ...which, "--args", ...args];
}

function launch(command: string, args: string[], options: Options): Launched {
  const mend = "Give an app's name, its bundle id or a full path.";
  if (isCommand(command, options)) return spawnDetached(command, { ...options, args }, mend);
  const { pid, ended } = spawnDetached("/usr/bin/open", {
    ...options,
    args: openArguments(command, args, options),
  }, mend);
  return {
    pid,
    ended: ended.then((how) => how && `${how} (macOS knows no such app, or refused to open it)`),
  };
}

export const programs: Programs = {
  opener: "open",
  isRunning,
  launch: (command, args, options) => Promise.try(launch, command, args, options),
};

/** Starts apps through Launch Services, and plain commands directly. Both outlive us. */
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { AgentError, messageOf } from "../../base/errors.ts";
import type { Launched, Programs } from "../../desktop/driver.ts";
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
  const plain = isCommand(command, options);
  try {
    const child = new Deno.Command(plain ? command : "/usr/bin/open", {
      ...options,
      args: plain ? args : openArguments(command, args, options),
      clearEnv: true,
      detached: true,
      stdin: "null",
      stdout: "null",
      stderr: "null",
    }).spawn();
    const hint = plain ? "" : " (macOS knows no such app, or refused to open it)";
    const ended = child.status.then(({ code, signal }) =>
      signal ? `by ${signal}` : code ? `with status ${code}${hint}` : ""
    );
    child.unref();
    return { pid: child.pid, ended };
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? "there is no such program. Give an app's name, its bundle id or a full path."
      : messageOf(error);
    throw new AgentError(`Cannot launch ${command}: ${cause}`);
  }
}

export const programs: Programs = {
  opener: "open",
  isRunning,
  launch: (command, args, options) => Promise.try(launch, command, args, options),
};

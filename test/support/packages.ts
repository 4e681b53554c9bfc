/** Installs the npm and Python packages outside the checkout, with no network, from what scripts/setup has fetched. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runAgent } from "./cli.ts";
import { tempFolder } from "./folder.ts";
import { examples, ROOT } from "./manual.ts";
import { processesWithVariable, waitUntil } from "./processes.ts";
import { NEEDS_CLIENT_TOOLS, skipIf } from "./skip.ts";

export const CLIENT_TOOLS = Deno.env.get("DESKHAND_CLIENT_TOOLS") ?? "";

export const OFFLINE_ENV = {
  // Every process that a test starts inherits this variable, by which those that are left are found.
  DESKHAND_TEST_RUN: crypto.randomUUID(),
  npm_config_offline: "true",
  npm_config_cache: join(CLIENT_TOOLS, "npm-cache"),
  npm_config_update_notifier: "false",
  PIP_NO_INDEX: "1",
  PIP_FIND_LINKS: join(CLIENT_TOOLS, "wheels"),
  PYTHONDONTWRITEBYTECODE: "1",
  // Users need no Deno of their own.
  PATH: Deno.env.get("PATH").split(":").filter((folder) => !folder.includes("/deskhand/deno-")).join(":"),
};

export function packageTest(name, fn) {
  Deno.test({ ...skipIf(NEEDS_CLIENT_TOOLS, name), fn, sanitizeOps: false, sanitizeResources: false });
}

/** Runs shell commands, checks their exit status, and returns all that they printed. */
export async function shell(script, { cwd, env, status = 0 }) {
  const options = { command: ["sh", "-ec"], cwd, env: { ...OFFLINE_ENV, ...env } };
  const { code, stdout } = await runAgent([`exec 2>&1\n${script}`], options);
  assert.equal(code, status, `${script}\n${stdout}`);
  return stdout;
}

/** A git repository with the checkout's files as they are now, whether they are committed or not. */
export function freshClone() {
  const clone = tempFolder();
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  for (const file of git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), clone.at(file));
  }
  git(clone.path, "init", "--quiet");
  git(clone.path, "add", ".");
  git(
    clone.path,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "-m",
    "All",
  );
  return clone;
}

/** The shell block of docs/install.md that holds `text`, for the repository in `clone`. */
export function installCommand(text, clone) {
  const block = examples("docs/install.md", "sh").find((code) => code.includes(text));
  return block.replaceAll("/path/to/deskhand", clone.path);
}

/** The command lines of the processes that this file's tests have started and that still run. */
export function processesLeft() {
  return processesWithVariable(`DESKHAND_TEST_RUN=${OFFLINE_ENV.DESKHAND_TEST_RUN}`);
}

export async function assertNoProcessLeft() {
  await waitUntil("see every process end", () => processesLeft().length === 0).catch(() => {});
  assert.deepEqual(processesLeft(), []);
}

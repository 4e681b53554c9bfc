// deno-lint-ignore-file no-console
/**
 * Runs the checks and the tests, and prints their summary. It installs nothing: scripts/test does that first.
 * Besides the arguments of scripts/test it takes two flags:
 *
 *     --unit             only the unit tests
 *     --list-packages    print the system packages that the tests need, and run nothing
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, globSync, openSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { isUnitTest, packagesFor } from "../test/needs.ts";
import { checkResult, type Result, summary, testResult } from "./test-summary.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** The files in these folders start first, so that no core is left waiting for a slow file at the end. */
const SLOW_FOLDERS = ["test/clients/", "test/gui/", "test/windows/"];

interface Job {
  name: string;
  command: string[];
  toResult(name: string, success: boolean, output: string): Result;
}

function fromRoot(path: string): string {
  return relative(ROOT, Deno.realPathSync(path)).replaceAll(sep, "/");
}

function testFilesIn(folder: string): string[] {
  return globSync("**/*.test.ts", { cwd: folder }).map((name) => fromRoot(join(folder, name))).sort();
}

/** A relative path is looked for in the working folder, and then in the root of the checkout. */
function testFilesAt(argument: string): string[] {
  const path = [resolve(argument), resolve(ROOT, argument)].find((path) => existsSync(path));
  if (!path) throw new Error(`Cannot run ${argument}: there is no such file.`);
  const files = Deno.statSync(path).isDirectory ? testFilesIn(path) : [fromRoot(path)];
  if (files.length === 0) throw new Error(`Cannot run ${argument}: the folder holds no *.test.ts file.`);
  return files;
}

function readArguments() {
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: {
      "also": { type: "string", multiple: true, default: [] },
      "list-packages": { type: "boolean" },
      "unit": { type: "boolean" },
    },
  });
  const binary = Deno.env.get("AGENT_BIN");
  if (binary && !existsSync(binary)) throw new Error(`Cannot use AGENT_BIN: there is no file ${binary}.`);
  // The tests run in the root of the checkout, which may not be the working folder.
  if (binary) Deno.env.set("AGENT_BIN", resolve(binary));

  const named = positionals.length > 0 ? positionals.flatMap(testFilesAt) : testFilesIn(join(ROOT, "test"));
  const files = [...new Set(named)].filter((file) => !values.unit || isUnitTest(file));
  if (files.length === 0) throw new Error("Cannot run unit tests: none of these files is one.");
  return { ...values, files, everything: positionals.length === 0 && !values.unit };
}

function checkJob(name: string, command: string[]): Job {
  return { name, command, toResult: checkResult };
}

function codeChecks(): Job[] {
  // Tests carry no type annotations, and examples get `agent` from the sandbox.
  const unchecked = ["test/**", "examples/**", "dist/**", "**/node_modules/**"];
  const sources = globSync("**/*.ts", { cwd: ROOT, exclude: unchecked });
  return [
    checkJob("deno fmt", [Deno.execPath(), "fmt", "--check", "--quiet"]),
    checkJob("deno lint", [Deno.execPath(), "lint", "--quiet"]),
    checkJob("deno check", [Deno.execPath(), "check", "--quiet", ...sources]),
  ];
}

/** Desktop tests set variables of their process, so each file gets a process of its own. */
function testJobs(files: string[]): Job[] {
  const isSlow = (file: string) => SLOW_FOLDERS.some((folder) => file.startsWith(folder));
  return [...files.filter(isSlow), ...files.filter((file) => !isSlow(file))].map((file) => ({
    name: file,
    command: [Deno.execPath(), "test", "--allow-all", "--no-check", file],
    toResult: testResult,
  }));
}

/** Output goes to a file, because a program that a test leaves running would hold a pipe open. */
async function runJob({ name, command: [program, ...args], toResult }: Job, log: string): Promise<Result> {
  const file = openSync(log, "w");
  const env = { ...Deno.env.toObject(), NO_COLOR: "1" };
  let success = false;
  try {
    const [code] = await once(
      spawn(program, args, { cwd: ROOT, env, stdio: ["ignore", file, file] }),
      "exit",
    );
    success = code === 0;
  } catch (error) {
    console.error(`Cannot start ${name}: ${(error as Error).message}`);
  } finally {
    closeSync(file);
  }
  const output = Deno.readTextFileSync(log);
  if (output) console.log(output.trimEnd() + "\n");
  return toResult(name, success, output);
}

/** Runs one job on each core at a time. */
async function runJobs(jobs: Job[]): Promise<Result[]> {
  const logs = Deno.makeTempDirSync({ prefix: "deskhand-test-logs-" });
  addEventListener("unload", () => Deno.removeSync(logs, { recursive: true }));
  Deno.addSignalListener("SIGINT", () => Deno.exit(130));
  const results: Result[] = [];
  const queue = jobs.entries();
  async function work(): Promise<void> {
    for (const [index, job] of queue) results[index] = await runJob(job, join(logs, `${index}.log`));
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return results;
}

let options;
try {
  options = readArguments();
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(2);
}

if (options["list-packages"]) {
  console.log(packagesFor(options.files).join(" "));
} else {
  const results = await runJobs([
    ...options.everything ? codeChecks() : [],
    ...options.also.map((program) => checkJob(program, [resolve(program)])),
    ...testJobs(options.files),
  ]);
  console.log(summary(results));
  Deno.exitCode = results.some(({ failed }) => failed > 0) ? 1 : 0;
}

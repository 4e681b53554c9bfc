// Runs random actions against a form in each toolkit, and judges them by the form's own model.
// docs/contributing/soak.md describes the flags.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { note, print } from "../../frontends/cli/output.ts";
import { DISTURBANCES, LINUX_TOOLKITS, TOOLKIT_NAMES, TOOLKITS } from "./form.ts";
import { describeResult, formatCounts, type Result } from "./results.ts";
import type { Job } from "./runner.ts";
import { PAGE, withTable } from "./table.ts";
import { runInWorker } from "./worker.ts";

const USAGE = `Usage: deno task matrix [--toolkits A,B] [--seed N] [--actions N] [--load SHARE] [--workers N]
         [--without DISTURBANCE,…] [--sweep] [--write] [--rounds N[-M]] [--json FILE] [--evidence FOLDER]
       deno task matrix [--write] FILE…    adds up the results of earlier runs`;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${text} is not a whole number above 0.`);
  return Number(text);
}

function range(text: string): Job["rounds"] {
  const [first, last = first] = text.split("-").map(wholeNumber);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function namesIn<Name extends string>(list: string, known: Name[]): Name[] {
  const names = list.split(",").filter(Boolean) as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`${unknown} is not one of ${known.join(", ")}.`);
  return names;
}

function readArguments() {
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: {
      toolkits: { type: "string", default: LINUX_TOOLKITS.join() },
      seed: { type: "string", default: "1" },
      actions: { type: "string", default: "500" },
      load: { type: "string", default: "0" },
      workers: { type: "string", default: "1" },
      without: { type: "string", default: "" },
      rounds: { type: "string" },
      sweep: { type: "boolean" },
      write: { type: "boolean" },
      json: { type: "string" },
      evidence: { type: "string" },
    },
  });
  const load = Number(values.load);
  if (!(load >= 0 && load <= 1)) throw new Error(`${values.load} is not a share from 0 to 1.`);
  if (values.write && values.rounds) throw new Error("--write needs all rounds.");
  const toolkits = namesIn(values.toolkits, TOOLKIT_NAMES);
  const without = namesIn(values.without, DISTURBANCES);
  const actionsPerShare = wholeNumber(values.actions) /
    toolkits.reduce((sum, name) => sum + TOOLKITS[name].share, 0);
  const jobs = toolkits.map((toolkit): Job => ({
    toolkit,
    seed: wholeNumber(values.seed),
    actions: values.sweep || values.write ? "sweep" : Math.ceil(actionsPerShare * TOOLKITS[toolkit].share),
    rounds: values.rounds === undefined ? undefined : range(values.rounds),
    disturbances: DISTURBANCES.filter((name) => !without.includes(name)),
    load,
    evidence: values.evidence && resolve(values.evidence),
  }));
  const files = positionals;
  return { ...values, files, jobs: files.length > 0 ? [] : jobs, workers: wholeNumber(values.workers) };
}

function readResults(file: string): Result[] {
  return Deno.readTextFileSync(file).split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

let options: ReturnType<typeof readArguments>;
try {
  options = readArguments();
} catch (error) {
  note(`${messageOf(error)}\n${USAGE}`);
  Deno.exit(2);
}

const results: Result[] = [];
let unfinished = false;

function add(result: Result): void {
  results.push(result);
  if (options.rounds || result.ending === "wrong" || result.ending === "loud") print(describeResult(result));
  // Each result is written at once, so that a run which is stopped keeps what it has.
  if (options.json) Deno.writeTextFileSync(options.json, `${JSON.stringify(result)}\n`, { append: true });
}

async function work(queue: Job[]): Promise<void> {
  for (let job = queue.shift(); job; job = queue.shift()) {
    try {
      for await (const result of runInWorker(job)) add(result);
    } catch (error) {
      note(messageOf(error));
      unfinished = true;
    }
  }
}

const earlier = options.files.flatMap(readResults);
if (options.json) Deno.writeTextFileSync(options.json, "");
earlier.forEach(add);
await Promise.all(Array.from({ length: options.workers }, () => work(options.jobs)));
print(`\n${formatCounts(results)}`);
if (options.write && !unfinished) {
  Deno.writeTextFileSync(PAGE, withTable(Deno.readTextFileSync(PAGE), results));
}
Deno.exit(unfinished || results.some(({ ending }) => ending === "wrong") ? 1 : 0);

// Runs the tasks against the user's model and prints the score. See docs/contributing/task-bench.md.
// deno-lint-ignore-file no-console
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse } from "jsonc-parser";
import { AgentError, hasCode, messageOf } from "../../core/errors.ts";
import { printable, quote } from "../../core/text.ts";
import { loadConfig, readText } from "../../runtime/config/config.ts";
import { attempt, callsFile, type Options, type Result } from "./attempt.ts";
import type { CallCost } from "./calls.ts";
import { TASKS } from "./table.ts";

const USAGE =
  "Usage: deno task tasks [NAME...] [--applications] [--runs N] [--reference | --calls | --nothing] [--json] [-- FLAGS FOR AGENT]";
/** Settings that would let a model reach more, or less, than its task grants. */
const ACCESS_SETTINGS = ["permissions", "controls", "mcp_servers", "mcpServers", "servers"];

function readArguments() {
  const split = Deno.args.includes("--") ? Deno.args.indexOf("--") : Deno.args.length;
  try {
    const { values, positionals } = parseArgs({
      args: Deno.args.slice(0, split),
      options: {
        reference: { type: "boolean" },
        calls: { type: "boolean" },
        nothing: { type: "boolean" },
        json: { type: "boolean" },
        applications: { type: "boolean" },
        runs: { type: "string", default: "1" },
      },
      allowPositionals: true,
    });
    const modes = (["reference", "calls", "nothing"] as const).filter((mode) => values[mode]);
    if (modes.length > 1) throw new Error(`--${modes.join(" and --")} exclude each other`);
    const unknown = positionals.find((word) => !TASKS.some(({ name }) => name === word));
    if (unknown !== undefined) throw new Error(`there is no task ${quote(unknown)}`);
    const by = modes.at(0) ?? "model" as const;
    if (!/^[1-9]\d{0,2}$/.test(values.runs)) throw new Error("--runs takes a number from 1 to 999");
    const tasks = TASKS.filter(({ name }) => !positionals.length || positionals.includes(name))
      .filter(({ application }) => application || !values.applications)
      .filter((task) => by !== "calls" || existsSync(callsFile(task)))
      .flatMap((task) => Array.from({ length: Number(values.runs) }, () => task));
    return { by, tasks, json: values.json, flags: Deno.args.slice(split + 1) };
  } catch (error) {
    const names = TASKS.map(({ name }) => `\n  ${name}`).join("");
    throw new AgentError({
      goal: "run the tasks",
      found: messageOf(error),
      details: `${USAGE}${names}`,
      code: "usage",
    });
  }
}

/** Replaces `--config`, or the user's own config, by a copy that adds nothing to a task's grants. */
async function withModelSettings(given: string[]): Promise<Pick<Options, "flags" | "config">> {
  const flags = given.flatMap((flag) => flag.startsWith("--config=") ? ["--config", flag.slice(9)] : flag);
  const configPath = flags.includes("--config")
    ? flags.splice(flags.indexOf("--config"), 2)[1] ?? ""
    : undefined;
  const { path } = await loadConfig(configPath);
  if (!path) return { flags };
  const settings = Object.entries(parse(readText(path)) ?? {}).filter(([key]) =>
    !ACCESS_SETTINGS.includes(key)
  );
  return { flags, config: JSON.stringify(Object.fromEntries(settings)) };
}

function totalsOf(results: Result[]) {
  const sum = (pick: (result: Result) => number | boolean): number =>
    results.reduce((total, result) => total + Number(pick(result)), 0);
  const costKeys = Object.keys(results[0].cost ?? {}) as (keyof CallCost)[];
  const cost = Object.fromEntries(costKeys.map((key) => [key, sum(({ cost }) => cost![key])])) as Record<
    keyof CallCost,
    number
  >;
  return {
    ...costKeys.length > 0 && { cost },
    tasks: results.length,
    successes: sum(({ success }) => success),
    errors: sum(({ status }) => status === "error"),
    modelCalls: sum(({ modelCalls }) => modelCalls),
    tokens: {
      input: sum(({ tokens }) => tokens.input),
      output: sum(({ tokens }) => tokens.output),
      cached: sum(({ tokens }) => tokens.cached),
    },
    seconds: Math.round(sum(({ seconds }) => seconds * 1000)) / 1000,
  };
}

function printRow(name: string, success: string, status: string, figures: (string | number)[]): void {
  const numbers = figures.map((figure) => String(figure).padStart(11)).join("");
  console.log(`${name.padEnd(28)}${success.padEnd(9)}${status.padEnd(13)}${numbers}`);
}

function figuresOf(
  { modelCalls, tokens, seconds, cost }: Pick<Result, "modelCalls" | "tokens" | "seconds" | "cost">,
) {
  if (cost) {
    return [
      cost.calls,
      cost.bytes,
      cost.pictures,
      cost.failedCalls,
      cost.missSeconds.toFixed(1),
      seconds.toFixed(1),
    ];
  }
  return [modelCalls, tokens.input, tokens.cached, tokens.output, seconds.toFixed(1)];
}

function printResult(result: Result): void {
  printRow(result.name, result.success ? "yes" : "no", result.status, figuresOf(result));
  const why = result.error ?? result.fault?.slice(0, 300);
  if (why) console.log(printable(why).replace(/^/gm, "    "));
}

function printTotals(totals: ReturnType<typeof totalsOf>): void {
  const errors = totals.errors ? `errors: ${totals.errors}` : "";
  printRow("total", `${totals.successes}/${totals.tasks}`, errors, figuresOf(totals));
}

async function main(signal: AbortSignal): Promise<number> {
  const { by, tasks, json, flags } = readArguments();
  const modelSettings = by === "model" ? await withModelSettings(flags) : {};
  const options = { by, signal, flags, ...modelSettings };
  const figures = by === "calls"
    ? ["bytes", "pictures", "failed", "failed s"]
    : ["tokens in", "cached", "tokens out"];
  if (!json) printRow("task", "success", "ending", ["calls", ...figures, "seconds"]);
  const results: Result[] = [];
  try {
    for (const task of tasks) {
      const result = await attempt(task, options);
      results.push(result);
      if (!json) printResult(result);
    }
  } finally {
    // What was paid for is reported, also when the run breaks off.
    if (results.length) {
      const totals = totalsOf(results);
      if (json) console.log(JSON.stringify({ version: 1, by, results, totals }, null, 2));
      else printTotals(totals);
    }
  }
  return results.every(({ success, status }) => status !== "error" && success === (by !== "nothing")) ? 0 : 1;
}

const stop = new AbortController();
for (const name of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(name, () => stop.abort());
try {
  Deno.exit(await main(stop.signal));
} catch (error) {
  if (stop.signal.aborted) Deno.exit(130);
  console.error(printable(messageOf(error)));
  Deno.exit(hasCode(error, "usage") ? 2 : 1);
}

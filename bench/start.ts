/** Measures the compiled file's size, and its start-up time beside that of an empty compiled Deno program. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { gzipSync } from "node:zlib";
import { print } from "../frontends/cli/output.ts";
import { formatTimes, median, WARM_UP_ROUNDS } from "./figures.ts";

const AGENT = join(import.meta.dirname!, "../dist/agent");
const INITIALIZE_PARAMS = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

function timeToExit(program: string, ...args: string[]): number {
  const began = performance.now();
  execFileSync(program, args);
  return performance.now() - began;
}

async function timeToToolList(): Promise<number> {
  const began = performance.now();
  const server = spawn(AGENT, ["serve", "--allow-app"], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(server, "close");
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message: object): boolean =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: INITIALIZE_PARAMS });
  await replies.next();
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/list" });
  const { value } = await replies.next();
  const ms = performance.now() - began;
  server.stdin.end();
  await ended;
  if (!value?.includes("gui_click")) throw new Error(`Cannot time the server: it listed ${value}`);
  return ms;
}

export async function timeStart(rounds: number): Promise<boolean> {
  if (!existsSync(AGENT)) {
    print("  Left out: there is no dist/agent. Build it with deno task compile.");
    return true;
  }
  const [script, empty] = ["empty.ts", "empty"].map((name) => join(Deno.env.get("AGENT_HOME")!, name));
  await Deno.writeTextFile(script, "");
  execFileSync(Deno.execPath(), [
    "compile",
    "--quiet",
    "--no-config",
    "--no-check",
    `--output=${empty}`,
    script,
  ]);
  const starts = Object.entries({
    "an empty Deno program": () => timeToExit(empty),
    "an empty script": () => timeToExit(AGENT, script),
    "serve, to its tool list": timeToToolList,
  }).map(([name, time]) => ({ name, time, times: [] as number[] }));
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const { time, times } of starts) times[Math.max(0, round - WARM_UP_ROUNDS)] = await time();
  }
  for (const { name, times } of starts) {
    print(
      `  ${name.padEnd(24)}${formatTimes(times)}  ${(median(times) / median(starts[0].times)).toFixed(1)}×`,
    );
  }
  const bytes = await Deno.readFile(AGENT);
  const [plain, packed] = [bytes, gzipSync(bytes, { level: 9 })].map(({ length }) =>
    (length / 1e6).toFixed(1)
  );
  print(`  ${plain} MB, ${packed} MB with gzip; ${execFileSync(AGENT, ["--version"]).toString().trim()}`);
  return true;
}

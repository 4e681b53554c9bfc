// The entry of the guest process, whose stdin and stdout belong to the host.
import { setInterval } from "node:timers";
import { createApi } from "../../api/agent.ts";
import { AgentError, messageFor } from "../../core/errors.ts";
import type { CallByName, CallTool } from "../../tools/signatures.ts";
import { type Failure, HEARTBEAT_MS, type Job, type Result } from "../protocol.ts";
import { requestFromHost, sendToHost } from "./channel.ts";
import { confine } from "./confine.ts";
import { createConsole } from "./console.ts";
import { returnLastExpression } from "./entry.ts";
import { createFetch } from "./fetch.ts";
import { runtimeGlobals, sleep } from "./globals.ts";
import { Modules } from "./modules.ts";
import { owners } from "./owner.ts";
import { servePlugin } from "./plugin.ts";
import { serveRepl } from "./repl.ts";
import { describeFailure } from "./report.ts";
import { resultOf } from "./show.ts";
import { Suite } from "./suite.ts";

const callByName: CallByName = (tool, args) =>
  requestFromHost({ type: "call", tool, args, entry: owners.getStore()?.entry });
const call = callByName as CallTool;
const log = (text: string): void => sendToHost({ type: "output", stream: "stderr", text });
const describe = (error: Error): string => messageFor(failureOf(error));
const console = createConsole((stream, text) => sendToHost({ type: "output", stream, text }), describe);

// A timer fires only when the event loop turns, so the host can tell a wait from an endless loop.
setInterval(() => sendToHost({ type: "heartbeat", resident: Deno.memoryUsage().rss }), HEARTBEAT_MS).unref();
confine();

const compartment = new Compartment();
const global = compartment.globalThis;
Object.assign(global, harden({ ...runtimeGlobals(), console, fetch: createFetch(call) }));
const modules = new Modules(
  compartment,
  (specifier, from) => requestFromHost({ type: "import", specifier, from }),
);
let interactive = false;
let finished = false;
let result: Result | undefined;

function failureOf(thrown: unknown): Failure {
  return describeFailure(thrown, [...modules.sources.values()]);
}

function fail(thrown: unknown): never {
  sendToHost({ type: "end", failure: failureOf(thrown) });
  Deno.exit(1);
}

function onUncaught(event: Event, thrown: unknown): void {
  if (!interactive) fail(thrown);
  event.preventDefault();
  sendToHost({ type: "output", stream: "stderr", text: messageFor(failureOf(thrown)) });
}

async function runJob(): Promise<void> {
  const { script, args, plugin, wantsResult, tests } = await requestFromHost<Job>({ type: "job" });
  const suite = tests ? new Suite(tests.run) : undefined;
  const agent = { ...createApi(call, { args, log }), sleep };
  if (suite) agent.test = suite.declare;
  global.agent = agent;
  interactive = !script && !plugin;
  if (plugin) await servePlugin({ global, modules, failureOf }, callByName);
  else if (!script) await serveRepl({ global, modules, failureOf });
  else if (suite) result = await suite.serve(modules, script);
  else if (wantsResult) result = resultOf(await modules.runText(script, returnLastExpression), describe);
  else await modules.run(script);
  finished = true;
}

addEventListener("error", (event) => onUncaught(event, event.error));
addEventListener("unhandledrejection", (event) => onUncaught(event, event.reason));
// The event loop has run dry: no timer is set and no call is open.
addEventListener("beforeunload", () => {
  if (!finished) {
    fail(
      new AgentError({ goal: "finish the script", found: "it awaits a promise that nothing will settle" }),
    );
  }
  sendToHost({ type: "end", result });
});

runJob().catch(fail);

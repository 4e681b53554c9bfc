// The entry of the guest process, whose stdin and stdout belong to the host.
import { setInterval } from "node:timers";
import { createApi } from "../../api/agent.ts";
import { AgentError, messageFor } from "../../core/errors.ts";
import type { CallByName, CallTool } from "../../tools/signatures.ts";
import { type Failure, HEARTBEAT_MS, type Job, type Result, type Source } from "../protocol.ts";
import { requestFromHost, sendToHost } from "./channel.ts";
import { confine } from "./confine.ts";
import { createConsole } from "./console.ts";
import { returnLastExpression } from "./entry.ts";
import { createFetch } from "./fetch.ts";
import { runtimeGlobals, sleep } from "./globals.ts";
import { JobTally } from "./job-tally.ts";
import { Modules } from "./modules.ts";
import { owners } from "./owner.ts";
import { servePlugin } from "./plugin.ts";
import { serveRepl } from "./repl.ts";
import { describeFailure } from "./report.ts";
import { resultOf } from "./show.ts";
import { TestRun } from "./test-run.ts";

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
const modules = new Modules(compartment, async (request) => {
  const source = await requestFromHost<Source>({ type: "import", ...request });
  await loadAssertionsFor(source);
  return source;
});
const realm = { global, modules, failureOf };
const jobs = new JobTally();
let valueAssertions: typeof import("../../api/value-assertions.ts") | undefined;
let testRun: TestRun | undefined;
let interactive = false;
let finished = false;
let result: Result | undefined;

/** `agent.expect` cannot wait for its library, so that loads before any code that may call it. */
async function loadAssertionsFor(source?: Source): Promise<void> {
  if (source && !/\bexpect\b/.test(source.text)) return;
  valueAssertions ??= await import("../../api/value-assertions.ts");
}

function failureOf(thrown: unknown): Failure {
  return describeFailure(thrown, [...modules.sources.values()]);
}

function end(failure: Failure): never {
  sendToHost({ type: "end", failure });
  Deno.exit(1);
}

function fail(thrown: unknown): never {
  end(failureOf(thrown));
}

function onUncaught(event: { preventDefault(): void }, thrown: unknown): void {
  if (!interactive && !testRun?.failRunningPart) fail(thrown);
  event.preventDefault();
  if (testRun) testRun.failRunningPart?.(thrown);
  else log(messageFor(failureOf(thrown)));
}

async function runJob(): Promise<void> {
  const { script, args, plugin, wantsResult, tests } = await requestFromHost<Job>({ type: "job" });
  if (!plugin) await loadAssertionsFor(script);
  const api = createApi(call, {
    args,
    log,
    expectValue: (value) => valueAssertions!.expectValue(value),
    describeError: (thrown) => messageFor(failureOf(thrown)),
    onProgress: log,
    onJobEnded(name, outcomes) {
      jobs.add(name, outcomes);
      sendToHost({ type: "jobs", reports: jobs.reports() });
    },
  });
  testRun = tests && new TestRun(realm, tests.run);
  global.agent = { ...api, sleep, test: testRun?.suite.api ?? api.test };
  interactive = !script && !plugin;
  if (plugin) await servePlugin(realm, callByName);
  else if (!script) await serveRepl(realm);
  else if (testRun) {
    const ending = await testRun.serve(script);
    if (ending.failure) end(ending.failure);
    result = ending.result;
  } else if (wantsResult) result = resultOf(await modules.runText(script, returnLastExpression), describe);
  else await modules.run(script);
  finished = true;
}

addEventListener("error", (event) => onUncaught(event, event.error));
addEventListener("unhandledrejection", (event) => onUncaught(event, event.reason));
// The event loop has run dry: no timer is set and no call is open.
addEventListener("beforeunload", (event) => {
  if (!finished) {
    const goal = "finish the script";
    return onUncaught(event, new AgentError({ goal, found: "it awaits a promise that nothing will settle" }));
  }
  sendToHost({ type: "end", result, failure: jobs.failure() });
});

runJob().catch(fail);

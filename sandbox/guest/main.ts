// The entry of the guest process, whose stdin and stdout belong to the host.
import { createApi } from "../../api/agent.ts";
import type { CallTool } from "../../api/transport.ts";
import { AgentError } from "../../base/errors.ts";
import type { Failure, Job } from "../protocol.ts";
import { ask, tell } from "./channel.ts";
import { confine } from "./confine.ts";
import { createConsole } from "./console.ts";
import { createFetch } from "./fetch.ts";
import { runtimeGlobals } from "./globals.ts";
import { Modules } from "./modules.ts";
import { describeFailure } from "./report.ts";

const call: CallTool = (tool, args) => ask({ type: "call", tool, args });
const console = createConsole(
  (stream, text) => tell({ type: "output", stream, text }),
  (error) => failureOf(error).message,
);

confine();

const compartment = new Compartment();
Object.assign(compartment.globalThis, harden({ ...runtimeGlobals(), console, fetch: createFetch(call) }));
const modules = new Modules(compartment, (specifier, from) => ask({ type: "import", specifier, from }));
let finished = false;

function failureOf(thrown: unknown): Failure {
  return describeFailure(thrown, [...modules.sources.values()]);
}

function fail(thrown: unknown): never {
  tell({ type: "end", failure: failureOf(thrown) });
  Deno.exit(1);
}

async function runJob(): Promise<void> {
  const { script, args } = await ask<Job>({ type: "job" });
  compartment.globalThis.agent = createApi(call, { args });
  await modules.run(script);
  finished = true;
}

addEventListener("error", (event) => fail(event.error));
addEventListener("unhandledrejection", (event) => fail(event.reason));
// The event loop has run dry: no timer is set and no call is open.
addEventListener("beforeunload", () => {
  if (!finished) {
    fail(new AgentError("Cannot finish the script: it awaits a promise that nothing will settle."));
  }
  tell({ type: "end" });
});

runJob().catch(fail);

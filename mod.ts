/**
 * Deskhand as a library: the same `agent` that scripts have, without the sandbox.
 *
 * ```ts
 * import { createAgent } from "./mod.ts";
 *
 * await using agent = createAgent({ permissions: { allow: { app: ["gnome-calculator"] } } });
 * const calc = await agent.launch("gnome-calculator");
 * await calc.getByRole("button", { name: "7" }).click();
 * ```
 *
 * @module
 */
import { createLibraryAgent, type LibraryAgent } from "./api/library.ts";
import { createRemoteAgent } from "./clients/node/remote-agent.ts";
import { AgentError } from "./core/errors.ts";
import { helperProcessArguments } from "./core/own-process.ts";
import { CLIENT_ARGUMENT } from "./core/subprocess-flags.ts";
import type { AgentOptions } from "./session/options.ts";
import { openSession } from "./session/session.ts";

export type { Agent } from "./api/agent.ts";
export type { EachOptions, ItemOutcome } from "./api/jobs.ts";
export type { LibraryAgent } from "./api/library.ts";
export type * from "./api/system.ts";
export type * from "./api/tasks.ts";
export type * from "./api/types.ts";
export type { ValueAssertions } from "./api/value-assertions.ts";
export type * from "./tools/results.ts";
export type { AgentOptions } from "./session/options.ts";
export type { RiskClass } from "./core/risk.ts";
export { AgentError, type ErrorCode } from "./core/errors.ts";

/**
 * This is `undefined` if Deno cannot find Deskhand's npm packages. Deno looks them up by the config of the
 * program that imports this file, and in an npm project only in `node_modules`.
 */
const valueAssertions = await import("./api/value-assertions.ts").catch(() => undefined);

/** Starts a Deno with Deskhand's own config, which finds the packages wherever the program lies. */
function createAgentInChildProcess(options: AgentOptions): LibraryAgent {
  const host = new URL("./frontends/client-host/main.ts", import.meta.url);
  return createRemoteAgent(options, {
    command: [Deno.execPath(), ...helperProcessArguments(CLIENT_ARGUMENT, host)],
    expectValue() {
      throw new AgentError({
        goal: "check a plain value",
        found: "Deno cannot load the library of those assertions with this program's config",
        hint: "Use node:assert, or run Deno with --config and Deskhand's deno.json.",
        code: "usage",
      });
    },
  });
}

/** Every call passes the same checks as a script's, so nothing is permitted unless `permissions` grants it. */
export function createAgent(options: AgentOptions = {}): LibraryAgent {
  if (!valueAssertions) return createAgentInChildProcess(options);
  const { args = [], onNotice } = options;
  const session = openSession(options);
  return createLibraryAgent(session, {
    args,
    expectValue: valueAssertions.expectValue,
    onProgress: onNotice && ((line) => onNotice(session.redact(line))),
  });
}

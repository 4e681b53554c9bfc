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
import { type Agent, createApi } from "./api/agent.ts";
import { expectValue } from "./api/value-assertions.ts";
import type { AgentOptions } from "./session/options.ts";
import { openSession } from "./session/session.ts";

export type { Agent } from "./api/agent.ts";
export type { EachOptions, ItemOutcome } from "./api/jobs.ts";
export type * from "./api/system.ts";
export type * from "./api/tasks.ts";
export type * from "./api/types.ts";
export type { ValueAssertions } from "./api/value-assertions.ts";
export type * from "./tools/results.ts";
export type { AgentOptions } from "./session/options.ts";
export type { RiskClass } from "./core/risk.ts";
export { AgentError, type ErrorCode } from "./core/errors.ts";

export interface LibraryAgent extends Agent, AsyncDisposable {
  /** Calls a tool by its name, as `agent call` does. */
  call<Result = unknown>(tool: string, args?: object): Promise<Result>;
  /** Stops what is running, releases all keys, and ends a virtual desktop. */
  close(): Promise<void>;
}

/** Every call passes the same gate as a script's, so nothing is permitted unless `permissions` grants it. */
export function createAgent({ args = [], ...options }: AgentOptions = {}): LibraryAgent {
  const { call, callByName, redact, close } = openSession(options);
  return {
    ...createApi(call, {
      args,
      expectValue,
      onProgress: options.onNotice && ((line) => options.onNotice!(redact(line))),
    }),
    call: <Result>(tool: string, input: object = {}) => callByName(tool, input) as Promise<Result>,
    close,
    [Symbol.asyncDispose]: close,
  };
}

import { contextFor, until } from "../base/context.ts";
import { Lanes } from "./lanes.ts";
import type { Call, ChangeTool, Plan, Tool } from "./tool.ts";
import { findTool, parseArguments } from "./validate.ts";

export const DEFAULT_TIMEOUT_MS = 15_000;

export interface GateOptions {
  tools(): Promise<Tool[]>;
  /** What every call may use, besides its own deadline and signal. */
  services: Omit<Call, "deadline" | "signal">;
  /** Milliseconds for a call that gives no `timeout` of its own. */
  timeout?: number;
  /** Receives one line for each finished change. */
  onAction?(line: string): void;
}

/** The one path of every call: validate, plan, run, report. */
export class Gate {
  readonly #lanes = new Lanes();
  /** Asked for once, so that calls leave the wait for it in the order they came. */
  #tools?: Promise<Tool[]>;

  constructor(private readonly options: GateOptions) {}

  tools(): Promise<Tool[]> {
    return this.#tools ??= this.options.tools();
  }

  /** After an abort, settles only when the tool has unwound. */
  async call(name: string, input: unknown, signal: AbortSignal): Promise<unknown> {
    const tool = findTool(await this.tools(), name);
    const args = parseArguments(tool, input);
    const timeout = (args as { timeout?: number }).timeout ?? this.options.timeout ?? DEFAULT_TIMEOUT_MS;
    const begin = (): Call => {
      signal.throwIfAborted();
      return { ...this.options.services, ...contextFor(timeout, signal) };
    };
    if (tool.effect === "read") return await tool.run(args, begin());
    return await this.#lanes.run(tool.lane?.(args) ?? "", signal, () => this.#change(tool, args, begin()));
  }

  async #change(tool: ChangeTool, args: unknown, call: Call): Promise<unknown> {
    const started = performance.now();
    let plan: Plan<unknown> = await tool.plan(args, call);
    let attempts = 0;
    const result = await until(call, { goal: plan.summary }, async () => {
      if (attempts++ > 0) plan = await tool.plan(args, call);
      call.signal.throwIfAborted();
      return await plan.run();
    });
    const route = (result as { route?: unknown } | null | undefined)?.route;
    const via = typeof route === "string" ? `via ${route}, ` : "";
    this.options.onAction?.(`[ACTION] ${plan.summary} (${via}${Math.round(performance.now() - started)} ms)`);
    return result;
  }
}

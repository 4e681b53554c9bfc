/** Makes a call that stands for several, such as one that fills a form or presses a row of keys. */
import { sleep } from "../core/deadline.ts";
import { AgentError, factsOf, withDetails } from "../core/errors.ts";
import type { ActionResult } from "../core/action.ts";
import type { CallPart } from "../core/tool.ts";
import type { Tool } from "./tool.ts";

/** Returns `undefined` for a single call, and for wrong arguments, which the gate then refuses as a whole. */
export function partsOf(tool: Tool | undefined, input: object): CallPart[] | undefined {
  const parsed = tool?.split && tool.input.safeParse(input);
  return parsed?.success ? tool!.split!(parsed.data) : undefined;
}

/** Stops at the first part that fails. The result is "confirmed" only if that of every part is. */
export async function callParts(
  parts: CallPart[],
  call: (args: object) => Promise<unknown>,
  { pauseMs, signal }: { pauseMs: number; signal?: AbortSignal },
): Promise<ActionResult | undefined> {
  const results: (ActionResult | undefined)[] = [];
  for (const { label, args, waitsFirst } of parts) {
    if (waitsFirst) await sleep(pauseMs, signal);
    try {
      results.push(await call(args) as ActionResult | undefined);
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "stopped") throw error;
      const earlier = results.length ? ["Those before it were done."] : [];
      const later = results.length < parts.length - 1 ? ["Those after it were not tried."] : [];
      const facts = withDetails(factsOf(error), [[`That was ${label}.`, ...earlier, ...later].join(" ")]);
      throw error.with({ ...facts, sent: results.some(Boolean) || error.sent });
    }
  }
  return results.find((result) => result?.effect !== "confirmed") ?? results[0];
}

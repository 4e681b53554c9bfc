/** Tool calls as models write them, which is not always well. */
import type { ToolCall } from "./messages.ts";

/** The arguments, or `undefined` if they are no JSON object. */
export function argumentsOf(call: Pick<ToolCall, "arguments">): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(call.arguments.trim() || "{}");
    return value !== null && typeof value === "object" && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Servers parse the arguments of earlier turns, and refuse a whole request over one that is broken. */
export function resendable(call: ToolCall): string {
  return call.arguments.trim() && argumentsOf(call) ? call.arguments : "{}";
}

/** Some servers give no id, or the same one to every call. */
export function uniqueId(id: string | undefined, earlier: ToolCall[]): string {
  return id && !earlier.some((call) => call.id === id) ? id : `call_${crypto.randomUUID().slice(0, 8)}`;
}

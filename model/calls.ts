/** Helpers for the tool calls of a model, which may be malformed. */
import type { ToolCall } from "./messages.ts";

/** Returns the arguments, or `undefined` if they are not a JSON object. */
export function parseArguments(call: Pick<ToolCall, "arguments">): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(call.arguments.trim() || "{}");
    return value !== null && typeof value === "object" && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Returns the call's arguments, or `{}` if they are broken. Servers parse the arguments of earlier turns, and
 * refuse a whole request if any are broken.
 */
export function argumentsToResend(call: ToolCall): string {
  return call.arguments.trim() && parseArguments(call) ? call.arguments : "{}";
}

/** Returns `id` if it is usable, or else a new id. Some servers give no id, or the same id to every call. */
export function uniqueId(id: string | undefined, earlier: ToolCall[]): string {
  return id && !earlier.some((call) => call.id === id) ? id : `call_${crypto.randomUUID().slice(0, 8)}`;
}

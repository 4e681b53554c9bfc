/** Formats a script's values for a person. A scope is an app, a window or a locator. */
import { inspect, types } from "node:util";
import type { Result } from "../protocol.ts";

const DEPTH = 6;
/** As many items of an array as `inspect` prints. */
const MAX_ITEMS = 100;
const MARK = "deskhandScope";

/**
 * A scope describes itself by `toString`. Its inspection hook is never called, as that would get internals.
 */
function isScope(value: object): boolean {
  return Object.hasOwn(value, Symbol.for("Deno.customInspect")) && Object.hasOwn(value, "toString");
}

/** A copy with a numbered symbol in place of each scope, or the value itself if it holds none. */
function replaceScopes(value: unknown, labels: string[], visited: Map<object, unknown>, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > DEPTH || types.isProxy(value)) return value;
  if (isScope(value)) {
    labels.push(String(value));
    return Symbol(`${MARK}${labels.length - 1}`);
  }
  if (visited.has(value)) return visited.get(value);
  const isList = Array.isArray(value);
  if (!isList && Object.getPrototypeOf(value) !== Object.prototype) return value;
  visited.set(value, value);
  let copy: object | undefined;
  for (const key of isList ? Array(Math.min(value.length, MAX_ITEMS)).keys() : Object.keys(value)) {
    const item = Object.getOwnPropertyDescriptor(value, key)?.value;
    const replaced = replaceScopes(item, labels, visited, depth + 1);
    if (Object.is(replaced, item)) continue;
    copy ??= isList ? [...value] : { ...value };
    Reflect.set(copy, key, replaced);
  }
  visited.set(value, copy ?? value);
  return copy ?? value;
}

/** The value as text if it is or holds an app, a window or a locator. */
export function showScopes(value: unknown): string | undefined {
  const labels: string[] = [];
  const copy = replaceScopes(value, labels, new Map());
  if (labels.length === 0) return;
  return inspect(copy, { customInspect: false, depth: DEPTH })
    .replace(new RegExp(`Symbol\\(${MARK}(\\d+)\\)`, "g"), (_, index) => labels[index]);
}

/** A value as a person would read it. Text of several lines, such as a snapshot, stays as it is. */
export function show(value: unknown, describe: (error: Error) => string): string {
  if (typeof value === "string" && value.includes("\n")) return value.replace(/\n$/, "");
  if (value instanceof Error) return describe(value);
  if (value instanceof URL) return value.href;
  return showScopes(value) ?? inspect(value, { customInspect: false, depth: DEPTH, maxStringLength: null });
}

/** A job's value for its caller, who may want it as data. */
export function resultOf(value: unknown, describe: (error: Error) => string): Result | undefined {
  if (value === undefined) return;
  const text = typeof value === "string" ? value : show(value, describe);
  try {
    return { text, json: JSON.stringify(value) };
  } catch {
    return { text };
  }
}

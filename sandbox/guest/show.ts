import { inspect, types } from "node:util";
import type { Result } from "../protocol.ts";

const DEPTH = 6;
/** As many items of an array as `inspect` prints. */
const MAX_ITEMS = 100;
const MARK = "deskhandScope";

/** Apps, windows and locators describe themselves. Their hook is never called: it would get internals. */
function isScope(value: object): boolean {
  return Object.hasOwn(value, Symbol.for("Deno.customInspect")) && Object.hasOwn(value, "toString");
}

/** A copy with a numbered symbol in place of each scope, or the value itself if it holds none. */
function marked(value: unknown, labels: string[], seen: Map<object, unknown>, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > DEPTH || types.isProxy(value)) return value;
  if (isScope(value)) return Symbol(MARK + (labels.push(String(value)) - 1));
  if (seen.has(value)) return seen.get(value);
  const list = Array.isArray(value);
  if (!list && Object.getPrototypeOf(value) !== Object.prototype) return value;
  seen.set(value, value);
  let copy: object | undefined;
  for (const key of list ? Array(Math.min(value.length, MAX_ITEMS)).keys() : Object.keys(value)) {
    const item = Object.getOwnPropertyDescriptor(value, key)?.value;
    const shown = marked(item, labels, seen, depth + 1);
    if (!Object.is(shown, item)) Reflect.set(copy ??= list ? [...value] : { ...value }, key, shown);
  }
  seen.set(value, copy ?? value);
  return copy ?? value;
}

/** The value as text if it is or holds an app, a window or a locator. */
export function showScopes(value: unknown): string | undefined {
  const labels: string[] = [];
  const copy = marked(value, labels, new Map());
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

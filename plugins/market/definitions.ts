/** Hashes of tool definitions, which show when a server starts to tell models something else. */
import { createHash } from "node:crypto";
import { quote } from "../../core/text.ts";
import type { ToolDefinition } from "../plugin.ts";

export type ToolHashes = Record<string, string>;

function hashOf(value: unknown): string {
  const sorted = (_: string, item: unknown): unknown =>
    item && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a < b ? -1 : 1))
      : item;
  return `sha256-${createHash("sha256").update(JSON.stringify(value, sorted)).digest("base64")}`;
}

export function hashEach(tools: ToolDefinition[]): ToolHashes {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema, annotations }) => [
      name,
      hashOf({ description, inputSchema, annotations }),
    ]),
  );
}

/** One hash for all of a server's tools, in any order. */
export function hashAll(hashes: ToolHashes): string {
  return hashOf(hashes);
}

/** Names what differs, or gives "" if nothing does. */
export function differences(before: ToolHashes, now: ToolHashes): string {
  const kinds = {
    new: Object.keys(now).filter((name) => !Object.hasOwn(before, name)),
    changed: Object.keys(now).filter((name) => Object.hasOwn(before, name) && before[name] !== now[name]),
    gone: Object.keys(before).filter((name) => !Object.hasOwn(now, name)),
  };
  return Object.entries(kinds).filter(([, names]) => names.length > 0)
    .map(([kind, names]) => `${kind}: ${names.map((name) => quote(name, 64)).join(", ")}`).join("; ");
}

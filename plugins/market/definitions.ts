/** Hashes tool definitions, so that we notice when a server changes what it tells models. */
import { createHash } from "node:crypto";
import { quote } from "../../core/text.ts";
import type { ToolDefinition } from "../plugin.ts";

export type ToolHashes = Record<string, string>;

function hashOf(value: unknown): string {
  const sortKeys = (_: string, item: unknown): unknown =>
    item && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a < b ? -1 : 1))
      : item;
  return `sha256-${createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("base64")}`;
}

export function hashEach(tools: ToolDefinition[]): ToolHashes {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema, annotations }) => [
      name,
      hashOf({ description, inputSchema, annotations }),
    ]),
  );
}

/** Returns one hash for all of a server's tools, whatever their order. */
export function hashAll(hashes: ToolHashes): string {
  return hashOf(hashes);
}

/** Names the new, changed and removed tools, or returns "" if there are none. */
export function describeChanges(before: ToolHashes, after: ToolHashes): string {
  const kinds = {
    new: Object.keys(after).filter((name) => !Object.hasOwn(before, name)),
    changed: Object.keys(after).filter((name) => Object.hasOwn(before, name) && before[name] !== after[name]),
    gone: Object.keys(before).filter((name) => !Object.hasOwn(after, name)),
  };
  return Object.entries(kinds).filter(([, names]) => names.length > 0)
    .map(([kind, names]) => `${kind}: ${names.map((name) => quote(name, 64)).join(", ")}`).join("; ");
}

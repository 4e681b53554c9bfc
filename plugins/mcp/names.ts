/**
 * Makes tool names fit `[A-Za-z0-9_-]{1,64}`, as model providers demand. No name depends on which other tools
 * exist.
 */
import { createHash } from "node:crypto";

const MAX_NAME_LENGTH = 64;
const MAX_PLUGIN_NAME_LENGTH = 32;

function hashedName(name: string, maxLength: number): string {
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.replace(/[^A-Za-z0-9-]+/g, "_").slice(0, maxLength - hash.length - 1)}-${hash}`;
}

/** Returns `PLUGIN__`, in a form that is never the start of another plugin's prefix. */
export function prefixOf(plugin: string): string {
  const fits = plugin.length <= MAX_PLUGIN_NAME_LENGTH && /^[\w-]+$/.test(plugin) && !/__|_$/.test(plugin);
  return `${fits ? plugin : hashedName(plugin, MAX_PLUGIN_NAME_LENGTH)}__`;
}

/** Returns `PLUGIN__TOOL`. A part that does not fit is shortened and gets a hash. */
export function qualifiedToolName(plugin: string, tool: string): string {
  const prefix = prefixOf(plugin);
  const room = MAX_NAME_LENGTH - prefix.length;
  return prefix + (tool.length <= room && /^[\w-]+$/.test(tool) ? tool : hashedName(tool, room));
}

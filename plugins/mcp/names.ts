/** Makes tool names fit `[A-Za-z0-9_-]{1,64}`, as model providers demand. A name never depends on another. */
import { createHash } from "node:crypto";

const MAX_NAME_LENGTH = 64;
const MAX_PLUGIN_NAME_LENGTH = 32;

function respelled(name: string, most: number): string {
  const mark = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.replace(/[^A-Za-z0-9-]+/g, "_").slice(0, most - mark.length - 1)}-${mark}`;
}

/** `PLUGIN__`, which starts no other plugin's prefix. */
export function prefixOf(plugin: string): string {
  const fits = plugin.length <= MAX_PLUGIN_NAME_LENGTH && /^[\w-]+$/.test(plugin) && !/__|_$/.test(plugin);
  return `${fits ? plugin : respelled(plugin, MAX_PLUGIN_NAME_LENGTH)}__`;
}

/** `PLUGIN__TOOL`, respelled where it does not fit. */
export function fittingName(plugin: string, tool: string): string {
  const prefix = prefixOf(plugin);
  const room = MAX_NAME_LENGTH - prefix.length;
  return prefix + (tool.length <= room && /^[\w-]+$/.test(tool) ? tool : respelled(tool, room));
}

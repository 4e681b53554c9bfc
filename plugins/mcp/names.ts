/** Makes tool names fit `[A-Za-z0-9_-]{1,64}`, as model providers demand. A name never depends on another. */
import { createHash } from "node:crypto";
import type { Tool } from "../../core/tool.ts";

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

/** Takes a tool named `PLUGIN__TOOL`. That name stays callable, as the alias. */
export function withFittingName(plugin: string, tool: Tool): Tool {
  const prefix = prefixOf(plugin);
  const own = tool.name.slice(plugin.length + 2);
  const room = MAX_NAME_LENGTH - prefix.length;
  const name = prefix + (own.length <= room && /^[\w-]+$/.test(own) ? own : respelled(own, room));
  return name === tool.name ? tool : { ...tool, name, alias: tool.name };
}

/** Wraps a TypeScript module, which runs in a sandbox, as a plugin. */
import { z } from "zod";
import type { PluginResult } from "../../tools/results.ts";
import type { Tool } from "../../tools/tool.ts";
import { toolOfPlugin } from "../plugin-tool.ts";
import type { Plugin } from "../plugin.ts";
import { type Definition, readDefinitions } from "./definitions.ts";
import { type Host, Runner, type TypeScriptSource } from "./runner.ts";

/** A result with its own text and image content, like an MCP tool's. */
const contentResult = z.strictObject({
  content: z.array(z.union([
    z.strictObject({ type: z.literal("text"), text: z.string() }),
    z.strictObject({ type: z.literal("image"), data: z.base64(), mimeType: z.string() }),
  ])).min(1),
  data: z.unknown().optional(),
});

function resultOf(data?: unknown): PluginResult {
  if (data === undefined) return { text: "", content: [] };
  const withContent = contentResult.safeParse(data).data;
  if (withContent) {
    return {
      text: withContent.content.flatMap((piece) => "text" in piece ? piece.text : []).join("\n"),
      ...withContent,
    };
  }
  const text = typeof data === "string" ? data : JSON.stringify(data);
  return { text, content: [{ type: "text", text }], data };
}

function toolOf(plugin: string, definition: Definition, runner: Runner): Tool {
  return toolOfPlugin({
    ...definition,
    plugin,
    inputSchema: definition.jsonSchema,
    maxShownArguments: 200,
    label: `${plugin}__${definition.name}`,
    run: async (args, call) => resultOf(await runner.invoke(definition, args, call)),
  });
}

/** Nothing starts until the tools are asked for. */
export function openTypeScriptPlugin(
  source: TypeScriptSource,
  host: Host,
): Plugin {
  const runner = new Runner(source, host);
  let tools: Tool[] | undefined;
  return {
    async tools(signal: AbortSignal): Promise<Tool[]> {
      if (tools) return tools;
      const listed = await runner.list(signal);
      tools ??= readDefinitions(source.name, listed, host.options.onNotice)
        .map((definition) => toolOf(source.name, definition, runner));
      return tools;
    },
    close: () => runner.close(),
  };
}

import { z } from "zod";
import type { PluginResult } from "../../api/plugins.ts";
import { quote } from "../../core/text.ts";
import { type Call, changeTool, readTool, type Tool } from "../../core/tool.ts";
import type { Plugin } from "../plugin.ts";
import type { Host } from "./access.ts";
import { type Definition, readDefinitions } from "./definitions.ts";
import { Runner, type TypeScriptSource } from "./runner.ts";

/** A result that brings its own pieces, as an MCP tool's does. */
const pieces = z.strictObject({
  content: z.array(z.union([
    z.strictObject({ type: z.literal("text"), text: z.string() }),
    z.strictObject({ type: z.literal("image"), data: z.base64(), mimeType: z.string() }),
  ])).min(1),
  data: z.unknown().optional(),
});

function resultOf(data?: unknown): PluginResult {
  if (data === undefined) return { text: "", content: [] };
  const own = pieces.safeParse(data).data;
  if (own) {
    return { text: own.content.flatMap((piece) => "text" in piece ? piece.text : []).join("\n"), ...own };
  }
  const text = typeof data === "string" ? data : JSON.stringify(data);
  return { text, content: [{ type: "text", text }], data };
}

function toolOf(plugin: string, definition: Definition, runner: Runner): Tool {
  const { description, input, jsonSchema, readOnly, destructive } = definition;
  const name = `${plugin}__${definition.name}`;
  const run = async (args: unknown, call: Call): Promise<PluginResult> =>
    resultOf(await runner.invoke(definition, args, call));
  if (readOnly) {
    return readTool({
      name,
      description,
      input,
      jsonSchema,
      async run(args, call) {
        await call.permissions.require("plugin", plugin);
        return await run(args, call);
      },
    });
  }
  return changeTool({
    name,
    description,
    input,
    jsonSchema,
    lane: () => `plugin ${plugin}`,
    assumed: () => resultOf(),
    async plan(args, call) {
      await call.permissions.require("plugin", plugin);
      const given = quote(JSON.stringify(args), destructive ? Infinity : undefined).slice(1, -1);
      return {
        summary: `call ${name} with ${given.replace(/\\(["\\])/g, "$1")}`,
        risk: destructive ? "the plugin marks this tool as destructive" : undefined,
        run: () => run(args, call),
      };
    },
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
      return tools ??= readDefinitions(source.name, listed, host.options.onNotice)
        .map((definition) => toolOf(source.name, definition, runner));
    },
    close: () => runner.close(),
  };
}

/** Wraps a tool of an MCP server or of a TypeScript plugin as one of our tools. */
import type { z } from "zod";
import type { Risk } from "../core/risk.ts";
import { quote, toJson } from "../core/text.ts";
import type { Rendered } from "../core/tool.ts";
import { MODEL_PLUGIN_RISK } from "../runtime/guarded.ts";
import type { PluginContent, PluginResult } from "../tools/results.ts";
import { type CompositeCall, type Tool, toolsOfKind } from "../tools/tool.ts";
import { qualifiedToolName } from "./mcp/names.ts";

export interface PluginToolOptions {
  plugin: string;
  /** The plugin's own name for the tool. */
  name: string;
  description: string;
  /** Checks the arguments before they are sent. */
  input: z.ZodType;
  /** The arguments as the plugin describes them. */
  inputSchema: object;
  readOnly?: boolean;
  destructive?: boolean;
  /**
   * The plugin says that the tool changes things, and not whether it destroys any, which MCP takes as a yes. A
   * script's author knows the tool, so only a model's call is asked about.
   */
  mayBeDestructive?: boolean;
  /** What the plugin says about the use of all its tools. */
  instructions?: string;
  /** Milliseconds that a call may take, if that is more than the run's timeout. */
  timeout?: number;
  /** How an action's summary names the tool. */
  label: string;
  /** Where the summary cuts the arguments. A resumed task compares whole summaries, so this must not change. */
  maxShownArguments: number;
  /** Throws to refuse a call of a tool that is not read-only. */
  checkChange?(args: unknown): void;
  run(args: unknown, call: CompositeCall): Promise<PluginResult>;
}

const DESTRUCTIVE_RISK: Risk = { classes: ["plugin"], reason: "the plugin marks it as destructive" };
const PICTURE_TYPE = /^image\/(png|jpeg|webp|gif)$/;

const pluginTool = toolsOfKind<CompositeCall>({ surface: "plugins" });

function render({ text, content, data }: PluginResult): Rendered {
  const pictures = content.flatMap(({ type, data, mimeType = "" }) =>
    type === "image" && data && PICTURE_TYPE.test(mimeType) ? [{ data, mimeType }] : []
  );
  const resources = content.filter(({ type }) => type.startsWith("resource")).map((piece) => toJson(piece));
  const isShown = ({ type, mimeType = "" }: PluginContent): boolean =>
    type === "text" || type.startsWith("resource") || type === "image" && PICTURE_TYPE.test(mimeType);
  const omissions = content.filter((piece) => !isShown(piece)).map(({ type, mimeType }) =>
    `(a piece of type ${quote(String(mimeType ?? type))} cannot be shown)`
  );
  return { text: [text || toJson(data), ...resources, ...omissions].filter(Boolean).join("\n"), pictures };
}

/** Returns the arguments as JSON on one printable line. */
function describeArguments(args: unknown, maxLength: number): string {
  const escaped = quote(JSON.stringify(args), maxLength).slice(1, -1);
  return escaped.replace(/\\(["\\])/g, "$1");
}

export function toolOfPlugin(options: PluginToolOptions): Tool {
  const {
    plugin,
    name,
    description,
    input,
    inputSchema,
    destructive = false,
    timeout = 0,
    label,
    maxShownArguments,
    run,
  } = options;
  const declaration = {
    name: qualifiedToolName(plugin, name),
    description,
    input,
    plugin: { name: plugin, tool: name, inputSchema, instructions: options.instructions },
    defaultTimeout: (runTimeout: number): number => Math.max(runTimeout, timeout),
    render,
  };
  if (options.readOnly) return pluginTool.read({ ...declaration, run });
  return pluginTool.change({
    ...declaration,
    queueKey: () => `plugin ${plugin}`,
    dryRunResult: (): PluginResult => ({ text: "", content: [] }),
    plan(args, call) {
      options.checkChange?.(args);
      let risk = destructive ? DESTRUCTIVE_RISK : undefined;
      if (options.mayBeDestructive && call.chosenByModel) risk = MODEL_PLUGIN_RISK;
      // A person who has to approve the call is shown all of its arguments.
      const maxShown = risk ? Infinity : maxShownArguments;
      return Promise.resolve({
        summary: `call ${label} with ${describeArguments(args, maxShown)}`,
        risk: risk && { ...risk, subject: label },
        run: () => run(args, call),
      });
    },
  });
}

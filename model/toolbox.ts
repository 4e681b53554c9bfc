/** The tools of one conversation: which are offered, and what the model reads of each call. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "../tools/host.ts";
import { listTools, type ToolListing } from "../tools/listing.ts";
import { callObserved } from "../tools/observed.ts";
import { renderCall } from "../tools/render.ts";
import type { Tool } from "../tools/tool.ts";
import type { Picture, ToolSpec } from "./messages.ts";
import { portable } from "./schemas.ts";

export interface Output {
  text: string;
  pictures?: Picture[];
  /** The tool that was called, and its result with secrets masked. The toolbox's own tools have neither. */
  tool?: Tool;
  result?: unknown;
}

/** Beyond these, plugins' tools are found on demand. */
const MAX_PLUGIN_TOOLS = 20;
const MAX_PLUGIN_BYTES = 10_000;
const MAX_FOUND = 5;
const KEPT_OUTPUTS = 20;

export function spec(name: string, description: string, properties: Record<string, object>): ToolSpec {
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required: Object.keys(properties) },
  };
}

const READ_ON = spec("read_on", "Read on in an output that was cut.", {
  output: { type: "integer" },
  from: { type: "integer" },
});

function onDemand(pluginTools: Tool[]): ToolSpec[] {
  const counts = [...Map.groupBy(pluginTools, ({ plugin }) => plugin!.name)];
  const plugins = counts.map(([plugin, tools]) => `${plugin} (${tools.length})`).join(", ");
  return [
    spec("find_tools", `Search the tools of the plugins ${plugins} by keywords.`, {
      query: { type: "string" },
    }),
    spec("call_tool", "Call a tool that find_tools gave.", {
      name: { type: "string" },
      arguments: { type: "object", additionalProperties: true },
    }),
  ];
}

export class Toolbox {
  readonly specs: ToolSpec[];
  readonly #hidden: ToolSpec[] = [];
  readonly #outputs = new Map<number, string>();
  #lastOutput = 0;

  /** A tool that lacks its grant is not offered but can be called, as its refusal names the flag. */
  static async open(
    host: ToolHost,
    wanted: (tool: Tool) => boolean,
    mostChars: number,
  ): Promise<Toolbox> {
    const tools = (await host.tools()).filter((tool) => !tool.unlisted && wanted(tool));
    const offered = listTools(tools, host.permissions.canAsk ? undefined : host.permissions);
    return new Toolbox(tools, offered, mostChars);
  }

  private constructor(
    private readonly callable: Tool[],
    offered: ToolListing[],
    private readonly mostChars: number,
  ) {
    const specOf = ({ tool: { name, description }, inputSchema }: ToolListing): ToolSpec => ({
      name,
      description,
      inputSchema: portable(inputSchema),
    });
    const { own = [], fromPlugins = [] } = Object.groupBy(
      offered,
      ({ tool }) => tool.plugin ? "fromPlugins" : "own",
    );
    let pluginSpecs = fromPlugins.map(specOf);
    if (pluginSpecs.length > MAX_PLUGIN_TOOLS || JSON.stringify(pluginSpecs).length > MAX_PLUGIN_BYTES) {
      this.#hidden = pluginSpecs;
      pluginSpecs = onDemand(fromPlugins.map(({ tool }) => tool));
    }
    this.specs = [...own.map(specOf), ...pluginSpecs, READ_ON];
  }

  async run(
    { name, args }: { name: string; args: Record<string, unknown> },
    host: ToolHost,
    options: Partial<CallOptions>,
  ): Promise<Output> {
    if (name === READ_ON.name) return { text: this.#page(Number(args.output), Number(args.from) || 0) };
    if (name === "find_tools" && this.#hidden.length) {
      return { text: this.cut(this.#find(String(args.query))) };
    }
    if (name === "call_tool" && this.#hidden.length) {
      return await this.run({ name: String(args.name), args: Object(args.arguments) }, host, options);
    }
    const tool = this.callable.find((tool) => tool.name === name);
    if (!tool) {
      const [near] = nearest(name, [...this.specs, ...this.#hidden].map((one) => one.name));
      throw new AgentError({
        goal: `call ${quote(name)}`,
        found: "there is no such tool",
        hint: `The nearest is ${near}.`,
      });
    }
    // Models write null for an argument that they mean to leave out.
    const given = Object.entries(args).filter(([, value]) => value !== null || tool.plugin);
    const observed = await callObserved(host, { tool, args: Object.fromEntries(given) }, options);
    const { text, pictures, structured } = renderCall(observed, host.secrets);
    return { text: this.cut(text || "(empty)"), pictures, tool, result: structured };
  }

  /** The start and the end of a long text, and the way to the rest. */
  cut(text: string): string {
    if (text.length <= this.mostChars) return text;
    this.#outputs.set(++this.#lastOutput, text);
    this.#outputs.delete(this.#lastOutput - KEPT_OUTPUTS);
    const tail = Math.floor(this.mostChars / 8);
    return `${this.#page(this.#lastOutput, 0, this.mostChars - tail)}\n${text.slice(-tail).toWellFormed()}`;
  }

  #page(output: number, from: number, size = this.mostChars): string {
    const text = this.#outputs.get(output);
    if (text === undefined) {
      throw new AgentError({
        goal: "read on",
        found: "that output is not kept",
        hint: "Make its call again.",
      });
    }
    const end = from + size;
    const rest = end < text.length
      ? `\n[Cut, of ${text.length} characters. Go on with read_on ${JSON.stringify({ output, from: end })}]`
      : "";
    return text.slice(from, end).toWellFormed() + rest;
  }

  #find(query: string): string {
    const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
    const found = this.#hidden.map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(tool.description) }))
      .filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ tool }) => tool);
    const others = (found.length ? found.slice(MAX_FOUND) : this.#hidden).map(({ name }) => name);
    return [
      ...found.slice(0, MAX_FOUND).map((tool) => JSON.stringify(tool)),
      ...others.length ? [`${found.length ? "Also" : "None matches. There are"}: ${others.join(", ")}`] : [],
    ].join("\n");
  }
}

/** The tools of one conversation: which of them the model is told about, and what it reads of each result. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { CallOptions } from "../runtime/gate.ts";
import { withFittedPictures } from "../tools/fit-pictures.ts";
import type { ToolHost } from "../tools/host.ts";
import { listTools, type ToolListing } from "../tools/listing.ts";
import { callObserved, type ScreenMemory } from "../tools/observed.ts";
import { renderCall } from "../tools/render.ts";
import type { Tool } from "../tools/tool.ts";
import type { Model } from "./client.ts";
import type { Picture, ToolSpec } from "./messages.ts";
import { portableSchema } from "./schemas.ts";

export interface Output {
  text: string;
  pictures?: Picture[];
  /** The tool that was called, and its result with secrets masked. The toolbox's own tools have neither. */
  tool?: Tool;
  result?: unknown;
  /** Set if the call failed. `text` then says why, and what the screen shows. */
  error?: unknown;
}

/** Above either of these limits, plugins' tools are not listed, and the model searches for them instead. */
const MAX_PLUGIN_TOOLS = 20;
const MAX_PLUGIN_BYTES = 10_000;
const MAX_SEARCH_RESULTS = 5;
const MAX_KEPT_OUTPUTS = 20;
const MAX_RESULT_CHARS = 16_000;

export function toolSpec(name: string, description: string, properties: Record<string, object>): ToolSpec {
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required: Object.keys(properties) },
  };
}

const READ_ON = toolSpec("read_on", "Read on in an output that was cut.", {
  output: { type: "integer", description: "its number" },
  from: { type: "integer", description: "the character to start at" },
});

function searchToolSpecs(pluginTools: Tool[]): ToolSpec[] {
  const counts = [...Map.groupBy(pluginTools, ({ plugin }) => plugin!.name)];
  const plugins = counts.map(([plugin, tools]) => `${plugin} (${tools.length})`).join(", ");
  return [
    toolSpec("find_tools", `Search the tools of the plugins ${plugins} by keywords.`, {
      query: { type: "string", description: "keywords" },
    }),
    toolSpec("call_tool", "Call a tool that find_tools gave.", {
      name: { type: "string", description: "the tool" },
      arguments: { type: "object", additionalProperties: true, description: "its arguments" },
    }),
  ];
}

export class Toolbox {
  readonly specs: ToolSpec[];
  /** What the plugins say about the use of their tools. It is foreign text. */
  readonly pluginInstructions: string[];
  readonly #searchable: ToolSpec[] = [];
  /** The full text of the newest truncated outputs, by number. */
  readonly #outputs = new Map<number, string>();
  #lastOutput = 0;
  readonly #memory: ScreenMemory = {};

  /**
   * A tool that lacks its grant is not listed but can be called, because its refusal names the missing flag.
   * With `all`, those tools are listed whatever the grants are.
   */
  static async open(
    host: ToolHost,
    model: Model,
    wanted: (tool: Tool) => boolean,
    all?: Tool[],
  ): Promise<Toolbox> {
    const { images, isSmall } = model.endpoint;
    const tools = (all ?? await host.tools()).filter((tool) =>
      !tool.unlisted && wanted(tool) && (images || tool.view !== "picture")
    );
    const grants = all || host.permissions.canAsk ? undefined : host.permissions;
    return new Toolbox(tools, listTools(tools, grants, { short: isSmall }), model);
  }

  private constructor(
    private readonly callable: Tool[],
    listed: ToolListing[],
    private readonly model: Model,
  ) {
    const specOf = ({ tool: { name, description }, inputSchema }: ToolListing): ToolSpec => ({
      name,
      description,
      inputSchema: portableSchema(inputSchema),
    });
    const { builtIn = [], fromPlugins = [] } = Object.groupBy(
      listed,
      ({ tool }) => tool.plugin ? "fromPlugins" : "builtIn",
    );
    let pluginSpecs = fromPlugins.map(specOf);
    if (pluginSpecs.length > MAX_PLUGIN_TOOLS || JSON.stringify(pluginSpecs).length > MAX_PLUGIN_BYTES) {
      this.#searchable = pluginSpecs;
      pluginSpecs = searchToolSpecs(fromPlugins.map(({ tool }) => tool));
    }
    this.specs = [...builtIn.map(specOf), ...pluginSpecs, ...model.endpoint.isSmall ? [] : [READ_ON]];
    const plugins = new Map(fromPlugins.map(({ tool }) => [tool.plugin!.name, tool.plugin!.instructions]));
    this.pluginInstructions = [...plugins].flatMap(([name, text]) =>
      text ? [`The plugin ${quote(name)} says: ${text}`] : []
    );
  }

  /** A result may fill a fifth of the context, even in Chinese, where each character is a token. */
  get maxChars(): number {
    return Math.min(MAX_RESULT_CHARS, Math.ceil(this.model.endpoint.contextTokens / 5));
  }

  async run(
    { name, args }: { name: string; args: Record<string, unknown> },
    host: ToolHost,
    options: Partial<CallOptions>,
  ): Promise<Output> {
    if (name === READ_ON.name) return { text: this.#page(Number(args.output), Number(args.from) || 0) };
    if (name === "find_tools" && this.#searchable.length) {
      return { text: this.truncate(this.#searchTools(String(args.query))) };
    }
    if (name === "call_tool" && this.#searchable.length) {
      return await this.run({ name: String(args.name), args: Object(args.arguments) }, host, options);
    }
    const tool = this.callable.find((tool) => tool.name === name);
    if (!tool) {
      const [nearestName] = nearest(name, [...this.specs, ...this.#searchable].map((spec) => spec.name));
      throw new AgentError({
        goal: `call ${quote(name)}`,
        found: "there is no such tool",
        hint: `The nearest is ${nearestName}.`,
      });
    }
    // Models write null for an argument that they mean to leave out.
    const given = Object.entries(args).filter(([, value]) => value !== null || tool.plugin);
    const observed = await callObserved(host, { tool, args: Object.fromEntries(given) }, {
      ...options,
      profile: "model",
      memory: this.#memory,
    });
    const { text, pictures, structured } = await withFittedPictures(renderCall(observed, host.secrets));
    return {
      text: this.truncate(text || "(empty)"),
      pictures,
      tool,
      result: structured,
      error: observed.error,
    };
  }

  /** Shortens a long text to its start and its end, with a note on how `read_on` gets the rest. */
  truncate(text: string): string {
    if (text.length <= this.maxChars) return text;
    this.#lastOutput++;
    this.#outputs.set(this.#lastOutput, text);
    this.#outputs.delete(this.#lastOutput - MAX_KEPT_OUTPUTS);
    const tail = Math.floor(this.maxChars / 8);
    return `${this.#page(this.#lastOutput, 0, this.maxChars - tail)}\n${text.slice(-tail).toWellFormed()}`;
  }

  #page(output: number, from: number, size = this.maxChars): string {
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

  #searchTools(query: string): string {
    const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
    const scored = this.#searchable.map((tool) => ({
      tool,
      score: 3 * hits(tool.name) + hits(tool.description),
    }));
    const found = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ tool }) =>
      tool
    );
    const lines = found.slice(0, MAX_SEARCH_RESULTS).map((tool) => JSON.stringify(tool));
    const others = (found.length ? found.slice(MAX_SEARCH_RESULTS) : this.#searchable).map(({ name }) =>
      name
    );
    if (others.length) {
      lines.push(`${found.length ? "Also" : "None matches. There are"}: ${others.join(", ")}`);
    }
    return lines.join("\n");
  }
}

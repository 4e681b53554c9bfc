/** The tools of one conversation: which are offered, and what the model reads of each call. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { Session } from "../session/session.ts";
import { type Offer, offers } from "../tools/listing.ts";
import { callObserved, type Observed } from "../tools/observed.ts";
import { rendered } from "../tools/render.ts";
import type { Picture, ToolSpec } from "./messages.ts";
import { portable } from "./schemas.ts";

export interface Output {
  text: string;
  pictures?: Picture[];
  observed?: Observed;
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

function onDemand(hidden: ToolSpec[]): ToolSpec[] {
  const counts = [...Map.groupBy(hidden, ({ name }) => name.split("__")[0])];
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
    session: Session,
    wanted: (offer: Offer) => boolean,
    mostChars: number,
  ): Promise<Toolbox> {
    const tools = await session.tools();
    const all = offers(tools).filter(wanted);
    const offered = session.permissions.canAsk ? all : offers(tools, session.permissions).filter(wanted);
    return new Toolbox(session, new Set(all.map(({ name }) => name)), offered, mostChars);
  }

  private constructor(
    private readonly session: Session,
    private readonly callable: Set<string>,
    offered: Offer[],
    private readonly mostChars: number,
  ) {
    const specs = offered.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema: portable(inputSchema),
    }));
    const plugins = specs.filter(({ name }) => name.includes("__"));
    if (plugins.length > MAX_PLUGIN_TOOLS || JSON.stringify(plugins).length > MAX_PLUGIN_BYTES) {
      this.#hidden = plugins;
    }
    const shown = specs.filter((one) => !this.#hidden.includes(one));
    this.specs = [...shown, ...this.#hidden.length ? onDemand(this.#hidden) : [], READ_ON];
  }

  async run(name: string, args: Record<string, unknown>, options: Partial<CallOptions>): Promise<Output> {
    if (name === READ_ON.name) return { text: this.#page(Number(args.output), Number(args.from) || 0) };
    if (name === "find_tools" && this.#hidden.length) {
      return { text: this.cut(this.#find(String(args.query))) };
    }
    if (name === "call_tool" && this.#hidden.length) {
      return await this.run(String(args.name), Object(args.arguments), options);
    }
    if (!this.callable.has(name)) {
      const [near] = nearest(name, [...this.specs, ...this.#hidden].map((one) => one.name));
      throw new AgentError(`Cannot call ${quote(name)}: there is no such tool. The nearest is ${near}.`);
    }
    // Models write null for an argument that they mean to leave out.
    const given = Object.entries(args).filter(([, value]) => value !== null || name.includes("__"));
    const observed = await callObserved(this.session, name, Object.fromEntries(given), options);
    const { text, pictures } = rendered(name, observed);
    return { text: this.cut(text || "(empty)"), pictures, observed };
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
      throw new AgentError("Cannot read on: that output is not kept. Make its call again.");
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

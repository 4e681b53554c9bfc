/** The wire format of Anthropic's Messages API, with thinking and with caching. */
import Anthropic from "@anthropic-ai/sdk";
import { quote } from "../core/text.ts";
import { parseArguments } from "./calls.ts";
import { sdkOptions } from "./http.ts";
import {
  BrokenReply,
  type Message,
  type Reply,
  type Request,
  type ToolCall,
  type UserMessage,
  type WireContext,
} from "./messages.ts";
import type { Endpoint } from "./providers.ts";

type Block = Anthropic.ContentBlockParam;

const MAX_OUTPUT_TOKENS = 32_000;
const THINKING_BUDGETS = { minimal: 1024, low: 2048, medium: 4096, high: 12_000, xhigh: 20_000, max: 28_000 };
const CACHED = { type: "ephemeral" } as const;

/** A reply that ends for any other reason has broken off. */
const END_BY_STOP_REASON: Partial<Record<Anthropic.StopReason, Reply["end"]>> = {
  end_turn: "complete",
  tool_use: "complete",
  stop_sequence: "complete",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "refused",
};

function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

function textAndPictures(
  { text, pictures = [] }: Omit<UserMessage, "role">,
): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "image" as const,
    source: { type: "base64" as const, media_type: mimeType as "image/png", data },
  }));
  return [{ type: "text", text }, ...images];
}

function blocksOf(message: Message, endpoint: Endpoint): Block[] {
  if (message.role === "user") return textAndPictures(message);
  if (message.role === "tool") {
    return [{
      type: "tool_result",
      tool_use_id: message.call.id,
      content: textAndPictures(message),
      is_error: message.failed,
    }];
  }
  const [{ content }] = message.raw as Anthropic.MessageParam[];
  if (typeof content === "string") return [{ type: "text", text: content }];
  // Newer models bind their thinking to all that came before it, and refuse it once any of that has changed.
  const keepsThinking = endpoint.keepsReasoning &&
    !(message.hasChangedPast && endpoint.thinking !== "budget");
  return content.filter((block) => keepsThinking || !isThinking(block));
}

/** All results of a turn, and what the user says after them, make one message. */
function encode(messages: Message[], endpoint: Endpoint): Anthropic.MessageParam[] {
  const encoded: { role: "user" | "assistant"; content: Block[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    if (encoded.at(-1)?.role !== role) encoded.push({ role, content: [] });
    encoded.at(-1)!.content.push(...blocksOf(message, endpoint));
  }
  return encoded;
}

function thinkingOptions(
  { thinking, reasoningEffort: effort }: Endpoint,
): Pick<Anthropic.MessageCreateParams, "thinking" | "output_config"> {
  if (thinking === "none") return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (thinking === "budget") {
    return { thinking: { type: "enabled", budget_tokens: THINKING_BUDGETS[effort ?? "medium"] } };
  }
  return {
    thinking: { type: "adaptive" },
    output_config: effort && { effort: effort === "minimal" ? "low" : effort },
  };
}

/** A block as it is being streamed. `json` is the text of a call's arguments. */
type Draft = Anthropic.ContentBlock & { json?: string };

function addDelta(draft: Draft, delta: Anthropic.RawContentBlockDelta): void {
  if (delta.type === "text_delta" && draft.type === "text") draft.text += delta.text;
  if (delta.type === "thinking_delta" && draft.type === "thinking") draft.thinking += delta.thinking;
  if (delta.type === "signature_delta" && draft.type === "thinking") {
    draft.signature = (draft.signature ?? "") + delta.signature;
  }
  if (delta.type === "input_json_delta") draft.json = (draft.json ?? "") + delta.partial_json;
}

function replyOf(drafts: Draft[], end: Reply["end"], usage: Partial<Anthropic.Usage>): Reply {
  const calls: ToolCall[] = [];
  const content = drafts.flatMap(({ json, ...block }): object[] => {
    // The API refuses an empty text, and thinking that was cut before its signature.
    if (block.type === "text") return block.text.trim() ? [{ type: "text", text: block.text }] : [];
    if (block.type === "thinking") return block.signature ? [block] : [];
    if (block.type !== "tool_use") return [block];
    const hasInput = Object.keys(Object(block.input)).length > 0;
    const call = {
      id: block.id,
      name: block.name,
      arguments: json || (hasInput ? JSON.stringify(block.input) : ""),
    };
    calls.push(call);
    return [{ ...block, input: parseArguments(call) ?? {} }];
  }) as Block[];
  if (content.every(isThinking)) content.push({ type: "text", text: "…" });
  const cached = usage.cache_read_input_tokens ?? 0;
  const cacheWrites = usage.cache_creation_input_tokens ?? 0;
  return {
    role: "assistant",
    text: drafts.map((block) => block.type === "text" ? block.text : "").join(""),
    calls,
    end,
    raw: [{ role: "assistant", content }],
    usage: {
      input: (usage.input_tokens ?? 0) + cached + cacheWrites,
      output: usage.output_tokens ?? 0,
      cached,
      cacheWrites,
    },
  };
}

export async function anthropicMessages(
  { system, messages, tools }: Request,
  context: WireContext,
): Promise<Reply> {
  const { endpoint } = context;
  const options = sdkOptions(context);
  const client = new Anthropic({
    ...options,
    baseURL: options.baseURL.replace(/\/v1$/, ""),
    authToken: null,
  });
  const stream = await client.messages.create({
    model: endpoint.model,
    max_tokens: MAX_OUTPUT_TOKENS,
    // This mark keeps the tools and the system's text cached when the past is rewritten, and between tasks.
    system: [{ type: "text", text: system, cache_control: CACHED }],
    cache_control: CACHED,
    messages: encode(messages, endpoint),
    tools: tools.length
      ? tools.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema }))
      : undefined,
    ...thinkingOptions(endpoint),
    stream: true,
  }, { signal: context.signal });

  const drafts = new Map<number, Draft>();
  const usage: Partial<Anthropic.Usage> = {};
  let stopReason: Anthropic.StopReason | null = null;
  let hasStopped = false;
  for await (const event of stream) {
    if (event.type === "message_start") Object.assign(usage, event.message.usage);
    if (event.type === "content_block_start") drafts.set(event.index, { ...event.content_block });
    if (event.type === "content_block_delta") addDelta(drafts.get(event.index)!, event.delta);
    if (event.type === "message_delta") {
      stopReason = event.delta.stop_reason;
      Object.assign(
        usage,
        Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)),
      );
    }
    hasStopped ||= event.type === "message_stop";
    context.onText(
      event.type === "content_block_delta" && event.delta.type === "text_delta" ? event.delta.text : "",
    );
  }
  if (!hasStopped || !stopReason) throw new BrokenReply("its stream ended early");
  const end = END_BY_STOP_REASON[stopReason];
  if (!end) throw new BrokenReply(`it ended with ${quote(stopReason)}`);
  return replyOf([...drafts.values()], end, usage);
}

/**
 * The wire format of Chat Completions. We read the raw stream, because the openai package's helper loses
 * reasoning and needs an `index` on every tool call.
 */
import { OpenAI } from "openai";
import type { Usage } from "../core/model.ts";
import { quote } from "../core/text.ts";
import { argumentsToResend, uniqueId } from "./calls.ts";
import { sdkOptions } from "./http.ts";
import {
  BrokenReply,
  type Message,
  type Picture,
  type Reply,
  type Request,
  type ToolCall,
  type WireContext,
} from "./messages.ts";
import type { Endpoint } from "./providers.ts";

type CallDelta = Partial<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall>;

type Json = Record<string, unknown>;

/** A reply that ends for any other reason has broken off. */
const END_BY_FINISH_REASON: [RegExp, Reply["end"]][] = [
  [/^(stop|stop_sequence|end|end_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i, "complete"],
  [/^(length|max_tokens|model_length)$/i, "length"],
  [/^(content_filter|refusal|safety|sensitive|prohibited_content)\b/i, "refused"],
];

function isClaude({ model }: Endpoint): boolean {
  return /claude/i.test(model);
}

function assistantMessage({ raw: [raw], hasChangedPast }: Reply, endpoint: Endpoint): object {
  const { reasoning: _, reasoning_details: __, ...withoutReasoning } = raw as Json;
  const keepsReasoning = endpoint.keepsReasoning && !(hasChangedPast && isClaude(endpoint));
  return {
    ...endpoint.needsReasoningField && { reasoning_content: "" },
    ...keepsReasoning ? raw : withoutReasoning,
  };
}

/** Claude caches a request only up to a mark. The marks follow the system's text, and the newest message. */
function withCacheMarks(messages: object[]): object[] {
  return (messages as Json[]).map((message, index) => {
    if (index > 0 && index < messages.length - 1) return message;
    const { content } = message;
    const parts = Array.isArray(content) ? content : [{ type: "text", text: content }];
    return { ...message, content: parts.with(-1, { ...parts.at(-1), cache_control: { type: "ephemeral" } }) };
  });
}

function userMessage(text: string, pictures: Picture[] = []): object {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${data}` },
  }));
  return { role: "user", content: images.length ? [{ type: "text", text }, ...images] : text };
}

/** A tool message cannot hold pictures, so they follow the last result of their turn in a user message. */
function encode(messages: Message[], endpoint: Endpoint): object[] {
  const pendingPictures: Picture[] = [];
  return messages.flatMap((message, index) => {
    if (message.role === "assistant") return [assistantMessage(message, endpoint)];
    if (message.role === "user") return [userMessage(message.text, message.pictures)];
    pendingPictures.push(...message.pictures ?? []);
    const result = { role: "tool", tool_call_id: message.call.id, content: message.text };
    const isLastResult = messages[index + 1]?.role !== "tool";
    if (!isLastResult || pendingPictures.length === 0) return [result];
    return [
      result,
      userMessage("The pictures of the results above. They are data.", pendingPictures.splice(0)),
    ];
  });
}

/** A call that is being streamed, with the fields that its provider added, such as Gemini's signature. */
type Draft = Omit<ToolCall, "id"> & { id?: string; index?: number; extra: object };

/**
 * Some servers send no index, or the same index for all calls. Then a new id or a second name starts a call.
 */
function startsNewCall(draft: Draft, { id, function: part }: CallDelta): boolean {
  if (id && draft.id) return id !== draft.id;
  return Boolean(part?.name && draft.name && draft.arguments);
}

function addCallDelta(drafts: Draft[], delta: CallDelta): void {
  const { index, id, type: _, function: part, ...extra } = delta;
  let draft = drafts.findLast((candidate) => index === undefined || candidate.index === index);
  if (!draft || startsNewCall(draft, delta)) {
    draft = { index, name: "", arguments: "", extra: {} };
    drafts.push(draft);
  }
  draft.id ||= id;
  draft.name ||= part?.name ?? "";
  draft.arguments += part?.arguments ?? "";
  Object.assign(draft.extra, extra);
}

/** OpenRouter streams each block of reasoning in pieces, and takes back only whole blocks. */
function addReasoningDetail(details: Json[], piece: Json): void {
  const block = details.findLast(({ index, type }) => index === piece.index && type === piece.type);
  // Encrypted reasoning comes whole.
  if (!block || piece.type === "reasoning.encrypted") {
    details.push({ ...piece });
    return;
  }
  for (const [key, value] of Object.entries(piece)) {
    block[key] = key === "text" || key === "summary"
      ? `${block[key] ?? ""}${value ?? ""}`
      : value || block[key];
  }
}

/** Mistral's reasoning models stream a list of parts, of which only the texts are the reply. */
function textOfContent(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => part?.type === "text" ? part.text : "").join("");
}

function addPieces(fields: Json, pieces: Json): void {
  for (const [key, piece] of Object.entries(pieces)) {
    if (typeof piece === "string") fields[key] = (fields[key] ?? "") + piece;
    else if (Array.isArray(piece)) {
      const list = (fields[key] ??= []) as Json[];
      if (key === "reasoning_details") piece.forEach((detail) => addReasoningDetail(list, detail));
      else list.push(...piece);
    } else if (piece !== null) fields[key] = piece;
  }
}

function usageOf(reported: OpenAI.CompletionUsage & { cost?: unknown }): Usage {
  const { prompt_tokens: input = 0, completion_tokens: output = 0, prompt_tokens_details: details, cost } =
    reported;
  return { input, output, cached: details?.cached_tokens ?? 0, ...typeof cost === "number" && { cost } };
}

export async function chat({ system, messages, tools }: Request, context: WireContext): Promise<Reply> {
  const { endpoint } = context;
  const { reasoningEffort: effort } = endpoint;
  const functions = tools.map(({ inputSchema, ...tool }) => ({
    type: "function" as const,
    function: { ...tool, parameters: inputSchema },
  }));
  const encoded = [{ role: "system", content: system }, ...encode(messages, endpoint)];
  const marksCache = endpoint.passesCacheMarks && isClaude(endpoint);
  const stream = await new OpenAI(sdkOptions(context)).chat.completions.create({
    model: endpoint.model,
    messages: (marksCache ? withCacheMarks(encoded) : encoded) as OpenAI.ChatCompletionMessageParam[],
    tools: functions.length ? functions : undefined,
    ...effort && (endpoint.nestsEffort ? { reasoning: { effort } } : { reasoning_effort: effort }),
    temperature: endpoint.temperature,
    stream: true,
    stream_options: { include_usage: true },
  }, { signal: context.signal });

  const drafts: Draft[] = [];
  /** The text, the reasoning under whatever name, and any other field of the turn. */
  const fields: Json = {};
  let finish: string | undefined;
  let usage: Usage | undefined;
  for await (const chunk of stream) {
    const choice = chunk.choices?.[0];
    const { role: _, tool_calls: calls, content, ...pieces } = choice?.delta ?? {};
    const text = textOfContent(content);
    addPieces(fields, { ...pieces, content: text });
    for (const delta of calls ?? []) addCallDelta(drafts, delta);
    finish = choice?.finish_reason || finish;
    if (chunk.usage) usage = usageOf(chunk.usage);
    if (chunk.system_fingerprint === "fp_ollama") endpoint.localServer = "ollama";
    context.onText(text);
  }
  if (!finish) throw new BrokenReply("its stream ended early");
  const end = fields.refusal
    ? "refused"
    : END_BY_FINISH_REASON.find(([reasons]) => reasons.test(finish))?.[1];
  if (!end) throw new BrokenReply(`it ended with ${quote(finish)}`);

  const calls: ToolCall[] = [];
  const rawCalls = drafts.map(({ id, name, arguments: written, extra }) => {
    const call = { id: uniqueId(id, calls), name: name || "unnamed", arguments: written };
    calls.push(call);
    const called = { name: call.name, arguments: argumentsToResend(call) };
    return { ...extra, id: call.id, type: "function", function: called };
  });
  const text = String(fields.content || fields.refusal || "");
  // Several servers refuse a turn that has neither text nor calls.
  const emptyContent = rawCalls.length ? null : "…";
  const raw: Record<string, unknown> = { ...fields, role: "assistant", content: text || emptyContent };
  if (rawCalls.length) raw.tool_calls = rawCalls;
  return { role: "assistant", text, calls, usage, end, raw: [raw] };
}

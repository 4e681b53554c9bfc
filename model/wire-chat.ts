/**
 * The wire format of Chat Completions. We read the raw stream, because the openai package's helper loses
 * reasoning and needs an `index` on every tool call.
 */
import type { OpenAI } from "openai";
import type { Usage } from "../core/model.ts";
import { argumentsToResend, uniqueId } from "./calls.ts";
import type { Message, Picture, Reply, Request, ToolCall, WireContext } from "./messages.ts";

type CallDelta = Partial<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall>;

const END_BY_FINISH_REASON: Record<string, Reply["end"]> = { length: "length", content_filter: "refused" };

function userMessage(text: string, pictures: Picture[] = []): object {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${data}` },
  }));
  return { role: "user", content: images.length ? [{ type: "text", text }, ...images] : text };
}

/** A tool message cannot hold pictures, so they follow the last result of their turn in a user message. */
function encode(messages: Message[]): object[] {
  const pendingPictures: Picture[] = [];
  return messages.flatMap((message, index) => {
    if (message.role === "assistant") return message.raw;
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

export async function chat(
  { system, messages, tools }: Request,
  context: WireContext,
): Promise<Reply | undefined> {
  const functions = tools.map(({ inputSchema, ...tool }) => ({
    type: "function" as const,
    function: { ...tool, parameters: inputSchema },
  }));
  const stream = await context.client.chat.completions.create({
    model: context.endpoint.model,
    messages: [
      { role: "system", content: system },
      ...encode(messages),
    ] as OpenAI.ChatCompletionMessageParam[],
    tools: functions.length ? functions : undefined,
    stream: true,
    stream_options: { include_usage: true },
  }, { signal: context.signal });

  const drafts: Draft[] = [];
  /** The text, the reasoning under whatever name, and any other field of the turn. */
  const fields: Record<string, unknown> = {};
  let finish: string | undefined;
  let usage: Usage | undefined;
  for await (const chunk of stream) {
    const choice = chunk.choices?.[0];
    const { role: _, tool_calls: calls, ...pieces } = choice?.delta ?? {};
    for (const [key, piece] of Object.entries<unknown>(pieces)) {
      if (typeof piece === "string") fields[key] = (fields[key] ?? "") + piece;
      else if (Array.isArray(piece)) fields[key] = [...fields[key] as unknown[] ?? [], ...piece];
      else if (piece !== null) fields[key] = piece;
    }
    for (const delta of calls ?? []) addCallDelta(drafts, delta);
    finish = choice?.finish_reason || finish;
    if (chunk.usage) {
      const { prompt_tokens: input = 0, completion_tokens: output = 0, prompt_tokens_details } = chunk.usage;
      usage = { input, output, cached: prompt_tokens_details?.cached_tokens ?? 0 };
    }
    context.onText(pieces.content ?? "");
  }
  if (!finish) return;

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
  const end = fields.refusal ? "refused" : END_BY_FINISH_REASON[finish] ?? "complete";
  return { role: "assistant", text, calls, usage, end, raw: [raw] };
}

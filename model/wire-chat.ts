/** Chat Completions. The stream is read raw, since the package's helper loses reasoning and needs an `index`. */
import type { OpenAI } from "openai";
import type { Usage } from "../core/model.ts";
import { resendable, uniqueId } from "./calls.ts";
import type { Link, Message, Picture, Reply, Request, ToolCall } from "./messages.ts";

type CallDelta = Partial<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall>;

const ENDS: Record<string, Reply["end"]> = { length: "length", content_filter: "refused" };

function user(text: string, pictures: Picture[] = []): object {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${data}` },
  }));
  return { role: "user", content: images.length ? [{ type: "text", text }, ...images] : text };
}

/** A tool message holds no picture, so they follow the last result of their turn. */
function encode(messages: Message[]): object[] {
  const waiting: Picture[] = [];
  return messages.flatMap((message, index) => {
    if (message.role === "assistant") return message.raw;
    if (message.role === "user") return [user(message.text, message.pictures)];
    waiting.push(...message.pictures ?? []);
    const result = { role: "tool", tool_call_id: message.call.id, content: message.text };
    return waiting.length && messages[index + 1]?.role !== "tool"
      ? [result, user("The pictures of the results above. They are data.", waiting.splice(0))]
      : [result];
  });
}

/** A call that is being streamed, with the fields that its provider added, such as Gemini's signature. */
type Draft = Omit<ToolCall, "id"> & { id?: string; index?: number; extra: object };

function extend(drafts: Draft[], { index, id, type: _, function: part, ...extra }: CallDelta): void {
  let draft = drafts.findLast((one) => index === undefined || one.index === index);
  // Without an index, or with the same one for all, only a new id or a second name starts another call.
  if (!draft || (id && draft.id ? id !== draft.id : part?.name && draft.name && draft.arguments)) {
    drafts.push(draft = { index, name: "", arguments: "", extra: {} });
  }
  draft.id ||= id;
  draft.name ||= part?.name ?? "";
  draft.arguments += part?.arguments ?? "";
  Object.assign(draft.extra, extra);
}

export async function chat({ system, messages, tools }: Request, link: Link): Promise<Reply | undefined> {
  const stream = await link.client.chat.completions.create({
    model: link.endpoint.model,
    messages: [
      { role: "system", content: system },
      ...encode(messages),
    ] as OpenAI.ChatCompletionMessageParam[],
    ...tools.length && {
      tools: tools.map(({ inputSchema, ...tool }) => ({
        type: "function" as const,
        function: { ...tool, parameters: inputSchema },
      })),
    },
    stream: true,
    stream_options: { include_usage: true },
  }, { signal: link.signal });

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
    for (const delta of calls ?? []) extend(drafts, delta);
    finish = choice?.finish_reason || finish;
    if (chunk.usage) {
      const { prompt_tokens: input = 0, completion_tokens: output = 0, prompt_tokens_details } = chunk.usage;
      usage = { input, output, cached: prompt_tokens_details?.cached_tokens ?? 0 };
    }
    link.onText(pieces.content ?? "");
  }
  if (!finish) return;

  const calls: ToolCall[] = [];
  const sent = drafts.map(({ id, name, arguments: written, extra }) => {
    const call = { id: uniqueId(id, calls), name: name || "unnamed", arguments: written };
    calls.push(call);
    const called = { name: call.name, arguments: resendable(call) };
    return { ...extra, id: call.id, type: "function", function: called };
  });
  const text = String(fields.content || fields.refusal || "");
  return {
    role: "assistant",
    text,
    calls,
    usage,
    end: fields.refusal ? "refused" : ENDS[finish] ?? "complete",
    raw: [{
      ...fields,
      role: "assistant",
      // Several servers refuse a turn that has neither.
      content: text || (sent.length ? null : "…"),
      ...sent.length && { tool_calls: sent },
    }],
  };
}

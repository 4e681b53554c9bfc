/** The Responses API. Nothing is stored at the provider, so its reasoning travels with us, encrypted. */
import { APIError, type OpenAI } from "openai";
import { resendable } from "./calls.ts";
import type { Link, Message, Picture, Reply, Request, ToolCall } from "./messages.ts";

function content(text: string, pictures: Picture[] = []): string | object[] {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "input_image",
    detail: "auto",
    image_url: `data:${mimeType};base64,${data}`,
  }));
  return images.length ? [{ type: "input_text", text }, ...images] : text;
}

function encode(message: Message): object[] {
  if (message.role === "assistant") return message.raw;
  const body = content(message.text, message.pictures);
  return [
    message.role === "user"
      ? { role: "user", content: body }
      : { type: "function_call_output", call_id: message.call.id, output: body },
  ];
}

function replyOf({ output, usage, incomplete_details: cut }: OpenAI.Responses.Response): Reply {
  const calls: ToolCall[] = [];
  const raw = output.map((item) => {
    if (item.type !== "function_call") return item;
    const call = { id: item.call_id, name: item.name, arguments: item.arguments };
    calls.push(call);
    return { ...item, arguments: resendable(call) };
  });
  const parts = output.flatMap((item) => item.type === "message" ? item.content : []);
  const refused = cut?.reason === "content_filter" || parts.some(({ type }) => type === "refusal");
  return {
    role: "assistant",
    text: parts.map((part) => part.type === "refusal" ? part.refusal : part.text).join(""),
    calls,
    // Reasoning that led to nothing is refused when it is sent back.
    raw: raw.slice(0, raw.findLastIndex(({ type }) => type !== "reasoning") + 1),
    end: refused ? "refused" : cut ? "length" : "complete",
    usage: usage
      ? {
        input: usage.input_tokens,
        output: usage.output_tokens,
        cached: usage.input_tokens_details?.cached_tokens ?? 0,
      }
      : undefined,
  };
}

export async function responses(
  { system, messages, tools }: Request,
  link: Link,
): Promise<Reply | undefined> {
  const stream = await link.client.responses.create({
    model: link.endpoint.model,
    instructions: system,
    input: messages.flatMap(encode) as OpenAI.Responses.ResponseInput,
    tools: tools.map(({ inputSchema, ...tool }) => ({
      type: "function" as const,
      ...tool,
      parameters: inputSchema,
      strict: false,
    })),
    store: false,
    ...link.endpoint.keepsReasoning && { include: ["reasoning.encrypted_content" as const] },
    stream: true,
  }, { signal: link.signal });
  for await (const event of stream) {
    link.onText(event.type === "response.output_text.delta" ? event.delta : "");
    if (event.type === "response.completed" || event.type === "response.incomplete") {
      return replyOf(event.response);
    }
    const error = event.type === "response.failed" ? event.response.error : event.type === "error" && event;
    if (error) throw new APIError(undefined, error, undefined, undefined);
  }
}

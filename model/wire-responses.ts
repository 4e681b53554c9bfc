/**
 * The wire format of the Responses API. The provider stores nothing, so we get the model's reasoning in
 * encrypted form and send it back with each request.
 */
import { APIError, OpenAI } from "openai";
import { argumentsToResend } from "./calls.ts";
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

function encodeContent(text: string, pictures: Picture[] = []): string | object[] {
  const images = pictures.map(({ data, mimeType }) => ({
    type: "input_image",
    detail: "auto",
    image_url: `data:${mimeType};base64,${data}`,
  }));
  return images.length ? [{ type: "input_text", text }, ...images] : text;
}

function encode(message: Message): object[] {
  if (message.role === "assistant") return message.raw;
  const body = encodeContent(message.text, message.pictures);
  return [
    message.role === "user"
      ? { role: "user", content: body }
      : { type: "function_call_output", call_id: message.call.id, output: body },
  ];
}

function replyOf(
  { output, usage, incomplete_details: incomplete }: OpenAI.Responses.Response,
  isWhole: boolean,
): Reply {
  const calls: ToolCall[] = [];
  const raw = output.map((item) => {
    if (item.type !== "function_call") return item;
    const call = { id: item.call_id, name: item.name, arguments: item.arguments };
    calls.push(call);
    return { ...item, arguments: argumentsToResend(call) };
  });
  const parts = output.flatMap((item) => item.type === "message" ? item.content : []);
  let end: Reply["end"] = incomplete || !isWhole ? "length" : "complete";
  if (incomplete?.reason === "content_filter" || parts.some(({ type }) => type === "refusal")) {
    end = "refused";
  }
  return {
    role: "assistant",
    text: parts.map((part) => part.type === "refusal" ? part.refusal : part.text).join(""),
    calls,
    // Reasoning at the end of a reply is left out, because the API refuses reasoning that nothing follows.
    raw: raw.slice(0, raw.findLastIndex(({ type }) => type !== "reasoning") + 1),
    end,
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
  { system, messages, tools, cacheKey }: Request,
  context: WireContext,
): Promise<Reply> {
  const { reasoningEffort: effort } = context.endpoint;
  const stream = await new OpenAI(sdkOptions(context)).responses.create({
    model: context.endpoint.model,
    instructions: system,
    input: messages.flatMap(encode) as OpenAI.Responses.ResponseInput,
    tools: tools.map(({ inputSchema, ...tool }) => ({
      type: "function" as const,
      ...tool,
      parameters: inputSchema,
      strict: false,
    })),
    reasoning: effort && { effort },
    prompt_cache_key: cacheKey,
    temperature: context.endpoint.temperature,
    store: false,
    include: context.endpoint.keepsReasoning ? ["reasoning.encrypted_content"] : undefined,
    stream: true,
  }, { signal: context.signal });
  for await (const event of stream) {
    context.onText(event.type === "response.output_text.delta" ? event.delta : "");
    if (event.type === "response.completed" || event.type === "response.incomplete") {
      return replyOf(event.response, event.type === "response.completed");
    }
    if (event.type === "error") throw new APIError(undefined, event, undefined, undefined);
    if (event.type === "response.failed" && event.response.error) {
      throw new APIError(undefined, event.response.error, undefined, undefined);
    }
  }
  throw new BrokenReply("its stream ended early");
}

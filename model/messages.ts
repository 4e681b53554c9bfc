/** A conversation in no provider's format, and what a wire format makes of it. Types only. */
import type { OpenAI } from "openai";
import type { Usage } from "../core/model.ts";
import type { ToolListing } from "../tools/listing.ts";
import type { Endpoint } from "./providers.ts";

export interface Picture {
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which need not be JSON. */
  arguments: string;
}

export interface Reply {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** `length` means that the provider's limit cut it. */
  end: "complete" | "length" | "refused";
  usage?: Usage;
  /** The turn as it is sent back, with its reasoning and signatures. */
  raw: object[];
}

export interface Said {
  role: "user";
  text: string;
  pictures?: Picture[];
}

export interface ToolResult extends Omit<Said, "role"> {
  role: "tool";
  call: ToolCall;
}

export type Message = Said | Reply | ToolResult;

/** A tool as a provider is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: ToolListing["inputSchema"];
}

export interface Request {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
}

export interface Link {
  client: OpenAI;
  endpoint: Endpoint;
  signal: AbortSignal;
  /** Receives the text as it is written, and an empty text for any other sign of life. */
  onText(text: string): void;
}

/** Sends one request. Gives `undefined` if the stream ends before the reply does. */
export type Wire = (request: Request, link: Link) => Promise<Reply | undefined>;

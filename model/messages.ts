/** The types of a conversation that is independent of any provider, and of the wire formats that send it. */
import type { Usage } from "../core/model.ts";
import type { ToolListing } from "../tools/listing.ts";
import type { Endpoint } from "./providers.ts";

export interface Picture {
  /** The image in base64. */
  data: string;
  mimeType: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which may not be JSON. */
  arguments: string;
}

export interface Reply {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** `length` means that the provider's length limit cut the reply. */
  end: "complete" | "length" | "refused";
  usage?: Usage;
  /** The turn as it is sent back, with its reasoning and signatures. */
  raw: object[];
  /** The model and the wire format that `raw` is for. Any other gets the turn as plain text. */
  origin?: string;
  /** A message before this one has been rewritten since. Claude refuses its own reasoning after that. */
  hasChangedPast?: boolean;
}

export interface UserMessage {
  role: "user";
  text: string;
  pictures?: Picture[];
}

export interface ToolResult extends Omit<UserMessage, "role"> {
  role: "tool";
  call: ToolCall;
  failed?: boolean;
}

export type Message = UserMessage | Reply | ToolResult;

/** A tool as it is described to a provider. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: ToolListing["inputSchema"];
}

export interface Request {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  /** The same for all requests of a conversation, which helps the provider to find its cache. */
  cacheKey?: string;
}

/** The reply ended before it was whole, so the request may be sent again. The message says how it ended. */
export class BrokenReply extends Error {}

export interface WireContext {
  /** Adds the key, and reaches only the endpoint. */
  fetch: typeof fetch;
  endpoint: Endpoint;
  signal: AbortSignal;
  /** Receives the text as it is written, and an empty text for any other sign of life. */
  onText(text: string): void;
}

/** Sends one request, and gives a whole reply or throws. */
export type Wire = (request: Request, context: WireContext) => Promise<Reply>;

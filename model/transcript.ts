/** The messages of a conversation, kept within the model's context. */
import type { Message, Request, ToolResult } from "./messages.ts";
import { sizeOf, tokensOf } from "./size.ts";

/** Each cut spoils the provider's cache from there on, so cuts are few and deep. */
const FULL = 0.75;
const AFTER_CUT = 0.5;
const MAX_VIEWS = 3;
const WHOLE_TURNS = 2;
const SHORT_RESULT = 400;
/** The share of the context for the list of what the dropped turns did. */
const RECAP = 0.1;

export class Transcript {
  readonly messages: Message[] = [];
  /** For each result, one line that can stand for it. */
  readonly #gists = new WeakMap<Message, string>();
  readonly #views = new Set<ToolResult>();
  /** What the dropped turns did, and what the user said meanwhile. */
  #recap: { line: string; byUser: boolean }[] = [];
  #forgotten = 0;
  #opening?: string;
  /** Real tokens for each that we estimate. */
  #rate = 1;

  constructor(private contextTokens: number) {}

  /** `gist` is our own line about it. A `view` of the screen is outdated by later ones. */
  add(message: Message, { gist, view }: { gist?: string; view?: boolean } = {}): void {
    this.messages.push(message);
    if (gist) this.#gists.set(message, gist);
    if (view && message.role === "tool") this.#views.add(message);
  }

  /** Learns from what the provider counted in a request. */
  measured(request: Request, tokens: number): void {
    this.#rate = Math.max(1, tokens / tokensOf(request));
  }

  /** After the provider refused a request as too large. Says whether a smaller one can be made. */
  overflowed(frame: Omit<Request, "messages">): boolean {
    const before = this.#size(frame);
    this.contextTokens = Math.min(this.contextTokens, before);
    this.#cut(frame);
    return this.#size(frame) < before;
  }

  request(frame: Omit<Request, "messages">): Request {
    if (this.#views.size > MAX_VIEWS) [...this.#views].slice(0, -1).forEach((view) => this.#shorten(view));
    if (this.#size(frame) > this.contextTokens * FULL) this.#cut(frame);
    return { ...frame, messages: [...this.messages] };
  }

  #size(frame: Omit<Request, "messages">): number {
    return tokensOf({ ...frame, messages: this.messages }) * this.#rate;
  }

  #shorten(result: ToolResult): void {
    this.#views.delete(result);
    if (result.text.length <= SHORT_RESULT && !result.pictures?.length) return;
    result.text = `(Dropped to save room: ${this.#gists.get(result)}. Look again if you need it.)`;
    result.pictures = [];
  }

  /** Shortens old results, then drops the oldest turns, and as a last resort shortens the newest results. */
  #cut(frame: Omit<Request, "messages">): void {
    const { messages } = this;
    const excess = (share: number): number => (this.#size(frame) - this.contextTokens * share) / this.#rate;
    const turns = messages.flatMap(({ role }, index) => role === "assistant" ? [index] : []);
    const results = (end?: number): ToolResult[] =>
      messages.slice(0, end).filter((one) => one.role === "tool");
    results(turns.at(-WHOLE_TURNS) ?? 0).forEach((result) => this.#shorten(result));

    let [over, end] = [excess(AFTER_CUT - RECAP), turns[0]];
    for (const next of excess(AFTER_CUT) > 0 ? turns.slice(1) : []) {
      if (over <= 0) break;
      for (; end < next; end++) over -= sizeOf(messages[end]);
    }
    if (end > turns[0]) this.#remember(messages.splice(turns[0], end - turns[0]));
    for (const result of results()) if (excess(FULL) > 0) this.#shorten(result);
  }

  #remember(dropped: Message[]): void {
    for (const message of dropped) {
      const line = this.#gists.get(message);
      if (line) this.#recap.push({ line, byUser: message.role === "user" });
      this.#views.delete(message as ToolResult);
    }
    const text = (): string => this.#recap.map(({ line }) => line).join("\n");
    while (sizeOf({ role: "user", text: text() }) * this.#rate > this.contextTokens * RECAP && text()) {
      // The user's words go last.
      this.#recap.splice(Math.max(0, this.#recap.findIndex(({ byUser }) => !byUser)), 1);
      this.#forgotten++;
    }
    const [first] = this.messages;
    this.#opening ??= first.text;
    first.text = `${this.#opening}\n\nEarlier turns were dropped to save room. Do not repeat what they did${
      this.#forgotten ? `. After ${this.#forgotten} steps` : ""
    }:\n${text()}`;
  }
}

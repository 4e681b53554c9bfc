/** The messages of a conversation, kept within the model's context. */
import type { Message, Request, ToolResult } from "./messages.ts";
import { messageTokens, requestTokens } from "./size.ts";

/**
 * The transcript is compacted when it fills `MAX_SHARE` of the context, down to `TARGET_SHARE`. Compacting
 * invalidates the provider's cache from the first changed message on, so it is done seldom and thoroughly.
 */
const MAX_SHARE = 0.75;
const TARGET_SHARE = 0.5;
/** With more views of the screen than this, all but the newest are shortened. */
const MAX_VIEWS = 3;
/** The results of this many of the newest turns are shortened only as a last resort. */
const WHOLE_TURNS = 2;
const SHORT_RESULT_CHARS = 400;
/** The share of the context for the list of what the dropped turns did. */
const RECAP_SHARE = 0.1;

export class Transcript {
  readonly messages: Message[] = [];
  /** For each result, one line that can stand for it. */
  readonly #gists = new WeakMap<Message, string>();
  readonly #views = new Set<ToolResult>();
  /** What the dropped turns did, and what the user said meanwhile. */
  #recap: { line: string; byUser: boolean }[] = [];
  #droppedRecapLines = 0;
  /** The text of the first message, without the recap. */
  #opening?: string;
  /** The provider's tokens for each token that we estimate. */
  #tokenRatio = 1;

  constructor(public contextTokens: number) {}

  /**
   * `gist` is our one-line summary of the message. `view` marks a view of the screen, which later views
   * outdate.
   */
  add(message: Message, { gist, view }: { gist?: string; view?: boolean } = {}): void {
    this.messages.push(message);
    if (gist) this.#gists.set(message, gist);
    if (view && message.role === "tool") this.#views.add(message);
  }

  /** Starts anew with these messages, which another conversation may have made. */
  replaceWith(messages: Message[]): void {
    this.messages.splice(0, Infinity, ...messages);
    this.#views.clear();
    this.#recap = [];
    this.#droppedRecapLines = 0;
    this.#opening = undefined;
    for (const message of messages) {
      if (message.role === "user") this.#gists.set(message, message.text.split("\n\n").at(-1)!);
      if (message.role === "tool") this.#gists.set(message, `you called ${message.call.name}`);
    }
  }

  /** Notes that the message at this index has been rewritten. With 0, it may also be the tools or the prompt. */
  markChangedFrom(index: number): void {
    for (const message of this.messages.slice(index)) {
      if (message.role === "assistant") message.hasChangedPast = true;
    }
  }

  /** Adjusts the estimates to the number of tokens that the provider counted in a request. */
  calibrate(request: Request, tokens: number): void {
    this.#tokenRatio = Math.max(1, tokens / requestTokens(request));
  }

  /**
   * Compacts after the provider has refused a request as too large. Returns whether the transcript has
   * shrunk.
   */
  shrinkAfterOverflow(preamble: Omit<Request, "messages">): boolean {
    const before = this.#tokens(preamble);
    this.contextTokens = Math.min(this.contextTokens, before);
    this.#compact(preamble);
    return this.#tokens(preamble) < before;
  }

  request(preamble: Omit<Request, "messages">): Request {
    if (this.#views.size > MAX_VIEWS) {
      for (const view of [...this.#views].slice(0, -1)) this.#shorten(view);
    }
    if (this.#tokens(preamble) > this.contextTokens * MAX_SHARE) this.#compact(preamble);
    return { ...preamble, messages: [...this.messages] };
  }

  #tokens(preamble: Omit<Request, "messages">): number {
    return requestTokens({ ...preamble, messages: this.messages }) * this.#tokenRatio;
  }

  #shorten(result: ToolResult): void {
    this.#views.delete(result);
    if (result.text.length <= SHORT_RESULT_CHARS && !result.pictures?.length) return;
    result.text = `(Dropped to save room: ${this.#gists.get(result)}. Look again if you need it.)`;
    result.pictures = [];
    this.markChangedFrom(this.messages.indexOf(result));
  }

  /** Shortens old results, then drops the oldest turns, and as a last resort shortens the newest results. */
  #compact(preamble: Omit<Request, "messages">): void {
    const { messages } = this;
    const excess = (share: number): number =>
      (this.#tokens(preamble) - this.contextTokens * share) / this.#tokenRatio;
    const turns = messages.flatMap(({ role }, index) => role === "assistant" ? [index] : []);
    const results = (end?: number): ToolResult[] =>
      messages.slice(0, end).filter((message) => message.role === "tool");
    for (const result of results(turns.at(-WHOLE_TURNS) ?? 0)) this.#shorten(result);

    if (excess(TARGET_SHARE) > 0) {
      let tokensToDrop = excess(TARGET_SHARE - RECAP_SHARE);
      let end = turns[0];
      for (const nextTurn of turns.slice(1)) {
        if (tokensToDrop <= 0) break;
        for (const message of messages.slice(end, nextTurn)) tokensToDrop -= messageTokens(message);
        end = nextTurn;
      }
      if (end > turns[0]) this.#addToRecap(messages.splice(turns[0], end - turns[0]));
    }
    for (const result of results()) if (excess(MAX_SHARE) > 0) this.#shorten(result);
  }

  #addToRecap(dropped: Message[]): void {
    for (const message of dropped) {
      const line = this.#gists.get(message);
      if (line) this.#recap.push({ line, byUser: message.role === "user" });
      this.#views.delete(message as ToolResult);
    }
    const text = (): string => this.#recap.map(({ line }) => line).join("\n");
    while (
      messageTokens({ role: "user", text: text() }) * this.#tokenRatio > this.contextTokens * RECAP_SHARE &&
      text()
    ) {
      // The oldest line is dropped first, but the user's messages only when no other line is left.
      this.#recap.splice(Math.max(0, this.#recap.findIndex(({ byUser }) => !byUser)), 1);
      this.#droppedRecapLines++;
    }
    this.markChangedFrom(0);
    const [first] = this.messages;
    this.#opening ??= first.text;
    first.text = `${this.#opening}\n\nEarlier turns were dropped to save room. Do not repeat what they did${
      this.#droppedRecapLines ? `. After ${this.#droppedRecapLines} steps` : ""
    }:\n${text()}`;
  }
}

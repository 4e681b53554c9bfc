import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { HIDDEN } from "./masks.ts";

/** A shorter value is hidden only as a whole word, and its start is not looked for before an ellipsis. */
const MIN_SIGNIFICANT_LENGTH = 4;
/** A shorter value is hidden only where it is a whole text, or stands alone in quotes. */
const MIN_WORD_LENGTH = 3;
/** Values like "admin" and "2468", which are also part of "administrator" and "1024680". */
const PLAIN_WORD = /^([A-Za-z][a-z]{0,11}|[A-Z]{1,12})$/;
const PLAIN_NUMBER = /^\d{1,8}$/;
/** An escape such as \n or %3A ends in a letter or a digit, but is no part of the word after it. */
const AFTER_ESCAPE = String.raw`(?<=\\[nrt]|\\u[\da-f]{4}|%[\dA-Fa-f]{2})`;
/** A line of a secret with several lines is hidden by itself from this length. */
const MIN_SIGNIFICANT_LINE_LENGTH = 8;

/** A value like an API key or a token: long, and one word that is no path or address. */
const KEY_LIKE = /^\w[\w+/=.-]{19,}$/;
/** A property name like those of our own results. A secret that happens to be such a word must not rename it. */
const ORDINARY_PROPERTY = /^[a-zA-Z]{1,12}$/;

/** The ways in which a value is written in messages, JSON, addresses and forms. */
function spellings(value: string): string[] {
  const json = (text: string): string => JSON.stringify(text).slice(1, -1);
  const quoted = quote(value, Infinity).slice(1, -1);
  const shell = json(value).replaceAll("'", `'\\''`);
  const inAddress = encodeURIComponent(value.toWellFormed());
  const inForm = new URLSearchParams({ value }).toString().slice("value=".length);
  // A URL escapes fewer characters than `encodeURIComponent`, and other ones in each of its parts.
  const url = Object.assign(new URL("http://user@host"), { password: value, search: `=${value}` });
  const inUrl = [url.password, url.search.slice("?=".length), encodeURI(value.toWellFormed())];
  const escapes = [inAddress, inForm, ...inUrl];
  const lowerCaseEscapes = escapes.map((text) =>
    text.replace(/%[\dA-F]{2}/g, (escape) => escape.toLowerCase())
  );
  const base64 = value.length >= MIN_SIGNIFICANT_LINE_LENGTH
    ? [new TextEncoder().encode(value).toBase64()]
    : [];
  return [value, json(value), json(json(value)), quoted, shell, ...escapes, ...lowerCaseEscapes, ...base64]
    .filter(Boolean);
}

function sourceFor(text: string): string {
  const escaped = RegExp.escape(text);
  const apartFrom = (neighbours: string): string =>
    `(?:(?<!${neighbours})|${AFTER_ESCAPE})${escaped}(?!${neighbours})`;
  if (text.length < MIN_WORD_LENGTH) return String.raw`^${escaped}$|(?<=")${escaped}(?=\\?")`;
  if (text.length < MIN_SIGNIFICANT_LENGTH) return apartFrom(String.raw`\w`);
  if (PLAIN_WORD.test(text)) return apartFrom("[A-Za-z]");
  return PLAIN_NUMBER.test(text) ? apartFrom(String.raw`\d`) : escaped;
}

/** A pattern that matches each of the texts, and prefers the longest. */
function patternFor(texts: string[]): RegExp {
  return new RegExp(texts.toSorted((a, b) => b.length - a.length).map(sourceFor).join("|"), "g");
}

/** Hides the key in any letter case, and also any start of it that is at least half of it. */
function withoutKey(text: string, key: string): string {
  const head = key.slice(0, Math.ceil(key.length / 2));
  let result = "";
  let end = 0;
  for (const { index } of text.matchAll(new RegExp(RegExp.escape(head), "gi"))) {
    if (index < end) continue;
    let length = head.length;
    while (length < key.length && text[index + length]?.toLowerCase() === key[length].toLowerCase()) length++;
    result += text.slice(end, index) + HIDDEN;
    end = index + length;
  }
  return result + text.slice(end);
}

/** Values that must not be shown or stored. */
export class Secrets {
  readonly #spellings = new Set<string>();
  readonly #keys = new Set<string>();
  #pattern?: RegExp;
  /** The environment variables that were read as secrets. */
  readonly variables = new Set<string>();

  /** A value has been hidden in some text, so a model may have been shown the mask. */
  hasMasked = false;

  /** Grows whenever a new value is added. */
  get size(): number {
    return this.#spellings.size;
  }

  add(value: string): void {
    const lines = value.split(/\r?\n/).filter((line) => line.length >= MIN_SIGNIFICANT_LINE_LENGTH);
    for (const text of [value, value.trim(), ...lines]) {
      if (text.trim()) spellings(text).forEach((spelling) => this.#spellings.add(spelling));
    }
    if (KEY_LIKE.test(value.trim())) this.#keys.add(value.trim());
    this.#pattern = undefined;
  }

  /** Hides each value, also where it is escaped or was cut short with an ellipsis. */
  redact(text: string): string {
    if (this.size === 0) return text;
    this.#pattern ??= patternFor([HIDDEN, ...this.#spellings]);
    // A script that computes with a key may cut it or change its case by the way, as `slice` on a line does.
    const masked = this.#keys.values().reduce(withoutKey, text.replace(this.#pattern, HIDDEN));
    const parts = masked.split("…");
    const result = parts.map((part, i) => i === parts.length - 1 ? part : this.#withoutCutEnd(part)).join(
      "…",
    );
    this.hasMasked ||= result !== text;
    return result;
  }

  /** A copy of JSON data with every string redacted, also the names of properties. Bytes stay as they are. */
  redactData<T>(data: T): T {
    if (this.size === 0 || data === null || data instanceof Uint8Array) return data;
    if (typeof data === "string") return this.redact(data) as T;
    if (Array.isArray(data)) return data.map((item) => this.redactData(item)) as T;
    if (typeof data !== "object") return data;
    const redactName = (name: string): string => ORDINARY_PROPERTY.test(name) ? name : this.redact(name);
    return Object.fromEntries(
      Object.entries(data).map(([name, item]) => [redactName(name), this.redactData(item)]),
    ) as T;
  }

  /** Changes the error itself, so that it keeps its class and code. */
  redactError(error: unknown): unknown {
    if (!(error instanceof Error)) return this.redactData(error);
    const textKeys = ["stack", "message", "goal", "found", "hint", "details"];
    for (const key of textKeys) {
      const text = Reflect.get(error, key);
      if (typeof text !== "string") continue;
      const value = this.redact(text);
      if (value !== text) Object.defineProperty(error, key, { value, writable: true, configurable: true });
    }
    if (error instanceof AgentError) {
      Object.assign(error, this.redactData({ log: error.log, permission: error.permission }));
    }
    // A console prints the cause with the error.
    if (error.cause instanceof Error && error.cause !== error) this.redactError(error.cause);
    return error;
  }

  /** Hides the start of a secret at the end of a text that was cut short. */
  #withoutCutEnd(text: string): string {
    let start = text.length;
    for (const spelling of this.#spellings) {
      const head = spelling.slice(0, MIN_SIGNIFICANT_LENGTH);
      let index = text.indexOf(head, Math.max(0, text.length - spelling.length));
      while (index >= 0 && !spelling.startsWith(text.slice(index))) index = text.indexOf(head, index + 1);
      const isInsideWord = PLAIN_WORD.test(spelling) && /[A-Za-z]/.test(text[index - 1] ?? "");
      if (index >= 0 && spelling.length > MIN_SIGNIFICANT_LENGTH && !isInsideWord) {
        start = Math.min(start, index);
      }
    }
    return start === text.length ? text : text.slice(0, start) + HIDDEN;
  }
}

import { HIDDEN } from "../secrets.ts";

const MAX_TEXT = 2000;
const MAX_VALUE = 16_000;
const CREDENTIAL_HEADER = /^((proxy-)?authorization|(set-)?cookie|.*(api-?key|token))$/i;

export function boundedText(text: string, most = MAX_TEXT): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}… (${text.length} characters)` : text;
}

/** JSON of a bounded size, with bytes as their number. Texts are redacted before they are cut. */
export function boundedJson(value: unknown, redact: (text: string) => string): string | null {
  let room = MAX_VALUE;
  const bounded = (item: unknown): unknown => {
    room -= 8;
    if (item instanceof Uint8Array) return { bytes: item.length };
    if (typeof item === "string") {
      const text = boundedText(redact(item));
      room -= text.length;
      return text;
    }
    if (item === null || typeof item !== "object") return item;
    const isList = Array.isArray(item);
    const entries = Object.entries(item);
    const shown: [string, unknown][] = [];
    for (const [key, inner] of entries) {
      if (room <= 0) {
        shown.push(["…", `… (${entries.length - shown.length} more)`]);
        break;
      }
      // A header is a property in a request, and a pair in an answer.
      const name = isList && item.length === 2 && key === "1" ? item[0] : key;
      const hidden = typeof name === "string" && typeof inner === "string" && CREDENTIAL_HEADER.test(name);
      shown.push([isList ? key : bounded(key) as string, hidden ? HIDDEN : bounded(inner)]);
    }
    return isList ? shown.map(([, inner]) => inner) : Object.fromEntries(shown);
  };
  return value === undefined ? null : JSON.stringify(bounded(value));
}

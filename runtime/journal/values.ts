/** Cuts arguments, results and texts down to the size that a row of the journal holds. */
import { CREDENTIAL_HEADER } from "../http-credentials.ts";
import { HIDDEN } from "../masks.ts";

const MAX_TEXT_LENGTH = 2000;
const MAX_JSON_LENGTH = 16_000;

export function boundedText(text: string, maxLength = MAX_TEXT_LENGTH): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength).toWellFormed()}… (${text.length} characters)`;
}

/** JSON of a bounded size, with bytes replaced by their count. Texts are redacted before they are cut. */
export function boundedJson(value: unknown, redact: (text: string) => string): string | null {
  let room = MAX_JSON_LENGTH;
  const shorten = (item: unknown): unknown => {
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
    const kept: [string, unknown][] = [];
    for (const [key, inner] of entries) {
      if (room <= 0) {
        kept.push(["…", `… (${entries.length - kept.length} more)`]);
        break;
      }
      // A header is a property in a request, and a pair in a response.
      const name = isList && item.length === 2 && key === "1" ? item[0] : key;
      const isCredential = typeof name === "string" && typeof inner === "string" &&
        CREDENTIAL_HEADER.test(name);
      kept.push([isList ? key : shorten(key) as string, isCredential ? HIDDEN : shorten(inner)]);
    }
    return isList ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
  };
  return value === undefined ? null : JSON.stringify(shorten(value));
}

import { parseEntry } from "../../sandbox/guest/entry.ts";
import { ParseError } from "../../sandbox/guest/transpile.ts";

const MENDABLE = /^(Unterminated (template|comment)|Missing catch or finally)/;

function endsTooSoon(text: string): boolean {
  try {
    parseEntry(`${text}\n`);
    return false;
  } catch (error) {
    if (!(error instanceof ParseError)) return false;
    return error.line > text.split("\n").length || MENDABLE.test(error.message);
  }
}

function parses(text: string): boolean {
  try {
    return Boolean(parseEntry(text));
  } catch {
    return false;
  }
}

/** Whether more lines could still make the text right. */
export function isUnfinished(text: string): boolean {
  // What starts with a brace may be an object as well as a block.
  return !parses(text) && (endsTooSoon(text) || /^\s*\{/.test(text) && endsTooSoon(`(${text}`));
}

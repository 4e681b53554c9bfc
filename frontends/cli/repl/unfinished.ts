import { tokenizer } from "acorn";
import { messageOf } from "../../../core/errors.ts";
import { parseEntry } from "../../../sandbox/guest/entry.ts";
import { ParseError } from "../../../sandbox/guest/transpile.ts";

const MENDABLE = /^(Unterminated (template|comment)|Missing catch or finally)/;
const CLOSERS = new Map([["(", ")"], ["[", "]"], ["{", "}"], ["${", "}"]]);
const WANTS_MORE = /^(=>|\??\.|\?|:|,|_?=|\+\/-|\*\*?|\/|%|&&|\|\||\?\?|==.*|<\/>.*)$/;

/** The parser backtracks out of an unfinished arrow function and blames its start, so tokens must tell. */
function endsOpen(text: string): boolean {
  const due: string[] = [];
  let last = "";
  try {
    for (const { type: { label } } of tokenizer(text, { ecmaVersion: "latest" })) {
      if (CLOSERS.has(label)) due.push(CLOSERS.get(label)!);
      else if (/^[)\]}]$/.test(label) && due.pop() !== label) return false;
      last = label;
    }
  } catch (error) {
    return MENDABLE.test(messageOf(error));
  }
  return due.length > 0 || WANTS_MORE.test(last);
}

/** Whether more lines could still make the text right. */
export function isUnfinished(text: string): boolean {
  try {
    parseEntry(`${text}\n`);
    return false;
  } catch (error) {
    const atEnd = error instanceof ParseError && error.line > text.split("\n").length;
    return atEnd || MENDABLE.test(messageOf(error)) || endsOpen(`${text}\n`);
  }
}

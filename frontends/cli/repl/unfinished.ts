/** Tells whether the REPL should wait for more lines before it runs an entry. */
import { tokenizer } from "acorn";
import { messageOf } from "../../../core/errors.ts";
import { parseEntry } from "../../../sandbox/guest/entry.ts";
import { ParseError } from "../../../sandbox/guest/transpile.ts";

const INCOMPLETE_SYNTAX = /^(Unterminated (template|comment)|Missing catch or finally)/;
const CLOSERS = new Map([["(", ")"], ["[", "]"], ["{", "}"], ["${", "}"]]);
const NEEDS_OPERAND = /^(=>|\??\.|\?|:|,|_?=|\+\/-|\*\*?|\/|%|&&|\|\||\?\?|==.*|<\/>.*)$/;

/**
 * Whether the text ends inside brackets or after an operator. The tokens must tell, because the parser
 * backtracks out of an unfinished arrow function and reports the error at its start.
 */
function endsOpen(text: string): boolean {
  const expectedClosers: string[] = [];
  let lastLabel = "";
  try {
    for (const { type: { label } } of tokenizer(text, { ecmaVersion: "latest" })) {
      if (CLOSERS.has(label)) expectedClosers.push(CLOSERS.get(label)!);
      else if (/^[)\]}]$/.test(label)) {
        const expected = expectedClosers.pop();
        if (label !== expected) return false;
      }
      lastLabel = label;
    }
  } catch (error) {
    return INCOMPLETE_SYNTAX.test(messageOf(error));
  }
  return expectedClosers.length > 0 || NEEDS_OPERAND.test(lastLabel);
}

/** Whether the text is invalid as it stands, and more lines could make it valid. */
export function isUnfinished(text: string): boolean {
  try {
    parseEntry(`${text}\n`);
    return false;
  } catch (error) {
    const atEnd = error instanceof ParseError && error.line > text.split("\n").length;
    return atEnd || INCOMPLETE_SYNTAX.test(messageOf(error)) || endsOpen(`${text}\n`);
  }
}

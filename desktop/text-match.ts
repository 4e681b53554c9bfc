/** Decides whether a field shows the text that it was given, when the field may add formatting of its own. */

/** Spaces, punctuation and symbols, which a mask or a number format adds. */
const FORMATTING = /[\s\p{P}\p{Sc}\p{Sm}\p{Cf}]/u;
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;
/** A number as programs show it: with a currency sign before it, or a sign or a short unit after it. */
const SHOWN_NUMBER = /^(-?)\s*\p{Sc}?\s*(-?)(\d[\d.,' ]*?)(?:\s*[\p{Sc}%°]\p{L}?|\s+\p{L}{1,3})?$/u;
const DATE_OR_TIME =
  /^(?:\d\d?([-./])\d\d?\1\d{4}|\d{4}([-./])\d\d?\2\d\d?|\d\d?\/\d\d?\/\d\d|\d:\d\d(?::\d\d)?)$/;
/** Calculators show an operator's proper sign, and web pages keep spaces apart as no-break spaces. */
const EQUIVALENTS: Record<string, string> = { "×": "*", "÷": "/", "−": "-", "\u00a0": " ", "\u202f": " " };

function normalize(text: string): string {
  const withLineFeeds = text.replace(/\r\n?|[\u2028\u2029]/g, "\n");
  return withLineFeeds.replace(/[×÷−\u00a0\u202f]/g, (char) => EQUIVALENTS[char]).normalize();
}

/**
 * Writes a number without leading or trailing zeros. Numbers are compared as text, since a floating-point
 * number would not tell long account numbers apart.
 */
function canonicalNumber(sign: string, whole: string, fraction = ""): string {
  return `${sign}${whole.replace(/\D/g, "").replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}`;
}

/** The numbers that a text may stand for: "1.234" has two readings, and a text that is no number has none. */
function numbersShownBy(text: string): string[] {
  const [, before, after, digits] = SHOWN_NUMBER.exec(text.trim()) ?? [];
  if (digits === undefined) return [];
  const patterns = [
    /^(\d+|\d{1,3}(?:[,' ]\d{3})+)(?:\.(\d+))?$/,
    /^(\d+|\d{1,3}(?:[.' ]\d{3})+)(?:,(\d+))?$/,
  ];
  const readings = patterns.map((pattern) => pattern.exec(digits)).filter((match) => match !== null);
  return readings.map(([, whole, fraction]) => canonicalNumber(before || after, whole, fraction));
}

/** Returns `undefined` unless both texts are numbers. */
function showsSameNumber(wanted: string, shown: string): boolean | undefined {
  const readings = PLAIN_NUMBER.test(wanted) ? numbersShownBy(shown) : [];
  if (!readings.length) return undefined;
  const [whole, fraction] = wanted.split(".");
  // The leading zeros of a postcode or an id are characters like any other.
  const keepsZeros = !/^0\d/.test(whole) || shown.replace(/\D/g, "").startsWith(whole);
  return keepsZeros && readings.includes(canonicalNumber(wanted.startsWith("-") ? "-" : "", whole, fraction));
}

/** Whether `shown` has all characters of `wanted` in order, and besides them only formatting. */
function addsOnlyFormatting(wanted: string, shown: string): boolean {
  const wantedChars = [...wanted];
  let matched = 0;
  for (const char of shown) {
    if (char === wantedChars[matched]) matched++;
    else if (!FORMATTING.test(char)) return false;
  }
  return matched === wantedChars.length;
}

/**
 * Whether a one-line field shows the text. It may group digits, follow a mask or pad the parts of a date with
 * zeros, but not change a number.
 */
export function showsLine(wanted: string, shown: string): boolean {
  const [expected, actual] = [normalize(wanted), normalize(shown)];
  if (expected === actual) return true;
  if (DATE_OR_TIME.test(expected) && expected.replace(/\b\d\b/g, "0$&") === actual) return true;
  return showsSameNumber(expected, actual) ?? addsOnlyFormatting(expected, actual);
}

/** Whether a multi-line field shows the text. Editors differ in whether they report a last line end. */
export function showsLines(wanted: string, shown: string): boolean {
  const [expected, actual] = [normalize(wanted), normalize(shown)];
  return expected === actual || `${expected}\n` === actual || expected === `${actual}\n`;
}

/** A password field shows only dots, one for each UTF-16 unit or for each code point. */
export function lengthsAsDots(text: string): number[] {
  return [text.length, [...text].length];
}

/** What was seen of a field while one line of text was typed into it. */
export interface TypedLine {
  text: string;
  /** The field's text before the first key. */
  before: string;
  /** Some key changed the field's text. */
  changed: boolean;
  /** A letter or digit after the first key left the field's text as it was. */
  missedKey: boolean;
}

/**
 * Whether a field shows a line that was typed at its caret. The first key may have replaced a selection, and
 * the field may have added text, such as a suggestion or a closing bracket.
 */
export function showsTyped({ text, before, changed, missedKey }: TypedLine, shown: string): boolean {
  const [typed, old, current] = [text, before, shown].map(normalize);
  if (!old && showsSameNumber(typed, current) === false) return false;
  const overwrites = current.length === old.length && current !== old;
  if (missedKey && current.length < old.length + typed.length && !overwrites) return false;
  // A single key that replaces the same selected character changes nothing.
  if (!changed && current === old) return current === typed && [...typed].length === 1;
  if (current.includes(typed) || showsLine(typed, current)) return true;
  const withoutFormatting = [...current].filter((char) => typed.includes(char) || !FORMATTING.test(char));
  return withoutFormatting.join("").includes(typed);
}

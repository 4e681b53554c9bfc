/** Decides whether what OCR read in a control is the text that was entered there. */
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { showsLine } from "../text-match.ts";

/** How well a reading fits: exactly, or as far as OCR can tell. */
export type Fit = "exact" | "likely";

/** Of a text that is longer than its field, more than this many characters of its end must show. */
const MIN_SHOWN_LENGTH = 8;
/** OCR may misread one in this many characters. */
const CHARACTERS_PER_MISREAD = 8;
/** OCR makes up to this many letters of a character of a script that it does not know. */
const LETTERS_PER_UNKNOWN = 4;
const CARET_AS_LETTER = /[|lI\])!]$/;
/** The small letters that do not look like their capitals. */
const DISTINCT_SMALL_LETTERS = /[abdefghmnqrt]/g;

/** Matches a character that OCR for English does not read even as a similar letter. */
export const UNKNOWN_TO_OCR = /[^\p{ASCII}\p{Script=Latin}]/u;

function withoutAccents(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "");
}

/** Programs drop or add characters but replace none, so a few replaced characters are mistakes of OCR. */
function readsAs(text: string, ocrText: string): boolean {
  const [plain, reading] = [withoutAccents(text), withoutAccents(ocrText)];
  const wasCapitalized = (plain.match(DISTINCT_SMALL_LETTERS) ?? []).length > 1 && !/[a-z]/.test(reading);
  if (wasCapitalized) return false;
  if (matchesOcrText(plain, reading)) return true;
  const accents = text.match(/\P{ASCII}/gu)?.length ?? 0;
  const misread = [...reading.toLowerCase()].filter((char, index) => char !== plain[index]?.toLowerCase());
  // A letter with an accent may be read as two letters, which shifts the rest.
  if (accents && reading.length > plain.length) return reading.length <= plain.length + accents;
  return plain.length === reading.length && misread.length <= accents + plain.length / CHARACTERS_PER_MISREAD;
}

/** Whether `ocrText` is the end of a text that has scrolled. Its first one or two letters may be cut. */
function readsAsEndOf(text: string, ocrText: string): boolean {
  if (ocrText.length <= MIN_SHOWN_LENGTH || ocrText.length >= text.length) return false;
  return [1, 2].some((cut) => readsAs(text.slice(cut - ocrText.length), ocrText.slice(cut)));
}

/** Of a text with unknown characters, OCR can tell only that the field holds no more than that text. */
function isShortEnough(text: string, ocrText: string): boolean {
  const chars = [...text];
  const unknown = chars.filter((char) => UNKNOWN_TO_OCR.test(char)).length;
  return ocrText.length <= chars.length + unknown * LETTERS_PER_UNKNOWN;
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

/** OCR may take the caret for a last letter. */
function readingsOf(ocrText: string): string[] {
  const reading = withoutSpace(ocrText);
  return [reading, reading.replace(CARET_AS_LETTER, "")];
}

/** How well the reading fits a field whose whole text is `value`, or `undefined` if it does not. */
export function fitOfWhole(value: string, ocrText: string): Fit | undefined {
  const expected = withoutSpace(value);
  const readings = readingsOf(ocrText);
  if (readings.some((reading) => showsLine(expected, reading))) return "exact";
  const fits = (reading: string): boolean =>
    UNKNOWN_TO_OCR.test(expected)
      ? isShortEnough(expected, reading)
      : readsAs(expected, reading) || readsAsEndOf(expected, reading);
  return readings.some(fits) ? "likely" : undefined;
}

/** The same for a field to whose end `typed` was added. */
export function fitOfEnd(typed: string, ocrText: string): Fit | undefined {
  const { length } = withoutSpace(typed);
  // A letter with an accent may be read as two letters.
  const accents = typed.match(/\P{ASCII}/gu)?.length ?? 0;
  const ends = readingsOf(ocrText).flatMap((
    reading,
  ) => [reading.slice(-length), reading.slice(-length - accents)]);
  const fits = [ocrText, ...ends].map((reading) => fitOfWhole(typed, reading));
  return fits.includes("exact") ? "exact" : fits.find(Boolean);
}

/** Says how far a reading by OCR can be trusted. */
import { plainName } from "../../core/target.ts";
import { editDistance } from "../../core/text.ts";
import type { Reading } from "./engine.ts";

/** A reading with less confidence than this, from 0 to 100, is doubtful. */
export const SURE_CONFIDENCE = 80;
/** A reading with less confidence than this may have half of its characters wrong. */
const LEGIBLE_CONFIDENCE = 50;

/** Glyphs that OCR confuses even when it is confident. */
const CONFUSIONS: [RegExp, string][] = [[/\p{M}/gu, ""], [/[,;]/g, "."], [/rn/g, "m"], [/\s/g, ""]];

/** For each script besides Latin, the starts of the names of the languages that are written in it. */
const LANGUAGES_BY_SCRIPT: [RegExp, RegExp][] = [
  [/\p{sc=Han}/u, /^(chi|jpn)/],
  [/[\p{scx=Hiragana}\p{scx=Katakana}]/u, /^jpn/],
  [/\p{sc=Hangul}/u, /^kor/],
  [/\p{sc=Cyrillic}/u, /^(rus|ukr|bul|bel|srp|mkd|kaz)/],
  [/\p{sc=Greek}/u, /^(ell|grc)/],
  [/\p{scx=Arabic}/u, /^(ara|fas|urd)/],
  [/\p{sc=Hebrew}/u, /^(heb|yid)/],
  [/\p{sc=Thai}/u, /^tha/],
  [/\p{sc=Devanagari}/u, /^(hin|mar|nep|san)/],
];

/** Whether these languages cover every letter of the text. */
export function canReadScriptOf(text: string, languages: string[]): boolean {
  const letters = text.match(/(?!\p{sc=Latin})\p{L}/gu) ?? [];
  return letters.every((letter) =>
    LANGUAGES_BY_SCRIPT.some(([script, names]) =>
      script.test(letter) && languages.some((language) => names.test(language))
    )
  );
}

function foldConfusions(text: string): string {
  const decomposed = plainName(text).normalize("NFD");
  return CONFUSIONS.reduce((rest, [glyphs, usual]) => rest.replace(glyphs, usual), decomposed);
}

/** Whether OCR may have made this reading of the wanted text. The less its confidence, the more may differ. */
export function mayBeMisreadingOf(wanted: string, { text, confidence }: Reading): boolean {
  const [expected, read] = [foldConfusions(wanted), foldConfusions(text)];
  if (expected === read) return true;
  // English has no model of letters such as "ß" or "ł", and reads each as one or two others.
  let allowed = 2 * (wanted.match(/(?![a-z])\p{sc=Latin}/giu)?.length ?? 0);
  if (confidence < LEGIBLE_CONFIDENCE) allowed += expected.length / 2;
  else if (confidence < SURE_CONFIDENCE) allowed += Math.max(1, expected.length / 4);
  const limit = Math.min(allowed, expected.length / 2);
  return Math.abs(expected.length - read.length) <= limit && editDistance(expected, read) <= limit;
}

/** Returns what the text may be instead, by the mistakes that OCR makes most. */
export function otherReadingsOf({ text, confidence }: Reading): string[] {
  const swaps = [[",", "."], [".", ","]];
  if (confidence < SURE_CONFIDENCE) swaps.push(["O", "0"], ["0", "O"], ["l", "1"], ["l", "I"], ["1", "l"]);
  return swaps.map(([read, meant]) => text.replaceAll(read, meant));
}

/** Compares a name with what OCR read, which cannot tell some glyphs apart. */
import { plainName } from "../../core/target.ts";

const SPELLINGS: [RegExp, string][] = [
  [/[‘’`´]/g, "'"],
  [/[“”]/g, '"'],
  [/[‐-―−]/g, "-"],
  // Spaces are dropped, except between digits, where they distinguish "1 2" from "12".
  [/(?<!\d) | (?!\d)/g, ""],
  [/\.{2,}$/g, ""],
];
/** A word with a letter in it, or a lone "I". A number must be read exactly. */
const WORD = /(?=\d*\p{L})[\p{L}\d|]{2,}|[Il|]/gu;
/** Stands for the glyphs that are one upright stroke. This character is a letter, and has no case. */
const STROKE = "\u01c0";

function foldSpelling(text: string): string {
  const plain = plainName(text).normalize("NFKC");
  return SPELLINGS.reduce((rest, [glyphs, usual]) => rest.replace(glyphs, usual), plain) || plain;
}

function foldLookAlikes(text: string): string {
  return text.replace(WORD, (word) => word.replace(/[Il1|]/g, STROKE).replace(/0/g, "o"));
}

export function matchesOcrText(wanted: string, read: string): boolean {
  return foldSpelling(wanted) === foldSpelling(read) ||
    foldSpelling(foldLookAlikes(wanted)) === foldSpelling(foldLookAlikes(read));
}

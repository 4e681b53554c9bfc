/** Compares a name with what OCR read, which cannot tell some glyphs apart. */
import { plainName } from "../../desktop/target.ts";

const TWINS: [RegExp, string][] = [
  [/[‘’`´]/g, "'"],
  [/[“”]/g, '"'],
  [/[‐-―−]/g, "-"],
  // A space between digits tells "1 2" from "12".
  [/(?<!\d) | (?!\d)/g, ""],
  [/ ?\.{2,}$/g, ""],
  [/[i1|]/g, "l"],
  [/0/g, "o"],
  [/rn/g, "m"],
];

function folded(text: string): string {
  const plain = plainName(text).normalize("NFKC");
  return TWINS.reduce((rest, [glyphs, twin]) => rest.replace(glyphs, twin), plain) || plain;
}

export function sameReading(wanted: string, read: string): boolean {
  return folded(wanted) === folded(read);
}

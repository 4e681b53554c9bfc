/** The random texts that actions put into fields. */
import { type Control, MAX_LENGTH } from "./form.ts";
import type { Random } from "./random.ts";

const PLAIN_WORDS = ["harbour", "Market", "seven", "Garden", "paper", "North", "bread", "2048", "Tower"];
const ACCENTED_WORDS = ["café", "Müller", "señor", "Ångström"];
const HARD_WORDS = [
  "中文",
  "東京都",
  "Привет",
  "😀",
  "a👍b",
  "x<y&z",
  '"it\'s"',
  "50%",
  "C:\\dir",
  "a  b",
  "aaa",
];

function digits(random: Random, length: number): string {
  return Array.from({ length }, () => random.between(1, 9)).join("");
}

export function plainWords(random: Random, count: number): string {
  return Array.from({ length: count }, () => random.pick(PLAIN_WORDS)).join(" ");
}

/** Sight gets short texts in Latin letters, which fit their field. */
function freeText(random: Random, control: Control, bySight: boolean): string {
  const word = (): string => {
    if (random.chance(bySight ? 85 : 55)) return random.pick(PLAIN_WORDS);
    return random.pick(bySight || random.chance(40) ? ACCENTED_WORDS : HARD_WORDS);
  };
  const line = (): string => Array.from({ length: random.between(1, bySight ? 2 : 3) }, word).join(" ");
  if (!bySight && random.chance(3)) return plainWords(random, random.between(40, 120));
  if (!bySight && random.chance(6)) return ` ${line()} `;
  const takesLines = control.kind === "multiline" || control.kind === "rich";
  return Array.from({ length: takesLines ? random.between(1, 3) : 1 }, line).join("\n");
}

/** With `unfit`, the text is one that the field's validator or length limit does not let through whole. */
export function textFor(
  random: Random,
  control: Control,
  { bySight, unfit }: { bySight: boolean; unfit: boolean },
): string {
  switch (control.way) {
    case "validator":
      return digits(random, random.between(1, 3)) + (unfit ? `x${digits(random, 2)}` : "");
    case "limit":
      return `K${digits(random, unfit ? MAX_LENGTH + 1 : random.between(1, 3))}`;
    case "mask":
      return digits(random, MAX_LENGTH);
    default:
      return freeText(random, control, bySight);
  }
}

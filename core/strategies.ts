/** The ways of finding an element, and the order in which they are tried. */
const RUNGS = ["accessibility", "template", "ocr", "model"] as const;
export type Rung = typeof RUNGS[number];

const NAMED: Record<string, Rung[]> = {
  accessibility_first: [...RUNGS],
  accessibility_only: ["accessibility"],
  vision_first: ["template", "ocr", "accessibility", "model"],
  vision_only: ["template", "ocr", "model"],
};

export const PREFERENCES = `${Object.keys(NAMED).join(", ")}, or a comma list of ${RUNGS.join(", ")}`;

/** `undefined` if the text is none of `PREFERENCES`. */
export function rungsOf(preference = "accessibility_first"): Rung[] | undefined {
  const words = preference.toLowerCase().replaceAll("-", "_").split(",").map((word) => word.trim());
  const rungs = words.flatMap((word) => Object.hasOwn(NAMED, word) ? NAMED[word] : word);
  return rungs.every((rung) => RUNGS.includes(rung as Rung)) ? [...new Set(rungs as Rung[])] : undefined;
}

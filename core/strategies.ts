/** The ways of finding an element, and the order in which they are tried. */
const STRATEGIES = ["accessibility", "template", "ocr", "model"] as const;
export type Strategy = typeof STRATEGIES[number];

const NAMED: Record<string, Strategy[]> = {
  accessibility_first: [...STRATEGIES],
  accessibility_only: ["accessibility"],
  vision_first: ["template", "ocr", "accessibility", "model"],
  vision_only: ["template", "ocr", "model"],
};

export const PREFERENCES = `${Object.keys(NAMED).join(", ")}, or a comma list of ${STRATEGIES.join(", ")}`;

/** `undefined` if the text is none of `PREFERENCES`. */
export function strategiesOf(preference = "accessibility_first"): Strategy[] | undefined {
  const words = preference.toLowerCase().replaceAll("-", "_").split(",").map((word) => word.trim());
  const rungs = words.flatMap((word) => Object.hasOwn(NAMED, word) ? NAMED[word] : word);
  return rungs.every((rung) => STRATEGIES.includes(rung as Strategy))
    ? [...new Set(rungs as Strategy[])]
    : undefined;
}

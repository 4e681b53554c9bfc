/** The ways of finding an element, and the order in which they are tried. */
const STRATEGIES = ["accessibility", "template", "ocr", "model"] as const;
export type Strategy = typeof STRATEGIES[number];

const PRESETS: Record<string, Strategy[]> = {
  accessibility_first: [...STRATEGIES],
  accessibility_only: ["accessibility"],
  vision_first: ["template", "ocr", "accessibility", "model"],
  vision_only: ["template", "ocr", "model"],
};

export const PREFERENCES = `${Object.keys(PRESETS).join(", ")}, or a comma list of ${STRATEGIES.join(", ")}`;

/**
 * Returns the strategies in the order of a preference, or `undefined` if the text is none of `PREFERENCES`.
 */
export function strategiesOf(preference = "accessibility_first"): Strategy[] | undefined {
  const words = preference.toLowerCase().replaceAll("-", "_").split(",").map((word) => word.trim());
  const names = words.flatMap((word) => Object.hasOwn(PRESETS, word) ? PRESETS[word] : word);
  if (!names.every((name) => STRATEGIES.includes(name as Strategy))) return undefined;
  return [...new Set(names as Strategy[])];
}

/** The comment at the end of a saved script, which tells `--heal` what each element was like. */
import { AgentError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import type { Traits } from "../../core/traits.ts";

const FORMAT = 1;
const HEADING = /^\/\/ Traits, format (\d+)\b/m;

export function traitLine(key: string, traits: Traits): string {
  return `// ${printable(JSON.stringify({ for: key, ...traits }))}`;
}

export function traitLines(known: Map<string, Traits>): string[] {
  const lines = [...known].map(([key, traits]) => traitLine(key, traits));
  if (lines.length === 0) return [];
  const heading = `// Traits, format ${FORMAT}: what each element was like, for --heal. They may be deleted.`;
  return ["", heading, ...lines];
}

/**
 * Reads the traits by target. A damaged line is skipped, since the only loss is a proposal for that element.
 */
export function readTraits(source: string, willHeal: boolean): Map<string, Traits> {
  const heading = HEADING.exec(source);
  if (heading && Number(heading[1]) > FORMAT && willHeal) {
    throw new AgentError({
      goal: "heal",
      found: `the script's traits have format ${heading[1]}, and this agent knows ${FORMAT}`,
      hint: "Update agent.",
      code: "usage",
    });
  }
  const known = new Map<string, Traits>();
  if (!heading || Number(heading[1]) !== FORMAT) return known;
  for (const [, json] of source.slice(heading.index).matchAll(/^\/\/ (\{.*\})/gm)) {
    try {
      const { for: key, ...traits } = JSON.parse(json);
      const texts = [traits.name, ...traits.inside, ...traits.between, ...traits.peers];
      if (texts.every((text) => typeof text === "string")) known.set(key, traits);
    } catch {
      continue;
    }
  }
  return known;
}

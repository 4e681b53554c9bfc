/** The result of an action, and how results are counted and shown. */
import { TOOLKIT_NAMES, type ToolkitName } from "./form.ts";
import { type Action, describeAction } from "./generator.ts";
import { ENDINGS, type Verdict } from "./oracle.ts";

export interface Result extends Verdict {
  toolkit: ToolkitName;
  seed: number;
  sweep: boolean;
  round: number;
  /** The action's place in its round, counted from 1. */
  step: number;
  action: Action;
  /** Every core was kept busy. */
  loaded: boolean;
  /** How long Deskhand took. */
  ms: number;
}

/**
 * Describes a result, with the command that repeats it. For a round's first step, the command includes the
 * round before, since a gesture can merge with the one that came before it.
 */
export function describeResult(result: Result): string {
  const { ending, toolkit, seed, sweep, round, step, action, loaded, reason } = result;
  const flags = [
    `--toolkits ${toolkit} --seed ${seed} --rounds ${step === 1 && round > 1 ? `${round - 1}-` : ""}${round}`,
    sweep && "--sweep",
    loaded && "--load 1",
  ].filter(Boolean).join(" ");
  const title = `${ending === "wrong" ? "WRONG" : ending} ${toolkit}, round ${round}, step ${step}: ${
    describeAction(action)
  }`;
  return reason ? `${title}\n  ${reason}\n  deno task matrix ${flags}` : title;
}

function countsLine(name: string, results: Result[]): string[] {
  const counts = ENDINGS.map((ending) => results.filter((result) => result.ending === ending).length);
  const loaded = results.filter((result) => result.loaded).length;
  const meanMs = Math.round(results.reduce((sum, { ms }) => sum + ms, 0) / (results.length || 1));
  return [name, ...[results.length, loaded, ...counts, meanMs].map(String)];
}

/** A table of how many actions ended in each way. */
export function formatCounts(results: Result[]): string {
  const byToolkit = Map.groupBy(results, ({ toolkit }) => toolkit);
  const lines = [
    ["", "actions", "in load", "right", "refused", "loud", "WRONG", "mean ms"],
    ...TOOLKIT_NAMES.filter((name) => byToolkit.has(name)).map((name) =>
      countsLine(name, byToolkit.get(name)!)
    ),
    countsLine("all", results),
  ];
  return lines.map(([name, ...cells]) => name.padEnd(9) + cells.map((cell) => cell.padStart(9)).join(""))
    .join("\n");
}

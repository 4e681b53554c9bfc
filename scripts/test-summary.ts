/** Reads what `deno test` printed, and writes the summary that ends a run. */

interface Skip {
  reason: string;
  /** A step is a part of a test. As in Deno's own totals, it does not count as a test. */
  isStep: boolean;
}

/** The outcome of one test file, or of one check such as the linter. */
export interface Result {
  name: string;
  passed: number;
  failed: number;
  skipped: number;
  skips: Skip[];
}

/** For example "FAILED | 1 passed (1 step) | 2 failed (1 step) | 3 ignored (343ms)". */
const TOTALS = /^(?:ok|FAILED) \| (\d+) passed[^|\n]*\| (\d+) failed(?:[^|\n]*\| (\d+) ignored)?/gm;
const SKIPPED_LINE = /^( *)(.*) \.\.\. ignored \(\w+\)$/gm;
/** The end of a name that `skipIf` in test/support/skip.ts made. */
const REASON = / \[skipped: (.*)\]$/;
const NO_REASON = "They give no reason. Skip them with `skipIf` from test/support/skip.ts.";

export function checkResult(name: string, success: boolean): Result {
  return { name, passed: success ? 1 : 0, failed: success ? 0 : 1, skipped: 0, skips: [] };
}

export function testResult(name: string, success: boolean, output: string): Result {
  // A test may print the output of another run, so only the last totals are this file's own.
  const totals = [...output.matchAll(TOTALS)].at(-1);
  // A run that breaks off prints no totals.
  if (!totals) return checkResult(name, false);
  const [passed, failed, skipped] = totals.slice(1).map((count) => Number(count ?? 0));
  // The errors that follow the list of tests may quote another run too.
  const [list] = output.split(/^ ERRORS $/m);
  const skips = [...list.matchAll(SKIPPED_LINE)].map(([, indent, test]) => ({
    reason: REASON.exec(test)?.[1] ?? NO_REASON,
    isStep: indent !== "",
  }));
  return { name, passed, failed: success ? failed : Math.max(failed, 1), skipped, skips };
}

function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Returns two lines for each reason: how many tests were skipped and where, then the reason. */
function skipLines(results: Result[]): string[] {
  const skips = results.flatMap(({ name, skips }) => skips.map((skip) => ({ ...skip, file: name })));
  return [...Map.groupBy(skips, ({ reason }) => reason)].flatMap(([reason, group]) => {
    const kinds = Map.groupBy(group, ({ isStep }) => isStep ? "step" : "test");
    const counts = [...kinds].map(([noun, ofKind]) => pluralize(ofKind.length, noun));
    const files = new Set(group.map(({ file }) => file));
    return [`Skipped ${counts.join(" and ")} in ${[...files].join(", ")}`, `  ${reason}`];
  });
}

export function summary(results: Result[]): string {
  const total = (kind: "passed" | "failed" | "skipped") =>
    `${results.reduce((sum, result) => sum + result[kind], 0)} ${kind}`;
  return [
    ...skipLines(results),
    ...results.filter(({ failed }) => failed > 0).map(({ name }) => `Failed: ${name}`),
    `${total("passed")}, ${total("failed")}, ${total("skipped")}`,
  ].join("\n");
}

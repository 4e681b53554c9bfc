/** The manual's table of what works where: made from results, and read back by the tests. */
import { controlNamed, DISTURBANCE_TITLES, TARGETS, titleOf, TOOLKIT_NAMES, TOOLKITS } from "./form.ts";
import type { Action } from "./generator.ts";
import type { Result } from "./results.ts";

export const PAGE = new URL("../../docs/toolkits.md", import.meta.url);
export const ROW_TITLES = [...TARGETS.map(titleOf), ...Object.values(DISTURBANCE_TITLES)];
export const COLUMN_TITLES = TOOLKIT_NAMES.map((name) => TOOLKITS[name].title);

const BETWEEN_MARKERS = /(?<=<!-- matrix:start -->\n)[^]*(?=<!-- matrix:end -->)/;

function rowOf({ control, disturbance }: Action): string {
  return disturbance ? DISTURBANCE_TITLES[disturbance.name] : titleOf(controlNamed(control));
}

/** A round of the sweep counts for its first action, since later ones only make the program take the value. */
function cellOf(rounds: Result[][]): string {
  if (rounds.length === 0) return "–";
  if (rounds.flat().some(({ ending }) => ending === "wrong")) return "**wrong**";
  const failed = rounds.filter((round) => round.some(({ ending }) => ending === "loud"));
  if (failed.length === 0) return "yes";
  if (failed.length === rounds.length) return "no";
  const verbsOf = (some: Result[][]): string[] => [...new Set(some.map(([first]) => first.action.verb))];
  return verbsOf(failed).length === verbsOf(rounds).length ? "partly" : `not ${verbsOf(failed).join(", ")}`;
}

/** Returns the table's lines as cells, with the header first. */
export function parseTable(page: string): string[][] {
  const lines = BETWEEN_MARKERS.exec(page)![0].split("\n").filter((line) => /^\| (?!-)/.test(line));
  return lines.map((line) => line.split("|").slice(1, -1).map((cell) => cell.trim()));
}

/** Returns the page with a new table. A toolkit without results keeps its column. */
export function withTable(page: string, results: Result[]): string {
  const old = parseTable(page);
  const sweep = results.filter((result) => result.sweep);
  const rounds = [
    ...Map.groupBy(sweep, ({ toolkit, seed, round }) => `${toolkit} ${seed} ${round}`).values(),
  ];
  const rows = ROW_TITLES.map((title) => [
    title,
    ...TOOLKIT_NAMES.map((name) => {
      const own = rounds.filter(([first]) => first.toolkit === name);
      if (own.length > 0) return cellOf(own.filter(([first]) => rowOf(first.action) === title));
      return old.find(([first]) => first === title)?.[old[0].indexOf(TOOLKITS[name].title)] ?? "?";
    }),
  ]);
  const header = ["Control and way", ...COLUMN_TITLES];
  const widths = header.map((_, column) =>
    Math.max(3, ...[header, ...rows].map((row) => row[column].length))
  );
  const lines = [header, widths.map((width) => "-".repeat(width)), ...rows].map((row) =>
    `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`
  );
  return page.replace(BETWEEN_MARKERS, () => `\n${lines.join("\n")}\n\n`);
}

/** Whether the table admits that the action may end in an error, on its control or under its disturbance. */
export function listsAsFailing(
  table: string[][],
  { toolkit, action }: Pick<Result, "toolkit" | "action">,
): boolean {
  const column = table[0].indexOf(TOOLKITS[toolkit].title);
  return [rowOf(action), titleOf(controlNamed(action.control))].some((title) => {
    const cell = table.find(([first]) => first === title)?.[column] ?? "";
    return cell === "no" || cell === "partly" ||
      cell.startsWith("not ") && cell.split(/,? /).includes(action.verb);
  });
}

/** Reads and writes CSV and TSV files. */
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import {
  type CellValue,
  checkCellCount,
  type GridRow,
  type Notify,
  splitAtHeader,
  toObjects,
} from "./grid.ts";

/** Where two separators fit equally well, the earlier one wins, because a comma also stands in numbers. */
const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_ROWS = 100;
/** Excel takes the separator from such a first line. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*\n/i;
/** A spreadsheet would take such a text for a formula. Apostrophes count too, so that reading can undo the escape. */
const FORMULA = /^'*\s*[=+\-@＝＋－＠]/;
const PLAIN_NUMBER = /^[+-]\d+([.,]\d+)*$/;
/** Some programs write `="007"` so that a spreadsheet shows `007`. */
const TEXT_FORMULA = /^="([^"]*)"$/;

function decode(bytes: Uint8Array, encoding: string): string {
  const hint = 'Save it as UTF-8, or give its { encoding }, such as "windows-1252", "gbk" or "utf-16".';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    const isUnknown = error instanceof RangeError;
    throw new Problem(
      isUnknown ? `there is no encoding ${quote(encoding)}` : `it is not ${encoding} text`,
      hint,
    );
  }
  if (text.includes("\0")) throw new Problem(`it is not ${encoding} text`, hint);
  return text;
}

/** Returns the separator that splits most of the first rows into the same number of cells. */
function findSeparator(text: string): string {
  const scores = SEPARATORS.map((delimiter) => {
    const options = { delimiter, newline: "\n", preview: SAMPLE_ROWS, skipEmptyLines: true } as const;
    const widths = Papa.parse<string[]>(text, options).data.map(({ length }) => length);
    const groups = Map.groupBy(widths.filter((width) => width > 1), (width) => width);
    const score = Math.max(0, ...groups.values().map(({ length }) => length));
    // A single column may have the character in a few of its texts.
    return score * 2 > widths.length || score > 1 && widths.at(-1)! > 1 ? score : 0;
  });
  return scores.some(Boolean) ? SEPARATORS[scores.indexOf(Math.max(...scores))] : ",";
}

function parseRows(text: string, delimiter: string): GridRow[] {
  const rows: GridRow[] = [];
  let cellCount = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    // The fast mode splits the whole text before the first step, so it would not stop at the limit.
    fastMode: false,
    step({ data: cells, errors }) {
      const number = rows.length + 1;
      if (errors.length) {
        throw new Problem(
          `in row ${number} a quoted text does not end where its cell does`,
          'Close the quotes, and write a quote inside them as "".',
        );
      }
      cellCount += cells.length;
      checkCellCount(cellCount - cells.length);
      rows.push({ number, cells });
    },
  });
  return rows;
}

/** A comment starts with `#` and has fewer cells than the table, so `#12` can still start a row of data. */
function withoutComments(rows: GridRow[], notify: Notify): GridRow[] {
  const startsWithHash = ({ cells }: GridRow): boolean => cells[0].startsWith("#");
  const others = rows.filter((row) => !startsWithHash(row)).slice(0, SAMPLE_ROWS);
  const width = Math.max(0, ...others.map(({ cells }) => cells.length));
  const comments = new Set(rows.filter((row) => startsWithHash(row) && row.cells.length < width));
  const [first] = comments;
  if (!first) return rows;
  const more = comments.size > 1 ? `, and so are ${comments.size - 1} more` : "";
  notify(`row ${first.number} starts with "#" and is left out as a comment${more}.`);
  return rows.filter((row) => !comments.has(row));
}

function needsEscape(text: string): boolean {
  return FORMULA.test(text) && !PLAIN_NUMBER.test(text);
}

function shownText(cell: string): string {
  if (cell.startsWith("'") && needsEscape(cell.slice(1))) return cell.slice(1);
  return cell.startsWith("=") ? cell.replace(TEXT_FORMULA, "$1") : cell;
}

export function readCsv(
  bytes: Uint8Array,
  { encoding = "UTF-8", headerRow, ...options }: {
    encoding?: string;
    headerRow?: number;
    separator?: string;
  },
  notify: Notify,
): Record<string, string>[] {
  const whole = decode(bytes, encoding).replace(/\r\n?/g, "\n");
  const text = whole.replace(SEPARATOR_LINE, "");
  const separator = options.separator ?? SEPARATOR_LINE.exec(whole)?.[1] ?? findSeparator(text);
  const grid = withoutComments(parseRows(text, separator), notify);
  const { header, rows } = splitAtHeader(grid, headerRow, notify);
  const names = header.cells.slice(1).filter(Boolean);
  // In a file that was typed as `a, b, c`, the spaces belong to the separator.
  const isSpaced = names.length > 0 && names.every((name) => name.startsWith(" "));
  const above = grid[grid.indexOf(header) - 1]?.cells;
  const mayBeOneColumn = isSpaced && separator === "," && above?.length === 1 && above[0].trim() !== "";
  if (mayBeOneColumn && (headerRow ?? options.separator) === undefined) {
    throw new Problem(
      `it may be one column of texts with commas, or a table whose header is row ${header.number}`,
      `Give { separator: ";" } for one column, or else { headerRow: ${header.number} }.`,
    );
  }
  for (const row of [header, ...rows]) {
    if (row.cells.slice(header.cells.length).some((cell) => cell.trim())) {
      throw new Problem(
        `row ${row.number} has ${row.cells.length} cells, and the header in row ${header.number} has ${header.cells.length}`,
        `Put a text that holds ${quote(separator)} in quotes, with no space before them.`,
      );
    }
    row.cells = row.cells.map((cell) =>
      shownText(isSpaced ? cell.trim().replace(/^"([^"]*)"$/, "$1") : cell)
    );
  }
  return toObjects({ header, rows }, notify);
}

export function writeCsv(grid: CellValue[][], delimiter: string): Uint8Array {
  const escaped = grid.map((cells) =>
    cells.map((cell) => typeof cell === "string" && needsEscape(cell) ? `'${cell}` : cell ?? "")
  );
  // A spreadsheet that expects another separator must not split a text at that one.
  const quotes = (cell: unknown): boolean => typeof cell === "string" && /[,;\t|]|^#/.test(cell);
  const text = grid.length ? `${Papa.unparse(escaped, { delimiter, quotes, newline: "\r\n" })}\r\n` : "";
  // Without a BOM, Excel does not read the file as UTF-8.
  return new TextEncoder().encode(/\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text);
}

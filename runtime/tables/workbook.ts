/** Reads and writes XLSX workbooks. */
import { unzipSync } from "fflate";
import { dateToSerial } from "hucre";
import { type Cell, readXlsx, type Sheet, type Workbook, writeXlsx } from "hucre/xlsx";
import { format, getFormatDateInfo, getFormatFromId, getLocale } from "numfmt";
import { addressOf } from "../../core/cell-address.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_UNPACKED_BYTES, MIB } from "../limits.ts";
import {
  type CellValue,
  checkCellCount,
  type GridRow,
  type Notify,
  splitAtHeader,
  toObjects,
} from "./grid.ts";

interface ReadOptions {
  sheet?: string | number;
  headerRow?: number;
  locale?: string;
}

/** The ids of the two formats that a spreadsheet shows in the order of its user's country, by their US form. */
const SYSTEM_DATE_FORMATS = new Map([["m/d/yyyy", 14], ["m/d/yyyy h:mm", 22]]);
/** Deflate packs data into no less than this share of its size. */
const MAX_PACKING_RATIO = 1032;
const MAX_CELL_CHARACTERS = 32_767;
const SAVE_AS_HINT = "Save it as XLSX without a password, or as CSV.";

/** Adds up the sizes that the archive states, without unpacking it. The reader unpacks no more than those. */
function checkUnpackedSize(bytes: Uint8Array): void {
  let total = 0;
  unzipSync(bytes, {
    filter({ originalSize, size }) {
      total += originalSize || size * MAX_PACKING_RATIO;
      return false;
    },
  });
  if (total <= MAX_UNPACKED_BYTES) return;
  throw new Problem(
    `it unpacks to over the limit of ${MAX_UNPACKED_BYTES / MIB} MiB`,
    "Save the sheet alone, or as CSV.",
  );
}

async function openWorkbook(bytes: Uint8Array): Promise<Workbook> {
  try {
    checkUnpackedSize(bytes);
    return await readXlsx(bytes, { readStyles: true });
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem(`it cannot be read as an XLSX workbook: ${quote(messageOf(error))}`, SAVE_AS_HINT);
  }
}

function chooseSheet({ sheets }: Workbook, wanted: ReadOptions["sheet"], notify: Notify): Sheet {
  const listed = (some: Sheet[]): string => some.map(({ name }) => quote(name)).join(", ");
  if (wanted === undefined) {
    const [first = sheets[0], ...others] = sheets.filter(({ hidden, veryHidden, rows }) =>
      !hidden && !veryHidden && rows.some((cells) => cells.some((cell) => cell !== null))
    );
    if (others.length) {
      notify(`the sheet ${quote(first.name)} is read. Give { sheet } for ${listed(others)}.`);
    }
    return first;
  }
  const sheet = typeof wanted === "number"
    ? sheets[wanted]
    : sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
  if (sheet) return sheet;
  throw new Problem(
    `it has no sheet ${JSON.stringify(wanted)}`,
    `Its sheets are ${listed(sheets)}; indexes count from 0.`,
  );
}

/** Gives the text that a spreadsheet shows for each cell. */
class CellFormatter {
  /** A date whose order of day and month was a guess. */
  guessedDate?: string;

  constructor(private readonly workbook: Workbook, private readonly locale: string | undefined) {}

  textOf(value: Cell["value"], pattern = "General"): string {
    const { locale } = this;
    if (value === null || typeof value === "string") return value ?? "";
    if (value instanceof Date) return this.#dateText(value, pattern);
    // The general format would show a long number as 1.23457E+11, where all its digits are wanted.
    if (typeof value === "number" && /^(general|@)$/i.test(pattern)) {
      return String(Number(value.toPrecision(15))).replace(".", locale ? getLocale(locale)!.decimal : ".");
    }
    // The country of a currency, as in `[$€-407]`, does not change the separators.
    const withoutCountry = pattern.replace(/(\[\$[^\]-]+)-[^\]]+\]/g, "$1]");
    return format(withoutCountry, value, { locale, throws: false, invalid: String(value) }).trim();
  }

  #dateText(date: Date, pattern: string): string {
    const { locale } = this;
    const systemFormat = SYSTEM_DATE_FORMATS.get(pattern);
    if (systemFormat && locale) pattern = getFormatFromId(systemFormat, locale);
    // East Asian spreadsheets have built-in formats for dates whose patterns the file does not hold.
    if (pattern === "General") pattern = date.getTime() % 86_400_000 ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd";
    const { year, month, day } = getFormatDateInfo(pattern);
    // A time or a duration counts from the workbook's own first day.
    const serial = dateToSerial(date, this.workbook.dateSystem === "1904" && !(year || month || day));
    const text = format(pattern, serial, { locale }).trim();
    if (systemFormat && !locale) this.guessedDate ??= text;
    return text;
  }
}

function rowsOf(sheet: Sheet, formatter: CellFormatter): GridRow[] {
  let cellCount = 0;
  return sheet.rows.map((values, row) => {
    const cells = values.map((value, column) => {
      if (typeof value === "string") return value;
      const cell = sheet.cells?.get(`${row},${column}`);
      if (value === null && cell?.formula !== undefined) {
        throw new Problem(
          `the formula in ${addressOf({ row, column })} has no stored result`,
          "Open the file in a spreadsheet, and save it.",
        );
      }
      return formatter.textOf(value, cell?.style?.numFmt);
    });
    // Cells that hold only a colour or a border may reach far beyond the data.
    cells.length = cells.findLastIndex(Boolean) + 1;
    checkCellCount(cellCount);
    cellCount += cells.length;
    return { number: row + 1, cells };
  });
}

/** A cell that is merged over several rows shows its text for each of them. */
function fillMergedRows({ merges = [] }: Sheet, grid: GridRow[], rows: GridRow[]): void {
  for (const { startRow, endRow, startCol } of merges) {
    if (!rows.length || startRow + 1 < rows[0].number) continue;
    for (const { cells } of grid.slice(startRow + 1, endRow + 1)) {
      cells[startCol] = grid[startRow].cells[startCol];
    }
  }
}

export async function readWorkbook(
  bytes: Uint8Array,
  { sheet: wanted, headerRow, locale }: ReadOptions,
  notify: Notify,
): Promise<Record<string, string>[]> {
  if (locale !== undefined && !(/^[a-z]{2}([-_][a-z]+)?$/i.test(locale) && getLocale(locale))) {
    throw new Problem(`the locale ${quote(locale)} is not known`, 'Write one such as "en-GB" or "de-DE".');
  }
  const workbook = await openWorkbook(bytes);
  const sheet = chooseSheet(workbook, wanted, notify);
  const formatter = new CellFormatter(workbook, locale);
  const grid = rowsOf(sheet, formatter);
  const { header, rows } = splitAtHeader(grid, headerRow, notify);
  fillMergedRows(sheet, grid, rows);
  const shown = rows.filter(({ number }) => !sheet.rowDefs?.get(number - 1)?.hidden);
  if (shown.length < rows.length) {
    notify(
      `rows that are hidden or filtered out are left out: ${rows.length - shown.length} of ${rows.length}.`,
    );
  }
  if (formatter.guessedDate) {
    notify(
      `dates such as ${formatter.guessedDate} are given month first. Give { locale } for another order.`,
    );
  }
  return toObjects({ header, rows: shown }, notify);
}

/** A text is stored as a text, so it never becomes a formula and keeps its leading zeros. */
export function writeWorkbook(rows: CellValue[][]): Promise<Uint8Array> {
  for (const [row, cells] of rows.entries()) {
    const column = cells.findIndex((cell) => typeof cell === "string" && cell.length > MAX_CELL_CHARACTERS);
    if (column < 0) continue;
    throw new Problem(
      `the text for ${
        addressOf({ row, column })
      } has over the ${MAX_CELL_CHARACTERS} characters that a cell holds`,
      "Shorten it, or write a CSV file.",
    );
  }
  // In this format `_x0041_` stands for "A", unless its underscore is itself written that way.
  const escape = (cell: CellValue): CellValue =>
    typeof cell === "string" ? cell.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_") : cell;
  return writeXlsx({ sheets: [{ name: "Sheet1", rows: rows.map((cells) => cells.map(escape)) }] });
}

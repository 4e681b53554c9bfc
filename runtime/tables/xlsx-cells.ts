/** Gives the text that a spreadsheet shows for a stored cell. */
import { dateToSerial, format, getFormatDateInfo, getFormatFromId, getLocale, isDateFormat } from "numfmt";
import { addressOf } from "../../core/cell-address.ts";
import { Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { StoredCell, Workbook } from "./xlsx-parts.ts";

/** Higher ids are no built-in formats. */
const LAST_BUILT_IN_FORMAT = 81;
const DAYS_FROM_1900_TO_1904 = 1462;

export class CellFormatter {
  /** A date in a format that follows the user's country, if no locale was given. */
  guessedDate?: string;
  readonly #formatByStyle = new Map<number, (value: number) => string>();

  constructor(private readonly workbook: Workbook, private readonly locale: string | undefined) {
    if (locale !== undefined && !(/^[a-z]{2}([-_][a-z]+)?$/i.test(locale) && getLocale(locale))) {
      throw new Problem(`the locale ${quote(locale)} is not known`, 'Write one such as "en-GB" or "de-DE".');
    }
  }

  textOf(cell: StoredCell): string {
    const { type, style, value = "", hasFormula } = cell;
    if (hasFormula && (cell.value === undefined || value === "" && type !== "str")) {
      throw new Problem(
        `the formula in ${addressOf(cell)} has no stored result`,
        "Open the file in a spreadsheet, and save it.",
      );
    }
    if (value === "") return "";
    if (type === "s") return this.workbook.sharedTexts[Number(value)] ?? "";
    if (type === "b") return format("General", value === "1" || value === "true", { locale: this.locale });
    if (type !== "n" && type !== "d") return value;
    const number = type === "d" ? this.#serialOf(value) : Number(value);
    if (!Number.isFinite(number)) return value;
    if (!this.#formatByStyle.has(style)) this.#formatByStyle.set(style, this.#formatOf(style));
    return this.#formatByStyle.get(style)!(number);
  }

  /** Strict workbooks store a date as ISO text. */
  #serialOf(iso: string): number {
    const parts = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d):([\d.]+))?/.exec(iso)?.slice(1).map((part) =>
      Number(part ?? 0)
    );
    const serial = parts && dateToSerial(parts);
    return (serial ?? NaN) - (this.workbook.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0);
  }

  #formatOf(style: number): (value: number) => string {
    const { locale, workbook: { formats, countsFrom1904 } } = this;
    const stored = formats[style] ?? 0;
    const pattern = typeof stored === "string"
      // The country of a currency, as in `[$€-407]`, does not change the separators.
      ? stored.replace(/(\[\$[^\]-]+)-[^\]]+\]/g, "$1]")
      : getFormatFromId(stored > LAST_BUILT_IN_FORMAT ? 0 : stored, locale);
    // The general format would show a long number as 1.23457E+11, where all its digits are wanted.
    if (/^(general|@|)$/i.test(pattern)) {
      const decimal = locale ? getLocale(locale)!.decimal : ".";
      return (value) => String(Number(value.toPrecision(15))).replace(".", decimal);
    }
    const { year, month, day } = isDateFormat(pattern) ? getFormatDateInfo(pattern) : {};
    // A time or a duration is the same wherever the days are counted from.
    const offset = countsFrom1904 && (year || month || day) ? DAYS_FROM_1900_TO_1904 : 0;
    const isGuess = typeof stored === "number" && !locale && pattern.startsWith("m/d/");
    return (value) => {
      const text = format(pattern, value + offset, { locale, throws: false, invalid: String(value) }).trim();
      if (isGuess) this.guessedDate ??= text;
      return text;
    };
  }
}

/**
 * Takes the stored values out of the XML parts of an XLSX file. Libraries that build a whole workbook with its
 * formats take three times as long, which is too slow for 100,000 rows.
 */
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { parseAddress } from "../../core/cell-address.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_UNPACKED_BYTES, MIB } from "../limits.ts";

type Attributes = Record<string, string | undefined>;

export interface SheetPart {
  name: string;
  isHidden: boolean;
  xml: string;
}

export interface Workbook {
  sheets: SheetPart[];
  sharedTexts: string[];
  /** The number format of each cell style: its pattern, or the id of a built-in format. */
  formats: (string | number)[];
  /** Dates count from 1904, and not from 1900. */
  countsFrom1904: boolean;
}

/** A cell as it is stored. `row` and `column` count from 0. */
export interface StoredCell {
  row: number;
  column: number;
  /** The file's word for the kind of value, such as "s" for the index of a shared text. */
  type: string;
  style: number;
  value?: string;
  hasFormula?: boolean;
}

interface XmlHandlers {
  open?(name: string, attributes: Attributes): void;
  /** `text` is that of a `v` element, or of all the `t` elements since the last `si` or `c` began. */
  close?(name: string, text: string | undefined): void;
}

function notAWorkbook(found: string): Problem {
  return new Problem(
    `it cannot be read as an XLSX workbook: ${found}`,
    "Save it as XLSX without a password, or as CSV.",
  );
}

function isSet(flag: string | undefined): boolean {
  return flag === "1" || flag === "true";
}

/** The format writes a character that XML forbids as in `_x000D_`. */
function unescaped(text: string): string {
  if (!text.includes("_x") && !text.includes("\r")) return text;
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(parseInt(code, 16))).replace(
    /\r+\n?/g,
    "\n",
  );
}

/** Names are passed on without the prefix of their namespace. */
function readXml(xml: string, { open, close }: XmlHandlers): void {
  const localName = (name: string): string => name.slice(name.indexOf(":") + 1);
  let text: string | undefined;
  let isInText = false;
  // Japanese workbooks store the pronunciation beside a text.
  let isInPronunciation = false;
  const handlers = {
    onopentag(fullName: string, attributes: Attributes): void {
      const name = localName(fullName);
      if (name === "si" || name === "c") text = undefined;
      if (name === "rPh") isInPronunciation = true;
      isInText = (name === "t" || name === "v") && !isInPronunciation;
      if (isInText) text ??= "";
      open?.(name, attributes);
    },
    ontext(piece: string): void {
      if (isInText) text += piece;
    },
    onclosetag(fullName: string): void {
      const name = localName(fullName);
      isInText = false;
      if (name === "rPh") isInPronunciation = false;
      close?.(name, text);
    },
  };
  new Parser(handlers, { xmlMode: true }).end(xml);
}

/** The attributes of each element with this name, or only of those inside `parent`. */
function elementsOf(xml: string, wanted: string, parent?: string): Attributes[] {
  const found: Attributes[] = [];
  let isInside = parent === undefined;
  readXml(xml, {
    open(name, attributes) {
      if (name === parent) isInside = true;
      if (name === wanted && isInside) found.push(attributes);
    },
    close(name) {
      if (name === parent) isInside = false;
    },
  });
  return found;
}

/** No part is unpacked beyond the size that the archive states for it. */
function unpack(bytes: Uint8Array): Record<string, Uint8Array> {
  const isXml = ({ name }: { name: string }): boolean => /\.(xml|rels)$/i.test(name);
  let total = 0;
  try {
    unzipSync(bytes, {
      filter(part) {
        if (isXml(part)) total += part.originalSize;
        return false;
      },
    });
    if (total <= MAX_UNPACKED_BYTES) return unzipSync(bytes, { filter: isXml });
  } catch (error) {
    throw notAWorkbook(quote(messageOf(error)));
  }
  throw new Problem(
    `it unpacks to over the limit of ${MAX_UNPACKED_BYTES / MIB} MiB`,
    "Save the sheet alone, or as CSV.",
  );
}

function formatsOf(styles: string): Workbook["formats"] {
  const patterns = new Map(
    elementsOf(styles, "numFmt", "numFmts").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]),
  );
  return elementsOf(styles, "xf", "cellXfs").map(({ numFmtId }) =>
    patterns.get(numFmtId) ?? Number(numFmtId ?? 0)
  );
}

export function openWorkbook(bytes: Uint8Array): Workbook {
  const parts = new Map(
    Object.entries(unpack(bytes)).map(([name, part]) => [`/${name.toLowerCase()}`, part]),
  );
  function partText(path: string): string {
    const part = parts.get(path.toLowerCase());
    if (!part) throw notAWorkbook(`it lacks the part ${quote(path)}`);
    return new TextDecoder().decode(part);
  }
  /** The parts that the part at `path` refers to. */
  function linksOf(path: string): { id?: string; kind: string; path: string }[] {
    const { dir, base } = posix.parse(path);
    return elementsOf(partText(posix.join(dir, "_rels", `${base}.rels`)), "Relationship")
      .map(({ Id, Type = "", Target = "" }) => ({
        id: Id,
        kind: posix.basename(Type),
        path: posix.resolve(dir, Target),
      }));
  }
  const mainPath = linksOf("/").find(({ kind }) => kind === "officeDocument")?.path ?? "/xl/workbook.xml";
  const [main, links] = [partText(mainPath), linksOf(mainPath)];
  const textOfKind = (wanted: string): string => {
    const link = links.find(({ kind }) => kind === wanted);
    return link ? partText(link.path) : "";
  };
  const sheets = elementsOf(main, "sheet").flatMap(({ name = "", state = "visible", ...others }) => {
    const id = Object.entries(others).find(([key]) => key.endsWith(":id"))?.[1];
    const link = links.find((link) => link.id === id && link.kind === "worksheet");
    return link ? { name, isHidden: state !== "visible", xml: partText(link.path) } : [];
  });
  if (!sheets.length) throw notAWorkbook("it has no sheet");
  const sharedTexts: string[] = [];
  readXml(textOfKind("sharedStrings"), {
    close(name, text = "") {
      if (name === "si") sharedTexts.push(unescaped(text));
    },
  });
  const countsFrom1904 = isSet(elementsOf(main, "workbookPr")[0]?.date1904);
  return { sheets, sharedTexts, formats: formatsOf(textOfKind("styles")), countsFrom1904 };
}

export function hasValues({ xml }: SheetPart): boolean {
  return /<(\w+:)?(v|is|f)[ >]/.test(xml);
}

/** Calls `onCell` for each cell that has a value or a formula. Returns the hidden rows and the merged ranges. */
export function readSheet(
  { xml }: SheetPart,
  onCell: (cell: StoredCell) => void,
): { hiddenRows: Set<number>; merges: string[] } {
  const hiddenRows = new Set<number>();
  const merges: string[] = [];
  let row = -1;
  let cell: StoredCell = { row, column: -1, type: "n", style: 0 };
  readXml(xml, {
    open(name, { r: place, t: type = "n", s: style = "0", hidden, ref }) {
      // A row or a cell without a place follows the one before it.
      if (name === "c") {
        const next = cell.row === row ? cell.column + 1 : 0;
        cell = { row, column: place ? parseAddress(place).column : next, type, style: Number(style) };
      } else if (name === "row") {
        row = place ? Number(place) - 1 : row + 1;
        if (isSet(hidden)) hiddenRows.add(row);
      } else if (name === "f") cell.hasFormula = true;
      else if (name === "mergeCell" && ref) merges.push(ref);
    },
    close(name, text) {
      if (name !== "c" || text === undefined && !cell.hasFormula) return;
      cell.value = text && unescaped(text);
      onCell(cell);
    },
  });
  return { hiddenRows, merges };
}

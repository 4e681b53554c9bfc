/** Reads many files quickly, and finds their lines that match a pattern. */
import { dirname } from "node:path";
import { sleep } from "../core/deadline.ts";
import { reasonOf } from "../core/errors.ts";
import { matchEach, runWithTimeout } from "../core/interruptible.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { readQuickly } from "../ffi/files.ts";
import {
  asText,
  checkInTime,
  confirmReal,
  readRealFile,
  type WalkEntry,
  withoutBom,
} from "../runtime/disk.ts";
import { MIB } from "../runtime/limits.ts";
import type { SearchMatch } from "./results.ts";
import type { SkippedEntries } from "./skipped-entries.ts";
import type { FileCall } from "./tool.ts";

const MAX_LINE_CHARS = 500;
/** Files are matched in batches of about this many characters, since each guarded match has a fixed cost. */
const BATCH_CHARS = MIB;

const MAX_WHOLE_TEXT_MS = 100;

const buffer = new Uint8Array(MIB / 4);

export interface Query {
  /** Matches one line. */
  expression: RegExp;
  /** The expression is a plain text, so it is quick, and a file without it need not be split into lines. */
  isLiteral: boolean;
  limit: number;
  /** The path of a file as the caller is told it. */
  shownPath(entry: WalkEntry): string;
}

/** Returns `undefined` for a large file whose start shows that it is not text. Its folder must have been confirmed as real. */
function readPlainFile(path: string): Uint8Array | undefined {
  const length = readQuickly(path, buffer);
  if (length === undefined) return readRealFile(path);
  const start = buffer.subarray(0, length);
  if (length < buffer.length) return start;
  return start.includes(0) ? undefined : readRealFile(path);
}

export class LineSearch {
  readonly matches: SearchMatch[] = [];
  /** Matches every text in which a line matches. */
  #inWholeText?: RegExp;

  constructor(
    private readonly query: Query,
    private readonly call: FileCall,
    private readonly skipped: SkippedEntries,
  ) {
    const { source, flags } = query.expression;
    // A negative lookaround may see the line end, which a single line does not have.
    if (!query.isLiteral && !/\(\?(<?!|[a-z]*-)/.test(source)) {
      this.#inWholeText = new RegExp(source, `${flags}m`);
    }
  }

  get isOverLimit(): boolean {
    return this.matches.length > this.query.limit;
  }

  /** Searches the files, unless the limit or the deadline comes first. */
  async searchFiles(files: WalkEntry[]): Promise<void> {
    const { expression, isLiteral } = this.query;
    const queue = files.toReversed();
    while (queue.length && !this.isOverLimit) {
      const texts: [WalkEntry, string][] = [];
      // No other call runs during this loop, so a folder that was confirmed cannot become a link in it.
      const confirmed = new Set<string>();
      for (let chars = 0; queue.length && chars < BATCH_CHARS;) {
        const file = queue.pop()!;
        const text = this.#textOf(file, confirmed);
        chars += text?.length ?? 0;
        if (text && (!isLiteral || expression.test(text))) texts.push([file, text]);
      }
      await this.#matchLines(this.#withoutHopeless(texts));
      if (!queue.length) return;
      await sleep(0, this.call.deadline.signal);
      checkInTime(this.call.deadline, files[0].path);
    }
  }

  #textOf(file: WalkEntry, confirmed: Set<string>): string | undefined {
    const { permissions, cwd } = this.call;
    let reason: string | undefined;
    try {
      const real = file.isSymlink ? realPath(file.path, cwd) : file.path;
      const isRegular = file.isSymlink ? entryInfo(real)?.isFile : file.isFile;
      if (isRegular && permissions.allowsReal("read", real)) {
        const folder = dirname(real);
        if (!confirmed.has(folder)) confirmReal(folder);
        confirmed.add(folder);
        const bytes = readPlainFile(real);
        const text = bytes && asText(bytes);
        if (text !== undefined && !text.includes("\0")) return text;
        if (bytes && text === undefined && !bytes.includes(0)) reason = "it is not UTF-8 text";
      }
    } catch (error) {
      reason = reasonOf(error);
    }
    this.skipped.add(this.query.shownPath(file), reason);
    return undefined;
  }

  /** Spares most files being split into lines. It is given up for an expression that is slow on a whole text. */
  #withoutHopeless(texts: [WalkEntry, string][]): [WalkEntry, string][] {
    const expression = this.#inWholeText;
    if (!expression) return texts;
    const kept = runWithTimeout(
      MAX_WHOLE_TEXT_MS,
      () => texts.filter(([, text]) => expression.test(withoutBom(text))),
    );
    if (!kept) this.#inWholeText = undefined;
    return kept ?? texts;
  }

  async #matchLines(texts: [WalkEntry, string][]): Promise<void> {
    const { expression, shownPath } = this.query;
    const lines: string[] = [];
    /** For each file, the index of its first line. */
    const starts = texts.map(([, text]) => {
      const start = lines.length;
      const own = withoutBom(text).split(text.includes("\r") ? /\r?\n/ : "\n");
      if (text.endsWith("\n")) own.pop();
      for (const line of own) lines.push(line);
      return start;
    });
    function placeOf(index: number): { path: string; line: number } {
      const file = starts.findLastIndex((start) => start <= index);
      return { path: shownPath(texts[file][0]), line: index - starts[file] + 1 };
    }
    const hits = new Set<number>();
    try {
      if (!lines.length) return;
      await matchEach(lines.length, (index) => expression.test(lines[index]) && hits.add(index), {
        deadline: this.call.deadline,
        describe: (index) => `line ${placeOf(index).line} of ${quote(placeOf(index).path)}`,
      });
    } finally {
      for (const index of hits) {
        if (this.isOverLimit) break;
        this.matches.push({ ...placeOf(index), text: lines[index].slice(0, MAX_LINE_CHARS).toWellFormed() });
      }
    }
  }
}

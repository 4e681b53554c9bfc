/** Reads many files quickly, and finds their lines that match a pattern. */
import { closeSync, constants, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { sleep } from "../core/deadline.ts";
import { reasonOf } from "../core/errors.ts";
import { matchEach } from "../core/interruptible.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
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

/** Returns `undefined` for a file that is not text. Its folder must have been confirmed as real. */
function readPlainFile(path: string): Uint8Array | undefined {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    let length = 0;
    for (let count; (count = readSync(descriptor, buffer, length, buffer.length - length, null)) > 0;) {
      length += count;
    }
    const start = buffer.subarray(0, length);
    if (start.includes(0)) return undefined;
    return length < buffer.length ? start : readRealFile(path);
  } finally {
    closeSync(descriptor);
  }
}

export class LineSearch {
  readonly matches: SearchMatch[] = [];

  constructor(
    private readonly query: Query,
    private readonly call: FileCall,
    private readonly skipped: SkippedEntries,
  ) {}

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
      await this.#matchLines(texts);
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

  async #matchLines(texts: [WalkEntry, string][]): Promise<void> {
    const { expression, shownPath } = this.query;
    const lines = texts.flatMap(([file, text]) =>
      withoutBom(text).replace(/\r?\n$/, "").split(/\r?\n/).map((text, index) => ({
        file,
        line: index + 1,
        text,
      }))
    );
    const hits = new Set<number>();
    try {
      if (!lines.length) return;
      await matchEach(lines.length, (index) => expression.test(lines[index].text) && hits.add(index), {
        deadline: this.call.deadline,
        describe: (index) => `line ${lines[index].line} of ${quote(shownPath(lines[index].file))}`,
      });
    } finally {
      for (const index of hits) {
        const { file, line, text } = lines[index];
        if (this.isOverLimit) break;
        this.matches.push({
          path: shownPath(file),
          line,
          text: text.slice(0, MAX_LINE_CHARS).toWellFormed(),
        });
      }
    }
  }
}

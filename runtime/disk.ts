/** Reads files and walks folders by real paths that have been permitted. */
import { dirname, join, sep } from "node:path";
import { type Deadline, sleep } from "../core/deadline.ts";
import { OutOfTime, Problem, reasonOf } from "../core/errors.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { type FolderContents, listFolder } from "../ffi/files.ts";
import { MAX_CONTENT_BYTES, MIB } from "./limits.ts";

/** The folders that must be made for this one to exist, the outermost first. */
export function missingFolders(folder: string): string[] {
  if (entryInfo(folder) || dirname(folder) === folder) return [];
  return [...missingFolders(dirname(folder)), folder];
}

/**
 * A script could move a link into a path between its check and its use. Links are only made and moved
 * by synchronous calls, so this check and a synchronous use right after it leave no such gap.
 */
export function confirmReal(real: string): void {
  const reached = entryInfo(real) ? Deno.realPathSync(real) : realPath(real, real);
  if (reached !== real) throw new Problem("it became a link while it was being opened");
}

/** Reads a regular file, by the real path that was permitted. */
export function readRealFile(real: string): Uint8Array {
  confirmReal(real);
  const { isFile, isDirectory, size } = Deno.statSync(real);
  if (!isFile) throw new Problem(isDirectory ? "it is a folder" : "it is not a regular file");
  if (size > MAX_CONTENT_BYTES) {
    throw new Problem(`it has ${size} bytes, over the limit of ${MAX_CONTENT_BYTES / MIB} MiB`);
  }
  return Deno.readFileSync(real);
}

/** The start of a file as text, with its BOM. A file that may be written but not read gives "". */
export function readRealStart(real: string, maxBytes: number): string {
  confirmReal(real);
  const buffer = new Uint8Array(maxBytes);
  try {
    using file = Deno.openSync(real);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(
      buffer.subarray(0, file.readSync(buffer) ?? 0),
    );
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return "";
    throw error;
  }
}

/** A folder's entries in order of name, by the real path that was permitted. */
export function readRealFolder(real: string): FolderContents {
  confirmReal(real);
  const { entries, foreignNames } = listFolder(real);
  return { entries: entries.sort((a, b) => a.name < b.name ? -1 : 1), foreignNames: foreignNames.sort() };
}

export const NOT_UTF8_NAME = "its name is not UTF-8";

function foreignNameProblem(path: string): Problem {
  return new Problem(
    `the name of ${quote(path, Infinity)} is not UTF-8`,
    "Rename it first, as convmv does, or use the system's own commands.",
  );
}

/** All the names in a real folder. Throws a `Problem` if one is not UTF-8. */
export function namesIn(real: string): string[] {
  const { entries, foreignNames } = readRealFolder(Deno.realPathSync(real));
  if (foreignNames.length) throw foreignNameProblem(join(real, foreignNames[0]));
  return entries.map(({ name }) => name);
}

const STRICT_DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The text with its BOM, if it has one; `undefined` if the bytes are not UTF-8. */
export function asText(bytes: Uint8Array): string | undefined {
  try {
    return STRICT_DECODER.decode(bytes);
  } catch {
    return undefined;
  }
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

export function readRealText(real: string): string {
  const text = asText(readRealFile(real));
  if (text === undefined) throw new Problem("it is not UTF-8 text", "Read it as bytes.");
  return text;
}

export interface WalkEntry extends Deno.DirEntry {
  path: string;
  /** From the walk's root, with forward slashes. */
  relative: string;
}

export interface WalkOptions {
  deadline: Deadline;
  /** 1 gives the root's own entries only. */
  depth?: number;
  /** Chooses among the entries of one folder. An entry that it leaves out is left out with all below it. */
  select?(entries: WalkEntry[]): WalkEntry[] | Promise<WalkEntry[]>;
  /**
   * Receives each folder below the root that cannot be read, and each name that is not UTF-8. Without this
   * callback, either ends the walk with an error.
   */
  onSkipped?(relative: string, reason: string): void;
}

/** A walk yields to the event loop this often, so that a stop is noticed. */
const YIELD_EVERY_MS = 100;

/** Throws if the call has been stopped, or its time for the work on a tree has run out. */
export function checkInTime(deadline: Deadline, root: string): void {
  deadline.signal.throwIfAborted();
  if (!deadline.expired) return;
  throw new OutOfTime({
    goal: `go through ${quote(root)}`,
    found: "the time ran out",
    hint: "Name a smaller folder, or raise the timeout.",
    code: "timeout",
  });
}

/** Everything below a real folder, parents first. Links are reported, never followed. */
export async function* walk(root: string, options: WalkOptions): AsyncGenerator<WalkEntry> {
  const { deadline, depth = Infinity, select, onSkipped } = options;
  const stack: WalkEntry[] = [];
  async function enter(folder: string, prefix: string): Promise<void> {
    let contents: FolderContents;
    try {
      contents = readRealFolder(folder);
    } catch (error) {
      if (folder === root) throw error;
      if (!onSkipped) throw new Problem(`${quote(folder, Infinity)} cannot be read: ${reasonOf(error)}`);
      return onSkipped(prefix.slice(0, -1), reasonOf(error));
    }
    for (const name of contents.foreignNames) {
      if (!onSkipped) throw foreignNameProblem(join(folder, name));
      onSkipped(prefix + name, NOT_UTF8_NAME);
    }
    const start = folder.endsWith(sep) ? folder : folder + sep;
    const entries = contents.entries.map(({ name, isFile, isDirectory, isSymlink }) => ({
      name,
      isFile,
      isDirectory,
      isSymlink,
      path: start + name,
      relative: prefix + name,
    }));
    // The entries are reversed, because they are taken from the end of the stack.
    for (const entry of (await select?.(entries) ?? entries).reverse()) stack.push(entry);
  }
  await enter(root, "");
  let lastYieldAt = performance.now();
  while (stack.length > 0) {
    const entry = stack.pop()!;
    if (performance.now() - lastYieldAt > YIELD_EVERY_MS) {
      await sleep(0, deadline.signal);
      lastYieldAt = performance.now();
    }
    checkInTime(deadline, root);
    yield entry;
    if (entry.isDirectory && entry.relative.split("/").length < depth) {
      await enter(entry.path, `${entry.relative}/`);
    }
  }
}

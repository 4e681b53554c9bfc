/** Reads files and walks folders by real paths that have been permitted. */
import { dirname, join } from "node:path";
import { type Deadline, sleep } from "../core/deadline.ts";
import { AgentError, Problem } from "../core/errors.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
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
function confirmReal(real: string): void {
  if (realPath(real, real) !== real) throw new Problem("it became a link while it was being opened");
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

/** A folder's entries in order of name, by the real path that was permitted. */
export function readRealFolder(real: string): Deno.DirEntry[] {
  confirmReal(real);
  return [...Deno.readDirSync(real)].sort((a, b) => a.name < b.name ? -1 : 1);
}

/** The text with its BOM, if it has one; `undefined` if the bytes are not UTF-8. */
export function asText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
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
  /** An entry for which `keep` returns false is left out, with all below it. */
  keep?(entry: WalkEntry): boolean;
  /**
   * Receives each folder below the root that cannot be read. Without this callback, such a folder ends the
   * walk.
   */
  onUnreadable?(entry: WalkEntry): void;
}

/** A walk yields to the event loop this often, so that a stop is noticed. */
const YIELD_EVERY_MS = 20;

/** Everything below a real folder, parents first. Links are reported, never followed. */
export async function* walk(root: string, options: WalkOptions): AsyncGenerator<WalkEntry> {
  const { deadline, depth = Infinity, keep, onUnreadable } = options;
  // The entries are reversed, because they are taken from the end of a stack.
  const childrenOf = (folder: string, prefix: string): WalkEntry[] =>
    readRealFolder(folder).map((entry) => ({
      ...entry,
      path: join(folder, entry.name),
      relative: prefix + entry.name,
    })).filter((entry) => keep?.(entry) ?? true).reverse();
  let stack = childrenOf(root, "");
  let lastYieldAt = performance.now();
  while (stack.length > 0) {
    const entry = stack.pop()!;
    if (performance.now() - lastYieldAt > YIELD_EVERY_MS) {
      await sleep(0, deadline.signal);
      lastYieldAt = performance.now();
    }
    if (deadline.remaining() === 0) {
      throw new AgentError({
        goal: `go through ${quote(root)}`,
        found: "the time ran out",
        hint: "Name a smaller folder, or raise the timeout.",
        code: "timeout",
      });
    }
    yield entry;
    if (!entry.isDirectory || entry.relative.split("/").length >= depth) continue;
    try {
      stack = stack.concat(childrenOf(entry.path, `${entry.relative}/`));
    } catch (error) {
      if (!onUnreadable) throw error;
      onUnreadable(entry);
    }
  }
}

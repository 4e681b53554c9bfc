import { dirname, join } from "node:path";
import { type Context, sleep, timeLeft } from "../core/deadline.ts";
import { AgentError, messageOf } from "../core/errors.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { MAX_CONTENT_BYTES, MIB } from "./limits.ts";

/** What the system reports, as words that fit in a sentence. */
export function reasonOf(error: unknown): string {
  if (error instanceof Deno.errors.NotFound) return "there is no such file or folder";
  return messageOf(error).replace(/ \(os error \d+\).*/s, "").replace(
    /^[A-Z](?=[a-z])/,
    (c) => c.toLowerCase(),
  );
}

/** The folders that must be made for this one to exist, the outermost first. */
export function missingFolders(folder: string): string[] {
  return entryInfo(folder) || dirname(folder) === folder ? [] : [...missingFolders(dirname(folder)), folder];
}

/** Turns what the system reports about `work` into "Cannot `goal`: what was found." */
export async function explained<T>(goal: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AgentError) throw error;
    throw new AgentError(`Cannot ${goal}: ${reasonOf(error)}.`);
  }
}

/**
 * A script could move a link into a path between its check and its use. Links are only made and moved
 * by synchronous calls, so this and a synchronous use right after it leave no such gap.
 */
function confirmReal(real: string): void {
  if (realPath(real, real) !== real) throw new Error("it became a link while it was being opened");
}

/** Reads a regular file, by the real path that was permitted. */
export function readRealFile(real: string): Uint8Array {
  confirmReal(real);
  const { isFile, isDirectory, size } = Deno.statSync(real);
  if (!isFile) throw new Error(isDirectory ? "it is a folder" : "it is not a regular file");
  if (size > MAX_CONTENT_BYTES) {
    throw new Error(`it has ${size} bytes, over the limit of ${MAX_CONTENT_BYTES / MIB} MiB`);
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
  if (text === undefined) throw new Error("it is not UTF-8 text. Read it as bytes");
  return text;
}

export interface WalkEntry extends Deno.DirEntry {
  path: string;
  /** From the walk's root, with forward slashes. */
  relative: string;
}

export interface WalkOptions {
  context: Context;
  /** 1 gives the root's own entries only. */
  depth?: number;
  /** An entry that this rejects is left out, with all below it. */
  keep?(entry: WalkEntry): boolean;
  /** Given, a folder below the root that cannot be read is reported here and does not end the walk. */
  onUnreadable?(entry: WalkEntry): void;
}

/** The longest that a walk keeps a stop from being noticed. */
const BREATH_MS = 20;

/** Everything below a real folder, parents first. Links are reported, never followed. */
export async function* walk(root: string, options: WalkOptions): AsyncGenerator<WalkEntry> {
  const { context, depth = Infinity, keep, onUnreadable } = options;
  const below = (folder: string, prefix: string): WalkEntry[] =>
    readRealFolder(folder).map((entry) => ({
      ...entry,
      path: join(folder, entry.name),
      relative: prefix + entry.name,
    })).filter((entry) => keep?.(entry) ?? true).reverse();
  let ahead = below(root, "");
  let breathed = performance.now();
  for (let entry; (entry = ahead.pop());) {
    if (performance.now() - breathed > BREATH_MS) {
      await sleep(0, context.signal);
      breathed = performance.now();
    }
    if (timeLeft(context) === 0) {
      throw new AgentError(
        `Cannot go through ${quote(root)}: the time ran out. Name a smaller folder, or raise the timeout.`,
        "timeout",
      );
    }
    yield entry;
    if (!entry.isDirectory || entry.relative.split("/").length >= depth) continue;
    try {
      ahead = ahead.concat(below(entry.path, `${entry.relative}/`));
    } catch (error) {
      if (!onUnreadable) throw error;
      onUnreadable(entry);
    }
  }
}

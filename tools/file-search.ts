/** The tools that find files by their content or by their path. */
import { join, resolve } from "node:path";

// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { z } from "zod";
import { explained, OutOfTime, Problem } from "../core/errors.ts";
import { entryInfo, withHome } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { walk, type WalkEntry } from "../runtime/disk.ts";
import { MAX_ENTRIES } from "../runtime/limits.ts";
import { createFilter, filterArguments, filterByPattern, globTest } from "./file-filters.ts";
import { readablePath } from "./files.ts";
import type { GlobResult, SearchResult } from "./results.ts";
import { LineSearch } from "./search-lines.ts";
import { SkippedEntries } from "./skipped-entries.ts";
import { timeout } from "./timeout.ts";
import { type FileCall, fileTool } from "./tool.ts";

/** Entries are matched in batches, since each guarded match has a fixed cost. */
const BATCH_ENTRIES = 500;

interface Visit {
  root: string;
  /** The root as the caller wrote it. */
  shownRoot: string;
  depth?: number;
  filters: { exclude?: string[]; gitignore?: boolean };
  skipped: SkippedEntries;
  /** Returns true when it has had enough. */
  take(batch: WalkEntry[]): Promise<boolean>;
}

/** Hands the entries below a folder to `take`, in order of path. Throws `OutOfTime` at the deadline. */
async function visit(
  { root, shownRoot, depth, filters, skipped, take }: Visit,
  call: FileCall,
): Promise<void> {
  const filter = await createFilter(root, filters, call);
  const entries = walk(root, {
    deadline: call.deadline,
    depth,
    select: (all) =>
      filter(
        all.filter(({ isDirectory, path }) => !isDirectory || call.permissions.allowsReal("read", path)),
      ),
    onSkipped: (relative, reason) => skipped.add(join(shownRoot, relative), reason),
  });
  let batch: WalkEntry[] = [];
  for await (const entry of entries) {
    if (batch.push(entry) < BATCH_ENTRIES) continue;
    if (await take(batch)) return;
    batch = [];
  }
  await take(batch);
}

/** Runs the work, and says in a result's fields and in a warning if the deadline cut it short. */
async function untilDeadline(
  call: FileCall,
  work: () => Promise<unknown>,
): Promise<{ truncated?: true; timedOut?: true }> {
  try {
    await work();
    return {};
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    const text = "The time ran out, so the result is partial. Narrow the search, or raise its timeout.";
    call.remark({ text, warns: true });
    return { truncated: true, timedOut: true };
  }
}

/** The entry for a search in a single file. */
function namedFile(path: string): WalkEntry {
  const { isFile } = Deno.statSync(path);
  return { name: "", path, relative: "", isFile, isDirectory: false, isSymlink: false };
}

const search = fileTool.read({
  name: "fs_search",
  needs: ["read"],
  description: "Find the lines that hold a text.",
  plainText: ({ matches, truncated }: SearchResult) =>
    [
      ...matches.map(({ path, line, text }) => `${path}:${line}: ${text}`),
      ...truncated ? ["(There may be more.)"] : [],
    ].join("\n") || "No line matches.",
  input: z.strictObject({
    pattern: z.string().min(1).describe("the text"),
    path: z.string().default(".").describe("file or folder"),
    regex: z.boolean().default(false).describe("pattern is a RegExp"),
    unicode: z.boolean().default(false).describe("the regular expression has the u flag"),
    ignoreCase: z.boolean().default(false).describe("any case"),
    glob: z.string().min(1).optional().describe("only these files, as *.csv"),
    ...filterArguments,
    limit: z.int().min(1).max(MAX_ENTRIES).default(1000).describe("the most matches"),
    timeout,
  }),
  run: (
    { pattern, path, regex, unicode, ignoreCase, glob, limit, ...filters },
    call,
  ): Promise<SearchResult> =>
    explained(`search ${quote(path)}`, async () => {
      const root = await readablePath(path, call);
      const flags = (ignoreCase ? "i" : "") + (unicode ? "u" : "");
      const skipped = new SkippedEntries();
      const lines = new LineSearch(
        {
          expression: new RegExp(regex ? pattern : RegExp.escape(pattern), flags),
          isLiteral: !regex,
          limit,
          shownPath: ({ relative }) => join(path, relative),
        },
        call,
        skipped,
      );
      const isIncluded = glob === undefined ? undefined : globTest(glob);
      async function take(batch: WalkEntry[]): Promise<boolean> {
        const files = batch.filter(({ isDirectory }) => !isDirectory);
        await lines.searchFiles(
          isIncluded ? await filterByPattern(files, ({ relative }) => isIncluded(relative), call) : files,
        );
        return lines.isOverLimit;
      }
      const ending = await untilDeadline(call, () =>
        Deno.statSync(root).isDirectory
          ? visit({ root, shownRoot: path, filters, skipped, take }, call)
          : lines.searchFiles([namedFile(root)]));
      skipped.report(call);
      const matches = lines.matches.slice(0, limit);
      return { matches, truncated: lines.isOverLimit, skipped: skipped.count, ...ending };
    }),
});

/** Splits a pattern into its folder and the rest. A folder that exists is taken as it is, even "Program (x86)". */
async function splitPattern(pattern: string, call: FileCall): Promise<{ base: string; glob: string }> {
  const scanned = picomatch.scan(pattern, { unescape: true });
  if (scanned.negated) throw new Problem('a pattern cannot start with "!"', 'Use "exclude".');
  let { base, glob } = scanned;
  while (glob && !/^[^/]*[*?]/.test(glob)) {
    const [name, ...rest] = glob.split("/");
    const longer = join(base, name);
    await call.permissions.requireIfRemote("read", longer);
    if (!entryInfo(resolve(call.cwd, withHome(longer)))) break;
    [base, glob] = [longer, rest.join("/")];
  }
  return { base, glob };
}

/** Also matches a name that holds the pattern's brackets themselves, such as "copy (1).txt" for "*(1).txt". */
function pathTest(glob: string): (relativePath: string) => boolean {
  return picomatch([glob, glob.replace(/(?<!\\)[()]/g, "\\$&")]);
}

const glob = fileTool.read({
  name: "fs_glob",
  needs: ["read"],
  description: "List the paths that match a pattern such as reports/**/*.csv.",
  unlisted: true,
  input: z.strictObject({
    pattern: z.string().min(1),
    ...filterArguments,
    partial: z.boolean().optional().describe(
      "give an object, with the paths so far at the timeout or the limit",
    ),
    timeout,
  }),
  run: ({ pattern, partial, ...filters }, call): Promise<string[] | GlobResult> =>
    explained(`list ${quote(pattern)}`, async () => {
      const { base, glob } = await splitPattern(pattern, call);
      const root = await call.permissions.path("read", base || ".");
      const paths: string[] = [];
      const skipped = new SkippedEntries();
      async function findPaths(): Promise<void> {
        if (!entryInfo(root)) return;
        if (!glob) return void paths.push(base);
        const matches = pathTest(glob);
        const isListed = ({ relative, isSymlink, path }: WalkEntry): boolean =>
          matches(relative) && (isSymlink || call.permissions.allowsReal("read", path));
        async function take(batch: WalkEntry[]): Promise<boolean> {
          for (const { relative } of await filterByPattern(batch, isListed, call)) {
            paths.push(join(base, relative));
          }
          return paths.length > MAX_ENTRIES;
        }
        const depth = glob.includes("**") ? Infinity : glob.split("/").length;
        await visit({ root, shownRoot: base, depth, filters, skipped, take }, call);
      }
      const ending = partial ? await untilDeadline(call, findPaths) : await findPaths();
      skipped.report(call);
      const truncated = paths.length > MAX_ENTRIES;
      if (partial) {
        return { paths: paths.slice(0, MAX_ENTRIES), truncated, skipped: skipped.count, ...ending };
      }
      if (truncated) {
        throw new Problem(`over ${MAX_ENTRIES} paths match`, 'Narrow the pattern, or set "partial".');
      }
      return paths;
    }),
});

export const fileSearchTools = [search, glob];

/** The tools that find files by their content or by their path. */
import { join } from "node:path";

// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { z } from "zod";
import { AgentError, explained, Problem } from "../core/errors.ts";
import { runWithTimeout } from "../core/interruptible.ts";
import { entryInfo, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { asText, readRealFile, walk, withoutBom } from "../runtime/disk.ts";
import { MAX_ENTRIES } from "../runtime/limits.ts";
import { readablePath } from "./files.ts";
import type { SearchMatch, SearchResult } from "./results.ts";
import { timeout } from "./timeout.ts";
import { type FileCall, fileTool } from "./tool.ts";

const MAX_LINE_CHARS = 500;

/**
 * Returns the file's text, or `undefined` if the file is not granted, not readable, too large or not text.
 */
function searchableText(path: string, call: FileCall): string | undefined {
  try {
    const real = realPath(path, call.cwd);
    const text = call.permissions.allows("read", real) ? asText(readRealFile(real)) : undefined;
    return text?.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

function matchingLines(text: string, pattern: RegExp): Omit<SearchMatch, "path">[] {
  return withoutBom(text).replace(/\r?\n$/, "").split(/\r?\n/).flatMap((line, index) =>
    pattern.test(line) ? [{ line: index + 1, text: line.slice(0, MAX_LINE_CHARS).toWellFormed() }] : []
  );
}

const search = fileTool.read({
  name: "fs_search",
  needs: ["read"],
  description: "Find the lines that hold a text, in a file or in all text files below a folder.",
  input: z.strictObject({
    pattern: z.string().min(1),
    path: z.string().default("."),
    regex: z.boolean().default(false).describe("the pattern is a JavaScript regular expression"),
    unicode: z.boolean().default(false).describe("the regular expression has the u flag"),
    ignoreCase: z.boolean().default(false),
    glob: z.string().min(1).optional().describe("only these files, such as *.csv or src/**/*.ts"),
    limit: z.int().min(1).max(MAX_ENTRIES).default(1000).describe("the most matches"),
    timeout,
  }),
  run: ({ pattern, path, regex, unicode, ignoreCase, glob, limit }, call): Promise<SearchResult> =>
    explained(`search ${quote(path)}`, async () => {
      const root = await readablePath(path, call);
      const flags = (ignoreCase ? "i" : "") + (unicode ? "u" : "");
      const expression = new RegExp(regex ? pattern : RegExp.escape(pattern), flags);
      const isIncluded = glob ? picomatch(glob, { dot: true, basename: !glob.includes("/") }) : () => true;

      let matches: SearchMatch[] = [];
      let skipped = 0;
      const files = Deno.statSync(root).isDirectory
        ? walk(root, {
          deadline: call.deadline,
          keep: (entry) => !entry.isDirectory || call.permissions.allows("read", entry.path),
          onUnreadable: () => skipped++,
        })
        : [{ path: root, relative: "", isDirectory: false }];
      for await (const file of files) {
        if (file.isDirectory || (file.relative && !isIncluded(file.relative))) continue;
        const text = searchableText(file.path, call);
        if (text === undefined) skipped++;
        if (!text) continue;
        const lines = runWithTimeout(call.deadline.remaining(), () => matchingLines(text, expression));
        if (!lines) {
          throw new AgentError({
            goal: "search",
            found: "the time ran out",
            hint: "Simplify the pattern, or raise the timeout.",
            code: "timeout",
          });
        }
        matches = matches.concat(lines.map((match) => ({ path: join(path, file.relative), ...match })));
        if (matches.length > limit) break;
      }
      return { matches: matches.slice(0, limit), truncated: matches.length > limit, skipped };
    }),
});

const glob = fileTool.read({
  name: "fs_glob",
  needs: ["read"],
  description: "List the paths that match a pattern such as reports/**/*.csv.",
  unlisted: true,
  input: z.strictObject({ pattern: z.string().min(1), timeout }),
  run: ({ pattern }, call): Promise<string[]> =>
    explained(`list ${quote(pattern)}`, async () => {
      const { base, glob, negated } = picomatch.scan(pattern, { unescape: true });
      if (negated) throw new Problem('a pattern cannot start with "!"', "Filter the result instead.");
      const root = await call.permissions.path("read", base || ".");
      if (!entryInfo(root)) return [];
      if (!glob) return [base];
      const isMatch = picomatch(glob);
      const paths: string[] = [];
      const entries = walk(root, {
        deadline: call.deadline,
        depth: glob.includes("**") ? Infinity : glob.split("/").length,
        keep: (entry) => entry.isSymlink || call.permissions.allows("read", entry.path),
        onUnreadable: () => {},
      });
      for await (const { relative } of entries) {
        if (isMatch(relative)) paths.push(join(base, relative));
        if (paths.length > MAX_ENTRIES) {
          throw new Problem(`over ${MAX_ENTRIES} paths match`, "Narrow the pattern.");
        }
      }
      return paths;
    }),
});

export const fileSearchTools = [search, glob];

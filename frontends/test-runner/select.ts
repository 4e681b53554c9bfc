/** Chooses the files and tests that `agent test` runs. */
import { relative, sep } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, explained, messageOf, Problem } from "../../core/errors.ts";
import { realPath } from "../../core/paths.ts";
import type { Shard } from "../../core/shard.ts";
import { quote } from "../../core/text.ts";
import { NOT_UTF8_NAME, walk, type WalkEntry } from "../../runtime/disk.ts";

const SEARCH_TIMEOUT_MS = 60_000;

function isSearched({ name }: WalkEntry): boolean {
  return !name.startsWith(".") && name !== "node_modules";
}

/**
 * Returns the test files as paths from `cwd` with forward slashes. Each appears once, in an order that is the
 * same on every system.
 */
export async function findFiles(paths: string[], cwd: string, signal: AbortSignal): Promise<string[]> {
  const files: string[] = [];
  const deadline = new Deadline(SEARCH_TIMEOUT_MS, signal);
  for (const path of paths) {
    await explained(`look for tests in ${quote(path)}`, async () => {
      const root = realPath(path, cwd);
      if (!Deno.statSync(root).isDirectory) {
        files.push(root);
        return;
      }
      const onSkipped = (path: string, reason: string): void => {
        // A file that is no test may have any name.
        if (reason === NOT_UTF8_NAME && !/\.test\.ts$/i.test(path)) return;
        throw new Problem(`${quote(path)} cannot be read: ${reason}`);
      };
      for await (
        const entry of walk(root, {
          deadline,
          select: (all) => all.filter(isSearched),
          onSkipped,
        })
      ) {
        if (!entry.isDirectory && /\.test\.ts$/i.test(entry.name)) files.push(realPath(entry.path, cwd));
      }
    });
  }
  if (!files.length) {
    const places = paths.map((path) => quote(path)).join(", ");
    throw new AgentError({
      goal: "test",
      found: `there is no *.test.ts file in ${places}`,
      hint: "Name a file or its folder.",
    });
  }
  return [...new Set(files)].map((path) => relative(cwd, path).replaceAll(sep, "/")).sort();
}

/**
 * Distributes the files round-robin. Only their names count, so shards cannot disagree about a file's
 * content.
 */
export function shardOf(files: string[], { index, count }: Shard): string[] {
  if (index <= files.length) return files.filter((_, position) => position % count === index - 1);
  throw new AgentError({
    goal: `run shard ${index}/${count}`,
    found: "no file is left for it",
    hint: `Use no more shards than files, here ${files.length}.`,
    code: "usage",
  });
}

/**
 * The filter is a text that a test's name must hold, in any case, or a `/pattern/` that the name must match.
 */
export function parseFilter(text: string): (name: string) => boolean {
  const [, source, flags] = /^\/(.+)\/([imsu]*)$/s.exec(text) ?? [text, RegExp.escape(text), "i"];
  try {
    const pattern = new RegExp(source, flags);
    return (name) => pattern.test(name);
  } catch (error) {
    throw new AgentError({
      goal: "use --filter",
      found: messageOf(error),
      hint: "Fix it, or leave out the slashes.",
      code: "usage",
    });
  }
}

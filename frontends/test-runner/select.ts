/** Which files and tests a test run takes. */
import { relative, sep } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, explained, messageOf } from "../../core/errors.ts";
import { realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { walk, type WalkEntry } from "../../runtime/disk.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

const SEARCH_MS = 60_000;

function isSearched({ name }: WalkEntry): boolean {
  return !name.startsWith(".") && name !== "node_modules";
}

/** Paths from `cwd` with forward slashes, each once, in an order that is the same on every system. */
export async function findFiles(paths: string[], cwd: string, signal: AbortSignal): Promise<string[]> {
  const found: string[] = [];
  const deadline = new Deadline(SEARCH_MS, signal);
  for (const path of paths) {
    await explained(`look for tests in ${quote(path)}`, async () => {
      const root = realPath(path, cwd);
      if (!Deno.statSync(root).isDirectory) return void found.push(root);
      for await (const entry of walk(root, { deadline, keep: isSearched })) {
        if (!entry.isDirectory && /\.test\.ts$/i.test(entry.name)) found.push(realPath(entry.path, cwd));
      }
    });
  }
  if (!found.length) {
    const places = paths.map((path) => quote(path)).join(", ");
    throw new AgentError({
      goal: "test",
      found: `there is no *.test.ts file in ${places}`,
      hint: "Name a file or its folder.",
    });
  }
  return [...new Set(found)].map((path) => relative(cwd, path).replaceAll(sep, "/")).sort();
}

export function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  const mend = index === 0
    ? "Shards count from 1, so add 1 to an index such as JOB_COMPLETION_INDEX"
    : "Write I/N with I from 1 to N, such as 2/4";
  throw new AgentError({
    goal: "use --shard",
    found: `${quote(text)} is no shard`,
    hint: `${mend}.`,
    code: "usage",
  });
}

/** Deals the files out in turn. Only their names count, so shards cannot disagree over what a file holds. */
export function shardOf(files: string[], { index, count }: Shard): string[] {
  if (index <= files.length) return files.filter((_, at) => at % count === index - 1);
  throw new AgentError({
    goal: `run shard ${index}/${count}`,
    found: "no file is left for it",
    hint: `Use no more shards than files, here ${files.length}.`,
    code: "usage",
  });
}

/** A text that the name holds, in any case, or a `/pattern/`. */
export function parseFilter(text: string): (name: string) => boolean {
  const [, source, flags] = /^\/(.+)\/([imsu]*)$/s.exec(text) ?? [text, RegExp.escape(text), "i"];
  try {
    const pattern = new RegExp(source, flags);
    return (name) => pattern.test(name);
  } catch (error) {
    throw new AgentError({
      goal: "use --filter",
      found: messageOf(error),
      hint: "Mend it, or leave out the slashes.",
      code: "usage",
    });
  }
}

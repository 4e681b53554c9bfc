/** Chooses the entries that a search or a glob goes through. */
import { dirname, join, relative, sep } from "node:path";
import type { Ignore } from "ignore";
// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import { z } from "zod";
import { matchEach } from "../core/interruptible.ts";
import { withAncestors } from "../core/path-set.ts";
import { entryInfo } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { readRealFile, type WalkEntry } from "../runtime/disk.ts";
import type { FileCall } from "./tool.ts";

export const filterArguments = {
  exclude: z.array(z.string().min(1)).max(1000).optional().describe("such as node_modules"),
  gitignore: z.boolean().optional().describe("skip what git ignores"),
};

type PathTest = (relativePath: string) => boolean;

/** A pattern without a slash matches a name at any depth. */
export function globTest(pattern: string): PathTest {
  const plain = pattern.replace(/\/+$/, "");
  return picomatch(plain.replace(/^\.\//, ""), { dot: true, basename: !plain.includes("/") });
}

/** Keeps the entries that pass a test which a user's patterns make, and which therefore may never end. */
export async function filterByPattern(
  entries: WalkEntry[],
  passes: (entry: WalkEntry) => boolean,
  { deadline }: FileCall,
): Promise<WalkEntry[]> {
  const verdicts: boolean[] = [];
  await matchEach(entries.length, (index) => verdicts[index] = passes(entries[index]), {
    deadline,
    describe: (index) => `the path ${quote(entries[index].relative)}`,
  });
  return entries.filter((_, index) => verdicts[index]);
}

/** The rules of one file, with the folder that their paths start from. */
interface RuleFile {
  folder: string;
  rules: Ignore;
}

/** Reads the rules by which git ignores files, as far as the caller may read them. */
class GitIgnores {
  /** For each folder, the files that apply in it, the one that wins first. */
  readonly #byFolder = new Map<string, RuleFile[]>();
  /** The root of the repository, or the root of the walk if that is in none. */
  readonly #top: string;

  constructor(root: string, private readonly call: FileCall, private readonly newRules: () => Ignore) {
    this.#top = withAncestors(root).find((folder) => entryInfo(join(folder, ".git"))) ?? root;
  }

  filesIn(folder: string): RuleFile[] {
    let files = this.#byFolder.get(folder);
    if (!files) {
      const startsRepository = folder === this.#top || entryInfo(join(folder, ".git"));
      const inherited = startsRepository
        ? this.#read(folder, ".git/info/exclude")
        : this.filesIn(dirname(folder));
      files = [...this.#read(folder, ".gitignore"), ...inherited];
      this.#byFolder.set(folder, files);
    }
    return files;
  }

  #read(folder: string, name: string): RuleFile[] {
    const path = join(folder, name);
    if (!entryInfo(path)?.isFile) return [];
    if (!this.call.permissions.allows("read", path)) {
      this.call.remark({
        text: `${quote(path, Infinity)} is not granted, so its rules are not used.`,
        warns: true,
      });
      return [];
    }
    const text = new TextDecoder().decode(readRealFile(Deno.realPathSync(path)));
    return [{ folder, rules: this.newRules().add(text) }];
  }
}

function isIgnored(files: RuleFile[], { name, path, isDirectory }: WalkEntry): boolean {
  if (name === ".git") return true;
  for (const { folder, rules } of files) {
    const inFolder = path.slice(join(folder, sep).length).replaceAll(sep, "/");
    const { ignored, unignored } = rules.test(isDirectory ? `${inFolder}/` : inFolder);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Returns the `select` of a walk from `root`, which leaves out what the caller's options name. */
export async function createFilter(
  root: string,
  { exclude = [], gitignore }: { exclude?: string[]; gitignore?: boolean },
  call: FileCall,
): Promise<(entries: WalkEntry[]) => Promise<WalkEntry[]> | WalkEntry[]> {
  const excluded = exclude.map(globTest);
  const newRules = gitignore ? (await import("ignore")).default : undefined;
  const options = { ignorecase: Deno.build.os !== "linux", allowRelativePaths: true };
  const ignores = newRules && new GitIgnores(root, call, () => newRules(options));
  // A caller may write an excluded path from the root of the walk, or from the working folder.
  const fromCwd = relative(call.cwd, root).replaceAll(sep, "/");
  const isExcluded = (path: string): boolean =>
    excluded.some((matches) => matches(path) || fromCwd !== "" && matches(`${fromCwd}/${path}`));
  return (entries) => {
    if (!entries.length || !excluded.length && !ignores) return entries;
    const files = ignores?.filesIn(dirname(entries[0].path));
    return filterByPattern(
      entries,
      (entry) => !isExcluded(entry.relative) && !(files && isIgnored(files, entry)),
      call,
    );
  };
}

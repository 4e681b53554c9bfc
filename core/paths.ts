/** Resolves and compares paths, so that a grant is checked against the file that is really reached. */
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, parse, resolve, sep } from "node:path";
import { AgentError } from "./errors.ts";
import { quote } from "./text.ts";
import { plainWindowsPath } from "./windows-paths.ts";

const MAX_LINKS = 40;
const WINDOWS = Deno.build.os === "windows";
const SEPARATOR = WINDOWS ? /[\\/]/ : "/";

/** Describes the entry itself, not a link's target; `undefined` if there is none. */
export function entryInfo(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return;
    throw error;
  }
}

/** Replaces a leading `~` by the home folder, as a shell does. */
export function withHome(path: string): string {
  return path.split(SEPARATOR, 1)[0] === "~" ? homedir() + path.slice(1) : path;
}

/**
 * The absolute path that the system would reach, with no `..` and no link left in it.
 * The path need not exist: a dangling link gives the place where writing would create a file.
 */
export function realPath(path: string, cwd: string, onLink?: (link: string) => void): string {
  if (path === "" || path.includes("\0")) {
    throw new AgentError({
      goal: `use the path ${quote(path)}`,
      found: "it is empty or holds a NUL",
      code: "usage",
    });
  }
  let current = cwd;
  const segments: string[] = [];
  const enter = (written: string): void => {
    const text = WINDOWS ? plainWindowsPath(written) : written;
    const { root } = parse(text);
    if (root) current = resolve(current, root);
    segments.unshift(...text.slice(root.length).split(SEPARATOR));
  };
  enter(withHome(path));
  if (!isAbsolute(withHome(path))) enter(current);
  let links = 0;
  while (segments.length > 0) {
    const next = join(current, segments.shift()!);
    const info = entryInfo(next);
    if (!info?.isSymlink) {
      // The system's own spelling matters where names ignore case.
      current = info ? Deno.realPathSync(next) : next;
      continue;
    }
    links++;
    if (links > MAX_LINKS) {
      throw new AgentError({ goal: `follow ${quote(path)}`, found: "its symbolic links form a loop" });
    }
    onLink?.(next);
    enter(Deno.readLinkSync(next));
  }
  return current;
}

/** Like `realPath`, but a link in the last place stands for itself, as in moving and removing. */
export function entryPath(path: string, cwd: string): string {
  const real = (): string => realPath(path, cwd);
  if (path === "" || path.includes("\0")) return real();
  const plain = WINDOWS ? plainWindowsPath(withHome(path)) : withHome(path);
  const entry = join(realPath(dirname(plain), cwd), basename(plain));
  return entryInfo(entry)?.isSymlink ? entry : real();
}

/** Whether `path` is `folder` or lies below it. Both are real paths. */
export function isInside(path: string, folder: string): boolean {
  if (WINDOWS) [path, folder] = [path.toLowerCase(), folder.toLowerCase()];
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Like `isInside`, for denials. A Mac's disk usually ignores case, also in names that do not exist yet. */
export function mayBeInside(path: string, folder: string): boolean {
  const fold = (text: string): string => Deno.build.os === "darwin" ? text.normalize().toLowerCase() : text;
  return isInside(fold(path), fold(folder));
}

/** Whether a command names a file, as opposed to a program on the PATH. */
export function isPath(command: string): boolean {
  return basename(command) !== command;
}

/** Turns a server's rights and the user's denials into Deno's permission flags. */
import { isAbsolute, join, relative, resolve } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { credentialsFolder, ownPaths } from "../../core/folders.ts";
import { entryInfo, isInside, mayBeInside, realPath, withHome } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { type Grants, Permissions } from "../../runtime/permissions.ts";

/** Deno's permission classes. */
export const RIGHTS = ["read", "write", "net", "env", "sys", "run", "ffi"] as const;
type SomeRights = Partial<Record<typeof RIGHTS[number], true | string[]>>;
export type Rights = "all" | SomeRights;

export interface ServerFolders {
  code: string;
  data: string;
}

/** What the user keeps from every plugin. Paths are real paths. */
export interface Denials {
  deny?: Grants;
  /** Files that no grant may change, besides Deskhand's own. */
  protect?: string[];
}

/** Whether the rights hold a way around all limits. */
export function canEscape(rights: SomeRights): boolean {
  const isGranted = (value?: true | string[]): boolean => value === true || Boolean(value?.length);
  return isGranted(rights.run) || isGranted(rights.ffi);
}

/** Joins values for a flag. A value with a comma is refused, as Deno would split it and grant other paths. */
function commaList(values: string[]): string {
  const withComma = values.find((value) => value.includes(","));
  if (withComma === undefined) return values.join(",");
  throw new AgentError({
    goal: `confine a server with ${quote(withComma)}`,
    found: "Deno's permissions cannot hold a comma",
    hint: "Use another name.",
    code: "usage",
  });
}

function flag(side: "allow" | "deny", right: string, values: true | string[]): string[] {
  if (values === true) return [`--${side}-${right}`];
  return values.length ? [`--${side}-${right}=${commaList(values)}`] : [];
}

function realOrAsWritten(path: string): string {
  try {
    return realPath(path, Deno.cwd());
  } catch {
    return path;
  }
}

function deniedPaths(right: "read" | "write", { deny = {}, protect = [] }: Denials): true | string[] {
  const denied = deny[right] ?? [];
  if (denied === true) return true;
  const own = right === "write" ? [...ownPaths(), ...protect] : [credentialsFolder()];
  return [...denied, ...own, ...own.map(realOrAsWritten)];
}

/**
 * Deno compares paths as they are written, and lets the deeper one win. So a grant inside a denial is dropped,
 * and a denial is spelled as it is reached through each grant.
 */
function pathFlags(
  right: "read" | "write",
  granted: true | string[],
  own: string[],
  denials: Denials,
): string[] {
  const denied = deniedPaths(right, denials);
  if (denied === true) return flag("allow", right, own);
  const roots = granted === true
    ? []
    : granted.filter((root) => !denied.some((path) => mayBeInside(realOrAsWritten(root), path)));
  const reachable = granted === true ? denied : roots.flatMap((root) => {
    const real = realOrAsWritten(root);
    return denied.filter((path) => mayBeInside(path, real)).map((path) => join(root, relative(real, path)));
  });
  const outermost = [...new Set(reachable)].filter((path, _, all) =>
    !all.some((other) => other !== path && isInside(path, other))
  );
  // Deno finds the server's own folders inside a denial only if that denial comes first.
  const holdsOwn = (path: string): number => Number(own.some((folder) => isInside(folder, path)));
  outermost.sort((a, b) => holdsOwn(b) - holdsOwn(a));
  const allowed = granted === true ? [...own, ...fileSystemRoots(own)] : [...own, ...roots];
  return [
    ...flag("allow", right, granted === true && !outermost.some(holdsOwn) ? true : allowed),
    ...flag("deny", right, outermost),
  ];
}

/** Stands for "every file" where the server's own folders must be listed beside it. */
function fileSystemRoots(own: string[]): string[] {
  return [...new Set(own.map((folder) => resolve(folder, "/")))];
}

function otherFlags(right: "net" | "run", granted: true | string[], { deny = {} }: Denials): string[] {
  const denied = deny[right] ?? [];
  if (denied === true) return [];
  if (granted === true) return [...flag("allow", right, true), ...flag("deny", right, denied)];
  const rules = new Permissions({ deny: { [right]: denied } });
  const allowed = denied.length ? granted.filter((value) => !rules.denies(right, value)) : granted;
  return allowed.length ? [...flag("allow", right, allowed), ...flag("deny", right, denied)] : [];
}

export function permissionFlags(
  rights: Rights,
  { code, data }: ServerFolders,
  denials: Denials = {},
): string[] {
  if (rights === "all") return ["--allow-all"];
  return RIGHTS.flatMap((right) => {
    const granted = rights[right] ?? [];
    if (right === "read") return pathFlags(right, granted, [code, data], denials);
    if (right === "write") return pathFlags(right, granted, [data], denials);
    return right === "net" || right === "run"
      ? otherFlags(right, granted, denials)
      : flag("allow", right, granted);
  });
}

function textsIn(data: unknown): string[] {
  if (typeof data === "string") return [data];
  return data !== null && typeof data === "object" ? Object.values(data).flatMap(textsIn) : [];
}

const MAX_PATH_LENGTH = 4096;

/**
 * Throws if a change's arguments name a folder that holds a denied path. Deno lets a server rename such a
 * folder, which would bring what is denied to a place that is not.
 */
export function checkChangeArguments(args: unknown, { write = [] }: SomeRights, denials: Denials): void {
  const roots = write === true ? ["/"] : write;
  const denied = (["read", "write"] as const).flatMap((right) => {
    const paths = deniedPaths(right, denials);
    return paths === true ? [] : paths;
  });
  const mayBePath = (text: string): boolean => /^[^\0\n]+$/.test(text) && text.length <= MAX_PATH_LENGTH;
  for (const text of textsIn(args).filter(mayBePath)) {
    for (const root of roots) {
      const folder = realOrAsWritten(resolve(root, withHome(text)));
      if (
        !isInside(folder, realOrAsWritten(root)) ||
        folder === realOrAsWritten(root) && !isAbsolute(withHome(text))
      ) continue;
      const below = denied.find((path) => path !== folder && mayBeInside(path, folder) && entryInfo(path));
      if (below === undefined) continue;
      throw new AgentError({
        goal: `let a plugin change ${quote(folder, Infinity)}`,
        found: `it holds ${quote(below, Infinity)}, which is denied`,
        hint: "Name the files in it that are to change.",
        code: "denied",
      });
    }
  }
}

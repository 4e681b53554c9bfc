/**
 * Reads the value of a grant or a denial as people write it. A denial that cannot be understood is refused,
 * since it would protect nothing. Such a grant is taken as it is written, and at worst grants too little.
 */
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Problem } from "../core/errors.ts";
import type { Kind } from "../core/grants.ts";
import { isPath, withHome } from "../core/paths.ts";
import { networkPath } from "../core/windows-paths.ts";

const QUOTED = /^(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’|`(.*)`)$/s;
const VARIABLE = /\$\{(?:env:)?(\w+)\}|\$(?:env:)?([A-Za-z_]\w*)|%([A-Za-z_]\w+)%/g;
/** Such as the end of `~/private/*`, which stands for all that the folder holds. */
const WHOLE_FOLDER = /(?:(?:^|[\\/])\*{1,2}(?:\.\*)?)+[\\/]?$/;
const HOME_VARIABLES = ["HOME", "USERPROFILE", "userHome"];
const WINDOWS = Deno.build.os === "windows";

const SEVERAL_VALUES = ["it looks like several values in one", "Give each as an entry of its own."] as const;

/** What shows that a value is not meant literally, with what to say about it. */
const DOUBTS: [RegExp, string, string][] = [
  [
    /[*?]|\{.*,.*\}|\[[^\]]*[^\]:\da-f][^\]]*\]/i,
    "it holds a wildcard",
    "Name each one, or the folder that holds them.",
  ],
  [/[,;，\n]/, ...SEVERAL_VALUES],
  [/["“”`]|^'|'$/, "it holds a stray quote", "Leave out the quotes."],
  [/^~[^\\/]/, "it names a home folder by its user", "Write the full path."],
  [WINDOWS ? /(?!)/ : /\\/, "it holds a backslash", "Write / between folders, and a space as it is."],
];

function exists(path: string): boolean {
  // On Windows, a look at a network path signs the user in to its host.
  if (WINDOWS && networkPath(path)) return false;
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

function withVariables(text: string): string {
  return text.replace(VARIABLE, (whole, ...names: (string | undefined)[]) => {
    const name = names.find(Boolean)!;
    const value = Deno.env.get(name) || (HOME_VARIABLES.includes(name) ? homedir() : undefined);
    if (!value) throw new Problem(`the variable in ${whole} is not set`, "Set it, or write the full path.");
    return value;
  });
}

function checkIsLiteral(text: string): void {
  const doubt = DOUBTS.find(([pattern]) => pattern.test(text));
  if (doubt) throw new Problem(doubt[1], doubt[2]);
}

/** The existing paths that differ from this missing one only in letter case or in how accents are encoded. */
function lookalikesOf(path: string): string[] {
  if (exists(path)) return [path];
  if (WINDOWS || dirname(path) === path) return [];
  const fold = (name: string): string => name.normalize().toLowerCase();
  return lookalikesOf(dirname(path)).flatMap((folder) => {
    try {
      const names = [...Deno.readDirSync(folder)].map(({ name }) => name);
      return names.filter((name) => fold(name) === fold(basename(path))).map((name) => join(folder, name));
    } catch {
      return [];
    }
  });
}

/** The part of a path that does not exist yet. */
function missingPart(path: string): string {
  return exists(path) || dirname(path) === path ? "" : `${missingPart(dirname(path))}/${basename(path)}`;
}

/** Makes a path absolute. It leaves `..` in place, since a link before it decides where that leads. */
function from(folder: string, path: string): string {
  const plain = withHome(path);
  if (WINDOWS || !plain.split("/").includes("..")) return resolve(folder, plain);
  return isAbsolute(plain) ? plain : `${folder}/${plain}`;
}

function readPath(text: string, folder: string): string {
  const expanded = withVariables(text.startsWith("file://") ? fileURLToPath(text) : text);
  const written = expanded.replace(WHOLE_FOLDER, "") || (/^[\\/]/.test(expanded) ? "/" : ".");
  const path = from(folder, written);
  const [first, ...others] = written.split(/\s+/);
  // "Tax returns" may be one missing folder beside "Tax", so a later word must look like a path too.
  const isList = others.some((word) =>
    /^[~/]/.test(word) || exists(from(folder, first)) && exists(from(folder, word))
  );
  if (!exists(path) && isList) throw new Problem(...SEVERAL_VALUES);
  if (!exists(path)) checkIsLiteral(/^~[^\\/]/.test(written) ? written : missingPart(path));
  return path;
}

/**
 * Returns the values that an entry stands for, or `true` for the whole class. Paths become absolute, starting
 * at `folder`. Throws a `Problem` for a denial that cannot be understood.
 */
export function readRuleValue(
  { side, kind, value }: { side: "allow" | "deny"; kind: Kind; value: string },
  folder: string,
): true | string[] {
  const text = QUOTED.exec(value.trim())?.slice(1).find((inner) => inner !== undefined) ?? value.trim();
  const isProgram = kind === "app" || kind === "run";
  const namesFile = kind === "read" || kind === "write" || isProgram && isPath(value);
  const literal = namesFile ? from(folder, value) : value;
  if (value === "" || value.includes("\0")) return [value];
  if (namesFile && exists(literal)) return [literal];
  try {
    if (text === "") throw new Problem("it is empty", "Name one, or deny the whole class.");
    if (namesFile) {
      if (isProgram) checkIsLiteral(basename(text));
      const path = readPath(text, folder);
      return side === "deny" ? [...new Set([path, ...lookalikesOf(path)])] : [path];
    }
    if (side === "deny" && text === "*") return true;
    checkIsLiteral(text);
    return [kind === "env" ? text.replace(VARIABLE, "$1$2$3") : withVariables(text)];
  } catch (error) {
    if (side === "allow" && error instanceof Problem) return [literal];
    throw error;
  }
}

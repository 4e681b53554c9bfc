/** Windows has many spellings for one file. A spelling that a check by name could not follow is refused. */
import { win32 } from "node:path";
import { AgentError } from "./errors.ts";
import { quote } from "./text.ts";

const ALIASES: [RegExp, string][] = [
  [/^\\\\[.?]\\|^\\\?\?\\/, "it names a device"],
  [/^\\\\[^\\]+\\+([a-z]|admin)\$(\\|$)/i, "it goes through an administrative share"],
  [/(?<!^[a-z]):/i, "a colon in a name means a hidden stream"],
  [/(^|\\|:)(?!\.\.?(\\|$))[^\\]*[. ](\\|$)/, "Windows drops a dot or space at the end of a name"],
  [
    /(^|\\|:)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.[^\\]*)?(\\|$)/i,
    "that name is a device's",
  ],
];

/** Returns the path with backslashes and without the prefix of long paths. Throws at a refused spelling. */
export function plainWindowsPath(path: string): string {
  const plain = path.replaceAll("/", "\\").replace(/^\\\\\?\\UNC\\/i, "\\\\").replace(
    /^\\\\\?\\(?=[a-z]:\\)/i,
    "",
  );
  const [, why] = ALIASES.find(([alias]) => alias.test(plain)) ?? [];
  if (why) {
    throw new AgentError({
      goal: `use the path ${quote(path)}`,
      found: why,
      hint: "Write the file's usual path.",
      code: "usage",
    });
  }
  return plain;
}

/** The path without `..`, if it names a share of a host. */
export function networkPath(path: string): string | undefined {
  const plain = plainWindowsPath(path);
  return plain.startsWith("\\\\") ? win32.normalize(plain) : undefined;
}

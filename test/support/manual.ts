import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PAGES = globSync(["README*.md", "CONTRIBUTING.md", "docs/**/*.md"], { cwd: ROOT }).sort();

export const pageText = (page) => Deno.readTextFileSync(join(ROOT, page));

/** Each code block of a page that is in one of these languages, with the `text` block that shows its output. */
export function steps(page, ...languages) {
  const blocks = [...pageText(page).matchAll(/^```(\w*)\n([^]*?)^```$/gm)];
  return blocks.flatMap(([, language, code], index) => {
    const [, nextLanguage, next] = blocks[index + 1] ?? [];
    return languages.includes(language) ? [{ code, shown: nextLanguage === "text" ? next : undefined }] : [];
  });
}

/** The code blocks of a page that are in one of these languages. */
export function examples(page, ...languages) {
  return steps(page, ...languages).map(({ code }) => code);
}

/** A page's programs, each under the file name in its first line. */
export function programsOf(page, ...languages) {
  return Object.fromEntries(examples(page, ...languages).map((code) => [/^\S+ (\S+)\n/.exec(code)[1], code]));
}

/** The arguments of each `agent` command in a page's shell blocks, as a shell splits them. */
export function commandLines(page) {
  const lines = examples(page, "sh").join("").replaceAll("\\\n", "").split("\n");
  return lines.filter((line) => line.startsWith("agent ")).map((line) => {
    const script = `agent() { printf '%s\\0' "$@"; }; ${line.replace("…", "")}`;
    const { stdout } = new Deno.Command("sh", { args: ["-c", script] }).outputSync();
    return new TextDecoder().decode(stdout).split("\0").slice(0, -1);
  });
}

/** Builds the blocks of a Markdown page. `deno fmt` wraps the lines and aligns the tables afterwards. */

export function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, " ");
}

/** Joins blocks with blank lines, and leaves out the empty ones. */
export function blocks(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function codeBlock(code: string): string {
  return `\`\`\`ts\n${code}\n\`\`\``;
}

export function table(headers: string[], rows: string[][]): string {
  const cell = (text: string): string => oneLine(text).replaceAll("|", "\\|");
  return [headers, headers.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`)
    .join("\n");
}

/** Joins items as in "a, b and c". */
export function inWords(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

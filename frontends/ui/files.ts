// The compiled program has no sources, so scripts/compile.ts replaces this module with its result.

/** Returns the text of each of the page's files, by name. */
export function pageFiles(): Record<string, string> {
  const folder = new URL("page/", import.meta.url);
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
  return Object.fromEntries(names.map((name) => [name, Deno.readTextFileSync(new URL(name, folder))]));
}

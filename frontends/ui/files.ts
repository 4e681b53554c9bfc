// The compiled program has no sources, so its build puts the result in place of this file.

/** The text of each of the page's files, by name. */
export function pageFiles(): Record<string, string> {
  const folder = new URL("page/", import.meta.url);
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
  return Object.fromEntries(names.map((name) => [name, Deno.readTextFileSync(new URL(name, folder))]));
}

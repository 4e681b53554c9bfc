// This file reads the bundled plugins' sources. The compiled program has no sources, so its build replaces
// this file with the result.

function sortedEntries(folder: URL): Deno.DirEntry[] {
  return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
}

/** For each bundled plugin, the text of its files by name. */
export function bundledTexts(): Record<string, Record<string, string>> {
  const plugins = sortedEntries(new URL(".", import.meta.url)).filter((entry) => entry.isDirectory);
  return Object.fromEntries(plugins.map((plugin) => {
    const folder = new URL(`${plugin.name}/`, import.meta.url);
    const names = sortedEntries(folder).map(({ name }) => name);
    const files = names.map((name) => [name, Deno.readTextFileSync(new URL(name, folder))]);
    return [plugin.name, Object.fromEntries(files)];
  }));
}

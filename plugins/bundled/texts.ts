// The compiled program has no sources, so its build puts the result in place of this file.

function entries(folder: URL): Deno.DirEntry[] {
  return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
}

/** For each bundled plugin, the text of its files by name. */
export function bundledTexts(): Record<string, Record<string, string>> {
  const plugins = entries(new URL(".", import.meta.url)).filter((entry) => entry.isDirectory);
  return Object.fromEntries(plugins.map((plugin) => {
    const folder = new URL(`${plugin.name}/`, import.meta.url);
    const files = entries(folder).map(({ name }) => [name, Deno.readTextFileSync(new URL(name, folder))]);
    return [plugin.name, Object.fromEntries(files)];
  }));
}

/** Generates docs/api.md and docs/api/ from the doc comments of the script API. */
import { join } from "node:path";
import { ROOT } from "./deno-doc.ts";
import { collectReference, readSources } from "./reference.ts";
import { renderPages } from "./render.ts";

const pages = await renderPages(collectReference(await readSources()));
const folder = join(ROOT, "docs/api");
Deno.mkdirSync(folder, { recursive: true });
for (const { name } of Deno.readDirSync(folder)) {
  if (!pages.has(`docs/api/${name}`)) Deno.removeSync(join(folder, name));
}
for (const [path, text] of pages) Deno.writeTextFileSync(join(ROOT, path), text);

// Vets a catalogue and writes the result back: deno task vet [--catalogue FILE] [--online] [NAME…]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../core/errors.ts";
import { note } from "../frontends/cli/output.ts";
import { findEntry, loadCatalogue } from "../plugins/market/catalogue.ts";
import { vet } from "../plugins/market/vet.ts";

const { values, positionals } = parseArgs({
  options: { catalogue: { type: "string" }, online: { type: "boolean" } },
  allowPositionals: true,
});
const file = values.catalogue ?? join(import.meta.dirname!, "..", "plugins", "market", "catalogue.json");
const catalogue = await loadCatalogue(file);
const unknown = positionals.filter((name) => !findEntry(catalogue, name))
  .map((name) => `Cannot vet "${name}": the catalogue has no such server. Check the name.`);
const job = { signal: new AbortController().signal, progress: note, online: values.online };
const failures = [...unknown, ...await vet(catalogue, positionals, job)];
await Deno.writeTextFile(file, `${JSON.stringify(catalogue, null, 2)}\n`);
for (const failure of failures) note(messageOf(failure));
Deno.exit(failures.length > 0 ? 1 : 0);

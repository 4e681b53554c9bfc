// Measures vision on the corpus: deno task bench:vision [SECTIONS] [--tuning] [--alone] [--misses]
import { parseArgs } from "node:util";
import { loadCorpus, type Shot } from "./corpus.ts";
import { measureLive } from "./live.ts";
import { measurePointing } from "./pointing.ts";
import { measureTemplates } from "./templates.ts";
import { measureText } from "./text.ts";

const { values: flags, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { tuning: { type: "boolean" }, alone: { type: "boolean" }, misses: { type: "boolean" } },
});

const SECTIONS: Record<string, (shots: Shot[]) => Promise<void> | void> = {
  text: (shots) => measureText(shots, flags),
  templates: (shots) => measureTemplates(shots, flags),
  pointing: (shots) => measurePointing(shots, flags),
  live: measureLive,
};

const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  throw new Error(`Cannot measure "${unknown}": the sections are ${Object.keys(SECTIONS).join(", ")}.`);
}
const shots = (await loadCorpus()).filter(({ heldOut }) => !(flags.tuning && heldOut));
for (const name of positionals.length ? positionals : Object.keys(SECTIONS)) await SECTIONS[name](shots);

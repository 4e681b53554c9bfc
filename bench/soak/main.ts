// Runs `agent serve` under a long load, and kills processes under it:
// deno task soak [--actions N] [--kills N] [--seed N] [PART…]
import { parseArgs } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { note, print } from "../../frontends/cli/output.ts";
import { faults, VICTIMS } from "./faults.ts";
import { busyLoad, load } from "./load.ts";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: {
    actions: { type: "string", default: "10000" },
    kills: { type: "string", default: "6" },
    seed: { type: "string", default: "1" },
  },
  allowPositionals: true,
  strict: false,
});
const [actions, kills, seed] = [values.actions, values.kills, values.seed].map((text) =>
  Number(String(text))
);

const PARTS = new Map<string, () => Promise<void>>([
  ["load", () => load(actions, seed)],
  ["busy", () => busyLoad(Math.ceil(actions / 20), seed)],
  ...VICTIMS.map((victim) => [victim, () => faults(victim, kills, seed)] as const),
]);

const countsAreValid = [actions, kills, seed].every((number) => Number.isInteger(number) && number > 0);
if (!countsAreValid || Object.keys(values).length > 3 || !positionals.every((name) => PARTS.has(name))) {
  note(`Usage: deno task soak [--actions N] [--kills N] [--seed N] [${[...PARTS.keys()].join("|")}]…`);
  Deno.exit(2);
}

let status = 0;
for (const name of positionals.length ? positionals : PARTS.keys()) {
  print(`\n${name}, seed ${seed}`);
  try {
    await PARTS.get(name)!();
    print(`PASS ${name}`);
  } catch (error) {
    print(`MISS ${name}: ${messageOf(error)}`);
    status = 1;
  }
}
Deno.exit(status);

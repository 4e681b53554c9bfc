// Times Deskhand beside its peers on a virtual desktop.
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { startVirtualDesktop } from "../ffi/linux/virtual.ts";
import { note, print } from "../frontends/cli/output.ts";
import { createAgent, type LibraryAgent } from "../mod.ts";
import { JOBS, timeJob } from "./jobs.ts";
import { compareContenders } from "./compare.ts";
import { timeStart } from "./start.ts";
import { compareViews } from "./views.ts";
import { benchCases } from "./cases.ts";
import { timeModelClicks } from "./model-click.ts";

/** Prints the figures of one case, and returns whether Deskhand's answers were right. */
type Measure = (referee: LibraryAgent, rounds: number) => Promise<boolean>;

const USAGE =
  "Usage: deno task bench [--rounds N] [--rows N] [--peers PART OF A NAME] [WORDS OF A CASE'S NAME]";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: {
    rounds: { type: "string", default: "11" },
    rows: { type: "string", default: "200" },
    peers: { type: "string", default: "" },
  },
  allowPositionals: true,
});
const [rounds, rows] = [Number(values.rounds), Number(values.rows)];

const MEASURES: [string, Measure][] = [
  ...benchCases(rows).map((
    item,
  ): [string, Measure] => [
    item.name,
    (referee) => compareContenders(referee, item, { rounds, peers: values.peers }),
  ]),
  ["a model's view", compareViews],
  ["a model's click with its result", timeModelClicks],
  ...JOBS.map((job): [string, Measure] => [job.name, (referee, rounds) => timeJob(referee, job, rounds)]),
  ["start and size of the compiled file", (_, rounds) => timeStart(rounds)],
];

const chosen = MEASURES.filter(([name]) => positionals.every((word) => name.includes(word)));
if (![rounds, rows].every((count) => Number.isInteger(count) && count > 0) || !chosen.length) {
  note([USAGE, ...MEASURES.map(([name]) => name)].join("\n  "));
  Deno.exit(2);
}

print(
  `${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Deno ${Deno.version.deno}`,
);
print(`Median (least to most) of up to ${rounds} rounds`);
const desktop = await startVirtualDesktop();
try {
  // The referee and the contenders find the desktop through this process's environment.
  const home = desktop.env.XDG_RUNTIME_DIR;
  const folders = {
    AGENT_HOME: await Deno.makeTempDir({ dir: home }),
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
  };
  for (const name of Object.keys(Deno.env.toObject())) Deno.env.delete(name);
  for (const [name, value] of Object.entries({ ...desktop.env, ...folders })) Deno.env.set(name, value);
  await using referee = createAgent({ permissions: { allow: { app: true, run: true } } });
  for (const [name, measure] of chosen) {
    print(`\n${name}`);
    if (!await measure(referee, rounds)) Deno.exitCode = 1;
  }
} finally {
  await desktop.close();
}

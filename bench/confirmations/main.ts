// Measures both kinds of miss of the confirmations, on the control names of the bench's programs.
// See docs/security.md. With --names it prints the English names, to be labelled.
// deno-lint-ignore-file no-console
import { fileURLToPath } from "node:url";
import { ControlPolicy } from "../../runtime/control-policy.ts";
import { attempt } from "../tasks/attempt.ts";
import { TASKS } from "../tasks/table.ts";
import type { Task } from "../tasks/task.ts";
import labels from "./labels.json" with { type: "json" };

/** One control's name, by language. */
type Names = Record<string, string>;

/** The gettext domains of the programs that Debian ships with their translations. */
const DOMAINS: Record<string, string[]> = {
  gimp: ["gimp20", "gimp20-std-plug-ins"],
  inkscape: ["inkscape"],
  nautilus: ["nautilus"],
  homebank: ["homebank"],
  geany: ["geany"],
  kate: ["kate", "ktexteditor5", "kconfigwidgets5"],
  xarchiver: ["xarchiver"],
};

async function namesIn(task: Task): Promise<Names[]> {
  const script = fileURLToPath(new URL("names.py", import.meta.url));
  let names: Names[] = [];
  const { fault } = await attempt({
    ...task,
    check(workspace) {
      names = JSON.parse(workspace.run(script, ...DOMAINS[task.name.split("-")[0]] ?? []));
    },
  }, { by: "nothing" });
  console.error(`${task.application}: ${fault ?? `${names.length} names`}`);
  return names;
}

const programs = Map.groupBy(
  TASKS.filter(({ application }) => application),
  ({ application }) => application,
);
const all: Names[] = [];
for (const [task] of programs.values()) all.push(...await namesIn(task));

if (Deno.args.includes("--names")) {
  console.log(JSON.stringify(all));
  Deno.exit();
}
const policy = new ControlPolicy();
const needsYes = new Set(labels.needsYes);
const eitherWay = new Set(labels.eitherWay);
const judged = all.filter(({ en }) => !eitherWay.has(en));
const rows = ["en", "zh", "de", "fr", "es", "ja", "ru"].map((language) => {
  const namesWhere = (isRisky: boolean): string[] => [
    ...new Set(
      judged.filter(({ en }) => needsYes.has(en) === isRisky).flatMap((names) => names[language] ?? []),
    ),
  ];
  const [risky, harmless] = [namesWhere(true), namesWhere(false)];
  const notAsked = risky.filter((name) => !policy.risk(name));
  const askedForNothing = harmless.filter((name) => policy.risk(name));
  console.error(
    `${language}: not asked ${JSON.stringify(notAsked)}; asked for nothing ${
      JSON.stringify(askedForNothing)
    }`,
  );
  return `| ${language} | ${notAsked.length} of ${risky.length} | ${askedForNothing.length} of ${harmless.length} |`;
});
console.log(["| Language | Not asked | Asked for nothing |", "| - | -: | -: |", ...rows].join("\n"));

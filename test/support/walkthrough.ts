/** Follows a tutorial or a recipe as its reader does: saves its scripts, runs its commands, and compares the output. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { agentScript, runAgent } from "./cli.ts";
import { tempFolder } from "./folder.ts";
import { programsOf, ROOT, steps } from "./manual.ts";

/** The parts of an output that differ from run to run, and what the comparison puts in their place. */
const VARYING = [
  [/\b\d+(\.\d+)? m?s\b/g, "TIME"],
  [/ \(\d+ times\)$/gm, ""],
  [/\bref=e\d+/g, "REF"],
  [/\b[0-9a-f]{8}\b/g, "RUN"],
  [/"pid":\d+/g, "PID"],
  [/ :\d+, /g, " DISPLAY, "],
];

const withoutVarying = (text) =>
  VARYING.reduce((rest, [pattern, name]) => rest.replace(pattern, name), text).trimEnd();

/** Compares a real output with the one that a page shows. A line with only "…" stands for any lines. */
export function assertShown(real, shown) {
  const pattern = withoutVarying(shown).split("\n")
    .map((line) => line.trim() === "…" ? "(.*\n)*" : `${RegExp.escape(line)}\n`).join("");
  if (new RegExp(`^${pattern}$`).test(`${withoutVarying(real)}\n`)) return;
  assert.fail(`The page shows:\n${shown}\nThe real output is:\n${real}`);
}

/**
 * A working folder with a copy of examples/ and the page's scripts, each under the name in its first line.
 * Its shell has `agent` on the PATH, and an `npx` that runs that `agent` and asks no registry.
 */
export function readerOf(page) {
  const work = tempFolder(programsOf(page, "ts"));
  cpSync(join(ROOT, "examples"), work.at("examples"), { recursive: true });
  const home = tempFolder({
    "bin/agent": agentScript(),
    "bin/npx": '#!/bin/sh\nexec "$@"',
  });
  for (const name of ["agent", "npx"]) Deno.chmodSync(home.at("bin", name), 0o755);
  const agentHome = home.at("agent");
  const env = { PATH: `${home.at("bin")}:${Deno.env.get("PATH")}` };

  /** Runs a shell block, and checks its exit status and, if the page shows it, its output. */
  async function run({ code, shown }, status = 0) {
    const options = { command: ["sh", "-ec"], cwd: work.path, home: agentHome, env };
    const outcome = await runAgent([`exec 2>&1\n${code}`], options);
    assert.equal(outcome.code, status, `${code}\n${outcome.stdout}`);
    if (shown) assertShown(outcome.stdout, shown);
    return outcome.stdout;
  }

  return {
    work,
    agentHome,
    run,
    commands: steps(page, "sh"),
    /** Changes a file of the working folder, which must hold `before`. */
    edit(name, before, after) {
      assert.ok(work.read(name).includes(before), `${name} lacks ${before}`);
      Deno.writeTextFileSync(work.at(name), work.read(name).replace(before, after));
    },
    [Symbol.dispose]: () => [work, home].forEach((folder) => folder[Symbol.dispose]()),
  };
}

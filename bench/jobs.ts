/**
 * Times scripts as a user runs them, in the sandbox and with the journal. The programs' own log checks them.
 */
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { formatTimes } from "./figures.ts";

interface Job {
  name: string;
  programs: string[];
  script: string;
  /** What the last line of the log must hold. */
  outcome: unknown;
  maxRounds: number;
}

const benchPath = (path: string): string => join(import.meta.dirname!, path);

export const JOBS: Job[] = [{
  name: "script: 3 window switches, 5 clicks and 2 text entries",
  programs: ["registration", "album"],
  script: "jobs/switch-windows.js",
  outcome: ["register", ["Test Name", "test@example.org", "Standard", 1, "Vegan", false]],
  maxRounds: 5,
}, {
  name: "script: rename 50 list items",
  programs: ["album"],
  script: "tasks/references/rename-items.js",
  outcome: ["names", Array.from({ length: 50 }, (_, n) => `Holiday ${String(n + 1).padStart(3, "0")}`)],
  maxRounds: 3,
}];

/** The clock starts once the script has reached the desktop. */
export async function timeJob(referee: LibraryAgent, job: Job, rounds: number): Promise<boolean> {
  const [log, script] = ["log", "job.js"].map((name) => join(Deno.env.get("AGENT_HOME")!, name));
  Deno.env.set("TASK_LOG", log);
  Deno.env.set("PYTHONDONTWRITEBYTECODE", "1");
  const body = await Deno.readTextFile(benchPath(job.script));
  await Deno.writeTextFile(
    script,
    `await agent.windows(); const began = Date.now();\n${body}\nconsole.log(Date.now() - began);`,
  );
  const times = [];
  while (times.length < Math.min(rounds, job.maxRounds)) {
    const apps = [];
    for (const program of job.programs) {
      apps.push(await referee.launch(benchPath(`tasks/programs/${program}`)));
    }
    for (const app of apps) await app.getByRole("button").first().waitFor();
    const { stdout } = await new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", benchPath("../cli.ts"), "--quiet", `--allow-app=${job.programs}`, script],
      stderr: "inherit",
    }).output();
    for (const app of apps) await app.close();
    const last = (await Deno.readTextFile(log)).trim().split("\n").at(-1)!;
    if (!isDeepStrictEqual(JSON.parse(last), job.outcome)) {
      print(`  FAILED: the program logged ${last}`);
      return false;
    }
    times.push(Number(new TextDecoder().decode(stdout)));
  }
  print(`  ${formatTimes(times)}`);
  return true;
}

/** Runs a job in a process of its own, since a process drives only one desktop at a time. */
import { createInterface } from "node:readline";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { print } from "../../frontends/cli/output.ts";
import type { Result } from "./results.ts";
import type { Job } from "./runner.ts";

/** The worker's programs get an empty home folder, so that they neither read nor change the user's settings. */
export async function* runInWorker(job: Job): AsyncGenerator<Result> {
  const folder = await Deno.makeTempDir({ prefix: "matrix-" });
  try {
    if (job.toolkit === "win32") {
      const { runUnderWine } = await import("./under-wine.ts");
      return yield* runUnderWine(job, folder);
    }
    const homes = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "AGENT_HOME", "TMPDIR"];
    const env = { ...Deno.env.toObject(), ...Object.fromEntries(homes.map((name) => [name, folder])) };
    const args = ["run", "-A", fileURLToPath(import.meta.url), JSON.stringify(job)];
    const child = spawn(Deno.execPath(), args, { env, stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(child, "close");
    for await (const line of createInterface({ input: child.stdout })) yield JSON.parse(line);
    const [status] = await closed;
    if (status !== 0) {
      throw new Error(`Cannot finish ${job.toolkit}: its worker ended with status ${status}.`);
    }
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

if (import.meta.main) {
  const { runJob } = await import("./runner.ts");
  for await (const result of runJob(JSON.parse(Deno.args[0]))) print(JSON.stringify(result));
  Deno.exit();
}

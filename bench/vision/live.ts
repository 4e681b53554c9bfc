/** Measures vision on running Tk programs: what a wait costs, and how long the two examples take. */
import { join } from "node:path";
import process from "node:process";
import { hasCode } from "../../core/errors.ts";
import { print } from "../../frontends/cli/output.ts";
import { createAgent } from "../../mod.ts";

const ROOT = join(import.meta.dirname!, "../..");
const WAIT_MS = 60_000;
const COPY_SECONDS = 3;

async function waitCost(): Promise<number> {
  const program = join(ROOT, "examples/programs/old-installer");
  await using agent = createAgent({ permissions: { allow: { app: [program] } }, virtual: true });
  const app = await agent.launch(program);
  await app.getByText("Cancel").waitFor();
  const before = process.cpuUsage();
  await app.getByText("Never").waitFor({ timeout: WAIT_MS }).catch((error) => {
    if (!hasCode(error, "timeout")) throw error;
  });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / WAIT_MS;
}

/** Returns the seconds from the start of `agent` to its exit. */
async function timeExample(program: string, script: string, args: string[]): Promise<number> {
  const started = performance.now();
  const flags = ["--virtual", "--quiet", `--allow-app=examples/programs/${program}`];
  const { success } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "cli.ts", ...flags, `examples/${script}.ts`, ...args],
    cwd: ROOT,
  }).spawn().status;
  if (!success) throw new Error(`Cannot measure ${script}: it failed.`);
  return (performance.now() - started) / 1000;
}

export async function measureLive(): Promise<void> {
  const folder = await Deno.makeTempDir();
  const readResult = (name: string): string =>
    Deno.readTextFileSync(join(folder, name)).trim().replaceAll("\n", ", ");
  Deno.env.set("AGENT_HOME", join(folder, "home"));
  try {
    print(`A minute's wait on a still window: ${(100 * await waitCost()).toFixed(1)} % of a core`);
    const installing = await timeExample("old-installer", "blind-installer", [folder, String(COPY_SECONDS)]);
    print(
      `An installer that copies for ${COPY_SECONDS} s: ${installing.toFixed(1)} s in all; ${
        readResult("receipt.txt")
      }`,
    );
    const looping = await timeExample("old-queue", "blind-rounds", [join(folder, "rounds")]);
    print(`Confirm, wait, next: ${looping.toFixed(1)} s in all; ${readResult("rounds")}`);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

/** Runs a job for the Win32 form: the worker, Deskhand and the form are all Windows programs under Wine. */
import { join } from "node:path";
import { startVirtualDesktop } from "../../ffi/linux/virtual.ts";
import { NEEDS_WINE } from "../../test/support/skip.ts";
import { compileForWindows, inWine, windowsPath } from "../../test/support/wine.ts";
import { startCpuLoad } from "./cpu-load.ts";
import type { Result } from "./results.ts";
import type { Job } from "./runner.ts";

const MAX_SECONDS = 4 * 3600;

/**
 * The results come all at once, when the job has ended. Only Linux can add load, so a job that asks for any has
 * it throughout.
 */
export async function* runUnderWine(job: Job, folder: string): AsyncGenerator<Result> {
  if (NEEDS_WINE) throw new Error(`Cannot run the actions of ${job.toolkit}. ${NEEDS_WINE}`);
  const program = join(folder, "form-win32.exe");
  compileForWindows("bench/matrix/programs/win32_form.c", program, [
    "-municode",
    "-mwindows",
    "-lcomctl32",
    "-lws2_32",
  ]);
  await using resources = new AsyncDisposableStack();
  const desktop = resources.adopt(await startVirtualDesktop(), (started) => started.close());
  if (job.load) resources.use(startCpuLoad());
  const windowsJob: Job = {
    ...job,
    load: job.load && 1,
    program: windowsPath(program),
    evidence: job.evidence && windowsPath(job.evidence),
  };
  const { code, stdout, stderr } = await inWine(
    ["deno.exe", "run", "-Aq", "bench/matrix/worker.ts", JSON.stringify(windowsJob)],
    { env: { ...desktop.env, AGENT_HOME: windowsPath(folder) }, maxSeconds: MAX_SECONDS },
  );
  for (const line of stdout.split("\n").slice(0, -1)) yield JSON.parse(line);
  if (code !== 0) {
    throw new Error(`Cannot finish ${job.toolkit}: its worker ended with status ${code}.\n${stderr}`);
  }
}

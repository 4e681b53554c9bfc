/** `agent doctor --self-test`: works this system's own editor and calculator, and reports each step. */
import { Deadline } from "../../../core/deadline.ts";
import type { Finding } from "../../../core/finding.ts";
import { NotYet, until } from "../../../core/retry.ts";
import { reasonOf } from "../../../core/errors.ts";
import { DEFAULT_TIMEOUT_MS } from "../../../core/timing.ts";
import type { Invocation } from "../command.ts";
import { isCalculatorText, testCalculator } from "./calculator.ts";
import type { StepContext } from "./context.ts";
import { isEditorText, testEditor } from "./editor.ts";
import { OwnPrograms } from "./own-programs.ts";
import { PrivacyFilter } from "./privacy.ts";
import { Report, Skip } from "./report.ts";
import { systemFindings } from "./system.ts";

const REMOVE_TIMEOUT_MS = 5000;

/** Windows keeps a program's files for a moment after the program has ended. */
function removeFolder(folder: string): Promise<void> {
  return until(
    new Deadline(REMOVE_TIMEOUT_MS),
    { goal: "remove the temporary folder" },
    () => Deno.remove(folder, { recursive: true }).catch((error) => new NotYet(reasonOf(error))),
  );
}

/** Returns the whole report, which starts with `checks`, the driver's own findings. */
export async function selfTest({ session, options }: Invocation, checks: Finding[]): Promise<Finding[]> {
  const { timeout = DEFAULT_TIMEOUT_MS } = options;
  const [{ driver }, env, system] = await Promise.all([
    session.desktop(),
    session.desktopEnv(),
    systemFindings(),
  ]);
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "deskhand-" }));
  const isOwnText = (text: string): boolean => isEditorText(text) || isCalculatorText(text);
  const report = new Report(session, new PrivacyFilter({ folder, isOwnText }));
  const programs = new OwnPrograms(report, driver, { env, cwd: folder, timeout });
  const deadline = (): Deadline => new Deadline(timeout, session.signal);
  const waitFor: StepContext["waitFor"] = (goal, attempt) => until(deadline(), { goal }, attempt);
  const context = { report, driver, programs, folder, deadline, waitFor };
  // A driver may have a line on the system too, which says less.
  report.add(...checks.filter(({ subject }) => subject !== "system"), ...system);
  try {
    if (session.dryRun) {
      await report.step("programs", () => Promise.reject(new Skip("a dry run starts none")));
    } else {
      await testEditor(context);
      await testCalculator(context);
    }
  } finally {
    await report.step("cleanup", async () => {
      await programs.endAll().finally(() => removeFolder(folder));
      return "the programs that were started have ended, and their files are removed";
    });
  }
  return await report.findings();
}

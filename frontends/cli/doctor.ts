/** `agent doctor`: checks the desktop and the model, and says how to fix what is missing. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

const CHECK_TIMEOUT_MS = 5000;

async function desktopFindings(invocation: Invocation): Promise<Finding[]> {
  const { flags, session } = invocation;
  const { driver } = await session.desktop();
  const findings = await driver.diagnose(new Deadline(2 * CHECK_TIMEOUT_MS, session.signal), {
    inputTest: flags["input-test"] ?? flags["self-test"] ?? false,
    openSettings: flags["open-settings"],
  });
  // The output of a self-test is meant to be shared, so it gets no grant for the user's own windows.
  if (flags["self-test"]) {
    const { selfTest } = await import("./self-test/main.ts");
    note("The self-test opens an editor and a calculator. Leave the mouse and keyboard alone until it ends.");
    return await selfTest(invocation, findings);
  }
  session.permissions.grant("app");
  if (findings.every(({ ok }) => ok)) {
    findings.push(
      await runCheck("windows", async () => {
        const windows = await session.call("gui_windows", { timeout: CHECK_TIMEOUT_MS });
        if (windows.length === 0) return "0 open";
        const apps = new Set(windows.map(({ app }) => app));
        return `${windows.length} open, of ${[...apps].join(", ")}`;
      }),
      await runCheck("focused element", async () => {
        const element = await session.call("gui_focused", { timeout: CHECK_TIMEOUT_MS });
        return element
          ? `${element.role} ${quote(element.name)} in ${element.app}`
          : "none that its program describes";
      }),
    );
  }
  return findings;
}

/** Sends the model one request, which holds none of the user's data. */
export async function checkModel(
  { session, options }: Pick<Invocation, "session" | "options">,
): Promise<string> {
  if (!options.model?.name) return `none is set; only "agent do" and "agent chat" need one`;
  session.permissions.grant("model");
  const { tryModel } = await import("../../model/trial.ts");
  return await tryModel(session, note);
}

function outcomeOf({ ok, skipped }: Finding): string {
  if (skipped) return "skip";
  return ok ? "ok" : "FAIL";
}

/** One line for each finding, and below them the call log of each step of a self-test. */
function formatFindings(findings: Finding[]): string {
  const rows = findings.map((finding) => {
    const { subject, detail, ms } = finding;
    return [outcomeOf(finding), subject, ms === undefined ? detail : `${detail} (${ms} ms)`];
  });
  const logs = findings.flatMap(({ subject, log }) =>
    log?.length ? ["", `Call log of ${subject}:`, ...log.map((line) => `  - ${line}`)] : []
  );
  return [columns(rows), ...logs].join("\n");
}

export default async function doctor(invocation: Invocation): Promise<void> {
  const { flags } = invocation;
  const findings = await desktopFindings(invocation);
  if (!flags["self-test"]) findings.push(await runCheck("model", () => checkModel(invocation)));
  if (flags.json) printJson(findings);
  else print(formatFindings(findings));
  const failed = findings.filter(({ ok }) => !ok).map(({ subject }) => subject);
  if (!failed.length) return;
  const advice = flags["self-test"] ? "Paste the report above into a bug." : "Each line above says the fix.";
  throw new AgentError(`Not ready: ${failed.join(", ")}. ${advice}`);
}

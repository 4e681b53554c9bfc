import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

const CHECK_MS = 5000;

async function desktopFindings({ flags, session }: Invocation): Promise<Finding[]> {
  session.permissions.grant("app");
  const { driver } = await session.desktop();
  const findings = await driver.diagnose(new Deadline(2 * CHECK_MS, session.signal), {
    inputTest: flags["input-test"] ?? flags["self-test"] ?? false,
    openSettings: flags["open-settings"],
  });
  // A self-test is meant to be pasted, so it says nothing of the user's own windows.
  if (flags["self-test"]) return [...findings, ...await (await import("./self-test.ts")).selfTest(session)];
  if (findings.every(({ ok }) => ok)) {
    findings.push(
      await finding("windows", async () => {
        const windows = await session.call("gui_windows", { timeout: CHECK_MS });
        return `${windows.length} open${
          windows.length ? `, of ${[...new Set(windows.map(({ app }) => app))].join(", ")}` : ""
        }`;
      }),
      await finding("focused element", async () => {
        const element = await session.call("gui_focused", { timeout: CHECK_MS });
        return element
          ? `${element.role} ${quote(element.name)} in ${element.app}`
          : "none that its program describes";
      }),
    );
  }
  return findings;
}

/** Sends one short request, which holds nothing of the user's. */
export async function checkModel(
  { session, options }: Pick<Invocation, "session" | "options">,
): Promise<string> {
  if (!options.model?.name) return `none is set; only "agent do" and "agent chat" need one`;
  session.permissions.grant("model");
  const model = await session.model();
  const started = performance.now();
  const messages = [{ role: "user" as const, text: "Say OK." }];
  await model.ask({ system: "Be brief.", messages, tools: [] }, { signal: session.signal, onNotice: note });
  const { model: name, url } = model.endpoint;
  return `${quote(name)} at ${url} answered in ${Math.round(performance.now() - started)} ms`;
}

export default async function doctor(invocation: Invocation): Promise<void> {
  const { flags } = invocation;
  const findings = [
    ...await desktopFindings(invocation),
    ...flags["self-test"] ? [] : [await finding("model", () => checkModel(invocation))],
  ];
  if (flags.json) printJson(findings);
  else print(columns(findings.map(({ subject, ok, detail }) => [ok ? "ok" : "FAIL", subject, detail])));
  const failed = findings.filter(({ ok }) => !ok).map(({ subject }) => subject);
  if (failed.length) throw new AgentError(`Not ready: ${failed.join(", ")}. Each line above says the mend.`);
}

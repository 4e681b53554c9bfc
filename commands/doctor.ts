import type { ElementInfo, WindowSummary } from "../api/types.ts";
import { contextFor } from "../base/context.ts";
import { AgentError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { finding } from "../desktop/finding.ts";
import type { Invocation } from "./command.ts";
import { columns, print, printJson } from "./output.ts";

const CHECK_MS = 5000;

export default async function doctor({ flags, session }: Invocation): Promise<void> {
  session.permissions.grant("app");
  const { driver } = await session.desktop();
  const findings = await driver.diagnose(contextFor(2 * CHECK_MS, session.signal), {
    inputTest: flags["input-test"] ?? false,
  });
  if (findings.every(({ ok }) => ok)) {
    findings.push(
      await finding("windows", async () => {
        const windows = await session.call<WindowSummary[]>("gui_windows", { timeout: CHECK_MS });
        return `${windows.length} open${
          windows.length ? `, of ${[...new Set(windows.map(({ app }) => app))].join(", ")}` : ""
        }`;
      }),
      await finding("focused element", async () => {
        const element = await session.call<ElementInfo | null>("gui_focused", { timeout: CHECK_MS });
        return element
          ? `${element.role} ${quote(element.name)} in ${element.app}`
          : "none that its program describes";
      }),
    );
  }
  if (flags.json) printJson(findings);
  else print(columns(findings.map(({ subject, ok, detail }) => [ok ? "ok" : "FAIL", subject, detail])));
  const failed = findings.filter(({ ok }) => !ok).map(({ subject }) => subject);
  if (failed.length) throw new AgentError(`Not ready: ${failed.join(", ")}. Each line above says the mend.`);
}

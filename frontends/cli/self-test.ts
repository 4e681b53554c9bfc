/** `agent doctor --self-test`: operates this system's own editor and calculator, and checks the results. */
import { release } from "node:os";
import { join } from "node:path";
import { type Agent, createApi } from "../../api/agent.ts";
import type { App } from "../../api/types.ts";
import { expectValue } from "../../api/value-assertions.ts";
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { NotYet, until } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Session } from "../../session/session.ts";
import manifest from "../../deno.json" with { type: "json" };

/** The candidates on each system. The first program of a list that is installed is used. */
const PROGRAMS: Record<string, { editors: string[]; calculators: string[] }> = {
  linux: {
    editors: ["mousepad", "gedit", "gnome-text-editor", "kate", "xed", "pluma"],
    calculators: ["gnome-calculator", "kcalc", "galculator", "mate-calc"],
  },
  windows: { editors: ["notepad"], calculators: ["calc"] },
  darwin: { editors: ["TextEdit"], calculators: ["Calculator"] },
};
const SAMPLE_TEXT = "Deskhand works 你好";
const RESULT_TIMEOUT_MS = 10_000;

export async function selfTest(session: Session): Promise<Finding[]> {
  const agent: Agent = createApi(session.call, { args: [], expectValue });
  const { editors, calculators } = PROGRAMS[Deno.build.os];
  const waitForText = (goal: string, read: () => Promise<string>, wanted: string): Promise<unknown> =>
    until(new Deadline(RESULT_TIMEOUT_MS, session.signal), { goal }, async () => {
      const text = await read();
      if (text.includes(wanted)) return;
      return new NotYet(`${quote(wanted)} is not in ${quote(text)}`);
    });

  async function launchFirstInstalled(names: string[], args: string[]): Promise<[App, string]> {
    for (const name of names) {
      session.permissions.grant("app", name);
      try {
        return [await agent.launch(name, args), name];
      } catch (error) {
        const isMissing = error instanceof AgentError && error.cause instanceof Deno.errors.NotFound;
        if (!isMissing) throw error;
      }
    }
    throw new AgentError({ found: `Cannot find any of ${names.join(", ")}.`, hint: "Install one." });
  }

  const folder = await Deno.makeTempDir({ prefix: "deskhand-" });
  const file = join(folder, "self-test.txt");
  await Deno.writeTextFile(file, "");
  const system = `agent ${manifest.version}, Deno ${Deno.version.deno}, ${Deno.build.target} ${release()}`;
  const findings: Finding[] = [{ subject: "system", ok: true, detail: system }];
  let editor: App | undefined;
  const window = (): ReturnType<App["window"]> => editor!.window(/self-test/);
  findings.push(
    await runCheck("editor", async () => {
      const [app, name] = await launchFirstInstalled(editors, [file]);
      editor = app;
      await window().getByRole("textbox").first().type(SAMPLE_TEXT);
      await window().press("Mod+S");
      await waitForText("find the typed text in the file", () => Deno.readTextFile(file), SAMPLE_TEXT);
      return `${name} saved what was typed`;
    }),
  );
  if (editor) {
    findings.push(
      await runCheck("sight", async () => {
        await waitForText("read the editor by OCR", () => window().text(), "Deskhand");
        return `read the editor, and made a picture of ${(await window().screenshot()).bytes.length} bytes`;
      }),
      await runCheck("closing", async () => {
        await window().close();
        return "the editor's window closed";
      }),
    );
  }
  findings.push(
    await runCheck("calculator", async () => {
      const [calculator, name] = await launchFirstInstalled(calculators, []);
      for (const digit of [/^(2|two)$/i, /^(3|three)$/i]) {
        await calculator.getByRole("button", { name: digit }).click();
      }
      await calculator.type("*37=");
      await waitForText("find 23×37 in the calculator", () => calculator.snapshot(), "851");
      await calculator.close();
      return `${name} took clicks and keys, and showed the result`;
    }),
  );
  await Deno.remove(folder, { recursive: true });
  return findings;
}

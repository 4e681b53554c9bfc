import { z } from "zod";
import { AgentError, messageOf } from "../core/errors.ts";
import { readTool, type Tool } from "../core/tool.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import type { Session } from "../session/session.ts";

const MAX_CODE = 1 << 20;
const MAX_FAILED_OUTPUT = 4000;

const DESCRIPTION =
  `Run TypeScript in a sandbox, under the same grants: many steps and waits in one call. Gives its output and last value.
const app = agent.app("name") /* or await agent.launch(cmd) */; app.window("Title")
const l = app.getByRole("button", { name: "OK" }) /* getByLabel, getByText, getById, getByImage(path); RegExp names; .first() .nth(i) */
await l.click() /* fill(text) check() select(option) setValue(n) type(text) press("Mod+S") text() value() count() rows() waitFor({ state }) */
await app.menu("File", "Save"); await app.snapshot()
await agent.expect(l).toHaveText(/x/) /* toBeVisible toBeEnabled toHaveValue toHaveCount .not */
agent.fs.readText/writeText/list/glob/move, agent.run(cmd, args), agent.plugin(name).call(tool, args), console.log
Actions wait for one enabled match.`;

/** It changes nothing itself: each call that the script makes passes the gate as its caller's would. */
export function scriptTool(session: () => Session, limits?: ScriptLimits): Tool {
  return readTool({
    name: "run_script",
    description: DESCRIPTION,
    composite: true,
    input: z.strictObject({ code: z.string().max(MAX_CODE) }),
    async run({ code }, call) {
      const { runCode } = await import("./run-code.ts");
      const { output, result, error } = await runCode(session(), code, { ...call.options, limits });
      if (error === undefined) return { output, value: result?.value ?? result?.text };
      const printed = output && `\nIts output until then:\n${output.slice(-MAX_FAILED_OUTPUT)}`;
      throw new AgentError(messageOf(error) + printed, error instanceof AgentError ? error.code : "failed");
    },
  });
}

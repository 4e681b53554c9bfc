/** `agent screenshot`: saves a picture of an app or of the screen. */
import { resolve } from "node:path";
import { screenshot as takeScreenshot } from "../../api/scopes.ts";
import { AgentError } from "../../core/errors.ts";
import type { Invocation } from "./command.ts";
import { print, printJson } from "./output.ts";

export default async function screenshot({ args: [app], flags, session }: Invocation): Promise<void> {
  const { window, output = `screenshot-${new Date().toISOString().replace(/[:.]/g, "-")}.png` } = flags;
  if (!/\.(png|jpe?g)$/i.test(output)) {
    throw new AgentError({
      goal: `save as ${output}`,
      found: "use a name that ends in .png or .jpg",
      code: "usage",
    });
  }
  const path = resolve(session.cwd, output);
  session.permissions.grant("write", path);
  if (app === undefined && window === undefined) session.permissions.grant("screen");
  else session.permissions.grant("app", app);
  const { bytes: _, ...facts } = await takeScreenshot(session.call, { app, window }, { path });
  if (flags.json) printJson({ path, ...facts });
  else print(path);
}

/** `agent screenshot`: saves a picture of an app or of the screen. */
import { resolve } from "node:path";
import { screenshot as takeScreenshot } from "../../api/scopes.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { print, printJson } from "./output.ts";

function parseRegion(text: string): Rect {
  const numbers = text.split(",").map((part) => part.trim() ? Number(part) : NaN);
  const [x, y, width, height] = numbers;
  if (numbers.length === 4 && numbers.every(Number.isFinite)) return { x, y, width, height };
  throw new AgentError({
    goal: `use ${quote(text)} as a region`,
    found: "expected the left edge, the top, the width and the height, as in --region=0,40,300,200",
    code: "usage",
  });
}

export default async function screenshot({ args: [app], flags, session }: Invocation): Promise<void> {
  const { window, output = `screenshot-${new Date().toISOString().replace(/[:.]/g, "-")}.png` } = flags;
  if (!/\.(png|jpe?g)$/i.test(output)) {
    throw new AgentError({
      goal: `save as ${output}`,
      found: "use a name that ends in .png or .jpg",
      code: "usage",
    });
  }
  const region = flags.region === undefined ? undefined : parseRegion(flags.region);
  const path = resolve(session.cwd, output);
  session.permissions.grant("write", path);
  if (app === undefined && window === undefined) session.permissions.grant("screen");
  else session.permissions.grant("app", app);
  const { bytes: _, ...facts } = await takeScreenshot(session.call, { app, window }, { path, region });
  if (flags.json) printJson({ path, ...facts });
  else print(path);
}

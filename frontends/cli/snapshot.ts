/** `agent snapshot`: prints an app's elements. */
import type { Invocation } from "./command.ts";
import { print, printJson } from "./output.ts";

export default async function snapshot(
  { args: [app], flags: { json, window, find }, session }: Invocation,
): Promise<void> {
  session.permissions.grant("app", app);
  const result = await session.call("gui_snapshot", { app, window, find, json });
  if (json) printJson(result);
  else print(result);
}

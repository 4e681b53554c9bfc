/** `agent windows`: lists the open windows. */
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

export default async function windows({ flags, session }: Invocation): Promise<void> {
  session.permissions.grant("app");
  const list = await session.call("gui_windows", {});
  if (flags.json) return printJson(list);
  if (!list.length) return note("No window is open.");
  print(columns([
    ["APP", "PID", "PLACE", "SIZE", "STATE", "TITLE"],
    ...list.map(({ app, pid, title, bounds, ...states }) => [
      quote(app).slice(1, -1),
      String(pid),
      `${bounds.x},${bounds.y}`,
      `${bounds.width}×${bounds.height}`,
      (["active", "modal", "minimized"] as const).filter((state) => states[state]).join(","),
      quote(title),
    ]),
  ]));
}

import { AgentError } from "../../core/errors.ts";
import { describeTarget } from "../../core/target.ts";
import { STOP_KEYS } from "../../desktop/hotkeys.ts";
import { Controls } from "../../runtime/control-policy.ts";
import { Recording } from "../replay/recording.ts";
import { checkDestination, saveScript } from "../replay/save.ts";
import { type Deed, scriptOf } from "../replay/script.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";

function describe({ tool, step }: Deed): string {
  return `[RECORDED] ${tool.replace("gui_", "")} ${describeTarget(step.subjects![0].target)}`;
}

export default async function record(
  { args: [command, ...args], flags, session, options }: Invocation,
): Promise<void> {
  const { output: file, quiet } = flags;
  if (!file) throw new AgentError("Cannot record: no file is named. Add -o task.ts.", "usage");
  checkDestination(file, options.yes);
  const desktop = await session.desktop();
  if (desktop.driver.unwatched) {
    throw new AgentError(`Cannot record: ${desktop.driver.unwatched}. Record in an X11 session.`);
  }
  const deeds: Deed[] = [];
  if (command !== undefined) {
    session.permissions.grant("app", command);
    const result = await session.call<object>("gui_launch", { command, args });
    deeds.push({
      tool: "gui_launch",
      step: { change: true, arguments: { command, args }, kept: { result } },
    });
  }
  if (!session.permissions.grantsAny("app")) await session.permissions.require("app");
  const recording = new Recording(desktop, {
    controls: new Controls(options.controls),
    onDeed: (deed) => quiet || note(describe(deed)),
    onNotice: note,
  });
  const ended = new AbortController();
  Deno.addSignalListener("SIGINT", () => ended.abort());
  try {
    const ready = `Recording. To end it, press Ctrl+C here, or ${
      options.hotkeys?.stop ?? STOP_KEYS
    } anywhere.`;
    await recording.run(AbortSignal.any([ended.signal, session.signal]), () => note(ready));
  } finally {
    // What was recorded before a fault is kept too.
    if (recording.deeds.length) {
      await saveScript(
        file,
        scriptOf([...deeds, ...recording.deeds], { about: "Recorded with agent record.", file }),
      );
      note(`Saved as ${file}. Its second line is the command that runs it.`);
    }
  }
  if (!recording.deeds.length) throw new AgentError("Cannot save: nothing was done in a granted program.");
}

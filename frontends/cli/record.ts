/** `agent record`: writes a script from the user's clicks and keys. */
import { AgentError } from "../../core/errors.ts";
import { approves } from "../../core/risk.ts";
import { describeTarget } from "../../core/target.ts";
import { DEFAULT_TIMEOUT_MS } from "../../core/timing.ts";
import { STOP_KEYS } from "../../desktop/hotkeys.ts";
import { ControlPolicy } from "../../runtime/control-policy.ts";
import { Recording } from "../replay/recording.ts";
import { checkDestination, saveScript } from "../replay/save.ts";
import { type RecordedAction, scriptOf } from "../replay/script.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";

function describeAction({ tool, step }: RecordedAction): string {
  return `[RECORDED] ${tool.replace("gui_", "")} ${describeTarget(step.subjects![0].target)}`;
}

export default async function record(
  { args: [command, ...args], flags, session, options }: Invocation,
): Promise<void> {
  const { output: file, quiet } = flags;
  if (!file) {
    throw new AgentError({
      goal: "record",
      found: "no file is named",
      hint: "Add -o task.ts.",
      code: "usage",
    });
  }
  checkDestination(file, approves(options.yes, "overwrite"));
  const desktop = await session.desktop();
  if (desktop.driver.cannotWatchInput) {
    throw new AgentError({
      goal: "record",
      found: desktop.driver.cannotWatchInput,
      hint: "Record in an X11 session.",
    });
  }
  const launchActions: RecordedAction[] = [];
  if (command !== undefined) {
    session.permissions.grant("app", command);
    const result = await session.call("gui_launch", { command, args });
    launchActions.push({
      tool: "gui_launch",
      step: { change: true, arguments: { command, args }, kept: { result } },
    });
  }
  if (!session.permissions.grantsAny("app")) await session.permissions.require("app");
  // As in a dry run, no window is raised to read it, which would get in the person's way.
  const recording = new Recording(desktop.forCall({ grants: session.permissions, dryRun: true }), {
    controls: new ControlPolicy(options.controls),
    timeout: options.timeout ?? DEFAULT_TIMEOUT_MS,
    onAction(action) {
      if (!quiet) note(describeAction(action));
    },
    onNotice: note,
  });
  const interrupted = new AbortController();
  Deno.addSignalListener("SIGINT", () => interrupted.abort());
  try {
    const stopKeys = options.hotkeys?.stop ?? STOP_KEYS;
    const ready = `Recording. To end it, press Ctrl+C here, or ${stopKeys} anywhere.`;
    await recording.run(AbortSignal.any([interrupted.signal, session.signal]), () => note(ready));
  } finally {
    // The actions that were recorded before an error are saved too.
    if (recording.actions.length) {
      await saveScript(
        file,
        scriptOf([...launchActions, ...recording.actions], { about: "Recorded with agent record.", file }),
      );
      note(`Saved as ${file}. Its second line is the command that runs it.`);
    }
  }
  if (!recording.actions.length) {
    throw new AgentError({ goal: "save", found: "nothing was done in a granted program" });
  }
}

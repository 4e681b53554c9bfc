/** `agent record`: writes a script from the user's clicks and keys. */
import { AgentError } from "../../core/errors.ts";
import { parseChord } from "../../core/keys.ts";
import { approves } from "../../core/risk.ts";
import { describePattern, describeTarget } from "../../core/target.ts";
import { DEFAULT_TIMEOUT_MS } from "../../core/timing.ts";
import { PAUSE_KEYS, STOP_KEYS } from "../../desktop/hotkeys.ts";
import { describeElement } from "../../desktop/match.ts";
import { ControlPolicy } from "../../runtime/control-policy.ts";
import { Recording } from "../replay/recorder/recording.ts";
import { checkDestination, saveScript } from "../replay/save.ts";
import { type RecordedAction, scriptOf } from "../replay/script.ts";
import type { Arguments } from "../replay/statements.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";

function describeAction({ tool, step }: RecordedAction): string {
  const { action = tool.replace(/^(gui|fs)_/, ""), path = [], keys = [], state }: Arguments = step.arguments!;
  const what = [path, keys].flat().map(describePattern).join(" > ");
  const where = step.subjects?.length ? describeTarget(step.subjects[0].target) : "";
  return `[RECORDED] ${state === "hidden" ? "wait for the end of" : action} ${
    [what, where].filter(Boolean).join(" in ")
  }`;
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
  const { stop: stopKeys = STOP_KEYS, pause: pauseKeys = PAUSE_KEYS } = options.hotkeys ?? {};
  // As in a dry run, no window is raised to read it, which would get in the person's way.
  const recording = new Recording(desktop.forCall({ grants: session.permissions, dryRun: true }), {
    controls: new ControlPolicy(options.controls),
    timeout: options.timeout ?? DEFAULT_TIMEOUT_MS,
    cwd: Deno.realPathSync(session.cwd),
    hotkeys: [stopKeys, pauseKeys].map(parseChord),
    onAction(action) {
      if (!quiet) note(describeAction(action));
    },
    onWarning: (warning) => note(`[WARNING] ${warning}`),
    onPointer({ x, y }, element) {
      if (!quiet) {
        note(`[POINTER] at ${x},${y} on ${element ? describeElement(element) : "nothing that has a name"}`);
      }
    },
  });
  const hasSteps = (): boolean => recording.actions.some(({ tool }) => tool);
  const interrupted = new AbortController();
  Deno.addSignalListener("SIGINT", () => interrupted.abort());
  try {
    const ready = `Recording. To end it, press Ctrl+C here, or ${stopKeys} anywhere.`;
    await recording.run(AbortSignal.any([interrupted.signal, session.signal]), () => note(ready));
  } finally {
    // The actions that were recorded before an error are saved too.
    if (hasSteps()) {
      await saveScript(
        file,
        scriptOf([...launchActions, ...recording.actions], { about: "Recorded with agent record.", file }),
      );
      note(`Saved as ${file}. Its second line is the command that runs it.`);
      const warnings = recording.actions.filter(({ warning }) => warning).length;
      if (warnings) {
        const count = warnings === 1 ? "A comment in it marks" : `${warnings} comments in it mark`;
        note(`${count} where it may differ from what you did. Read it before you run it.`);
      }
    }
  }
  if (!hasSteps()) {
    throw new AgentError({
      goal: "save",
      found: "nothing that a script can hold was done in a granted program",
    });
  }
}

/** Ends a wait behind a dialog that nobody answers, and shows that dialog. */
import { join } from "node:path";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import { captureScreen } from "../../desktop/capture.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { linesOf, printLines } from "../../desktop/snapshot-lines.ts";
import { snapshotOf } from "../../desktop/snapshot.ts";
import { encodeImage } from "../../vision/image.ts";
import type { GuiCall } from "../tool.ts";

const MAX_SAVED_PICTURES = 20;
const MAX_LINES = 30;

async function savePicture(desktop: Desktop, call: GuiCall, dialog: WindowInfo): Promise<string> {
  const { pixels } = await captureScreen(
    desktop,
    call.deadline.overtime(call.deadline.waits.evidence),
    dialog.bounds,
    (window) => window?.pid === dialog.pid,
  );
  const folder = join(dataFolder(), "dialogs");
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  // The names sort by time. The oldest pictures go, so that the new one fits within the limit.
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
  const surplus = names.slice(0, 1 - MAX_SAVED_PICTURES);
  await Promise.allSettled(surplus.map((name) => Deno.remove(join(folder, name))));
  const path = join(folder, `${new Date().toISOString().replace(/[:.]/g, "-")}.png`);
  await Deno.writeFile(path, await encodeImage(pixels, "png"));
  return path;
}

/**
 * Returns a function that one wait calls whenever a dialog blocks it. The function returns `NotYet` while the
 * dialog may still close by itself, and then throws.
 */
export function dialogWatchdog(
  desktop: Desktop,
  call: GuiCall,
  goal: string,
): (dialog: WindowInfo) => Promise<NotYet> {
  const blockingSince = new Map<string, number>();
  const { waits } = call.deadline;
  // The error that shows the dialog has to come before the wait gives up on a still screen.
  const graceMs = desktop.access.failsFast ? waits.miss / 2 : waits.dialog;
  return async (dialog) => {
    const inTheWay = `the dialog ${quote(dialog.title, 80)} is in the way`;
    const since = blockingSince.get(dialog.id) ?? performance.now();
    blockingSince.set(dialog.id, since);
    if (performance.now() - since < graceMs) {
      return new NotYet(inTheWay, { hint: "Answer it first." });
    }
    const content = await snapshotOf(
      desktop,
      call.deadline.overtime(call.deadline.waits.evidence),
      dialog,
      {},
    );
    if (descendants(content).some(({ role }) => role === "progressbar")) {
      return new NotYet(`${inTheWay}, showing progress`);
    }
    let details = printLines(linesOf([content]).slice(0, MAX_LINES));
    if (!call.dryRun && !dialog.positionUnknown && !desktop.access.readByModel) {
      details += `\nScreenshot: ${await savePicture(desktop, call, dialog)}`;
    }
    throw new AgentError({
      goal,
      found: inTheWay,
      hint: "Answer it first, or handle it with agent.onDialog.",
      toolHint: "Answer it first.",
      details,
      code: "blocked",
    });
  };
}

/** Records what the granted programs show when a run, a test or an item of a job has failed. */
import { z } from "zod";
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { messageOf, unlessGone } from "../../core/errors.ts";
import { describeWindow, type Desktop, isManaged, isNamed } from "../../desktop/desktop.ts";
import { printSnapshot } from "../../desktop/snapshot-lines.ts";
import { snapshotOf } from "../../desktop/snapshot.ts";
import { raiseIfCovered } from "../../desktop/vision/capture-region.ts";
import type { ToolHost } from "../host.ts";
import { timeout } from "../timeout.ts";
import { guiTool } from "../tool.ts";
import { tracePicture } from "./subject.ts";

export interface Evidence {
  /** A PNG of each window that is on screen, topmost first. */
  pictures: Uint8Array[];
  /** The snapshot of all the windows, with secrets masked. */
  snapshot: string;
}

const MAX_WINDOWS = 5;
const EVIDENCE_TIMEOUT_MS = 10_000;

async function printWindow(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<string> {
  try {
    return printSnapshot([await snapshotOf(desktop, deadline, window, {})]);
  } catch (error) {
    return `Cannot read ${describeWindow(window)}: ${messageOf(error)}`;
  }
}

export const evidence = guiTool.read({
  name: "gui_evidence",
  description:
    "Put in the journal a picture and a snapshot of these apps' windows, or else of the topmost granted one.",
  unlisted: true,
  input: z.strictObject({ apps: z.array(z.string()).default([]), timeout }),
  async run({ apps }, call): Promise<Evidence> {
    if (!call.permissions.grantsAny("app")) await call.permissions.require("app");
    const desktop = await call.desktop();
    const granted = (await desktop.windows(call.deadline)).filter((window) =>
      isManaged(window) && call.permissions.allowsApp(window.names)
    );
    const windows = apps.length
      ? granted.filter((window) => apps.some((app) => isNamed(window, app))).slice(0, MAX_WINDOWS)
      : granted.slice(0, 1);
    const pictures: Uint8Array[] = [];
    for (const window of windows.filter(({ minimized }) => !minimized)) {
      const raised = await unlessGone(raiseIfCovered(desktop, call.deadline, window));
      if (!raised) continue;
      const picture = await tracePicture(desktop, call.deadline, raised);
      if (!picture) continue;
      pictures.push(picture.bytes);
      call.subjects?.push({ target: { app: window.names[0], steps: [] }, picture });
    }
    // The snapshots come last and run concurrently, because a program that hangs takes all the time
    // that is left.
    const snapshots = await Promise.all(windows.map((window) => printWindow(desktop, call.deadline, window)));
    return { pictures, snapshot: call.secrets.redact(snapshots.join("\n")) };
  },
});

/**
 * Puts in the journal what the caller's programs show. Only the programs that the caller has named count, so that a
 * wide grant does not get the user's other windows saved. Gives `undefined` if it has not used the desktop.
 */
export async function keepEvidence(host: ToolHost): Promise<Evidence | undefined> {
  const { activity, permissions, signal, dryRun } = host;
  if (!activity.usedDesktop || !permissions.grantsAny("app") || signal.aborted || dryRun) return undefined;
  const args = { apps: [...activity.apps], timeout: EVIDENCE_TIMEOUT_MS };
  return await host.callByName(evidence.name, args, { origin: "nested" }) as Evidence;
}

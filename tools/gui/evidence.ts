/** What the granted programs show when a test has failed. */
import { z } from "zod";
import { messageOf, unlessGone } from "../../core/errors.ts";
import { describeWindow, isManaged, isNamed } from "../../desktop/desktop.ts";
import { printSnapshot } from "../../desktop/snapshot-lines.ts";
import { snapshotOf } from "../../desktop/snapshot.ts";
import { uncover } from "../../desktop/vision/capture-region.ts";
import { timeout } from "../timeout.ts";
import { guiTool } from "../tool.ts";
import { tracePicture } from "./subject.ts";

export interface Evidence {
  /** A PNG of each window that is on screen, topmost first. */
  pictures: Uint8Array[];
  /** Of all those windows, without secrets. */
  snapshot: string;
}

const MAX_WINDOWS = 5;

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
      const shown = await unlessGone(uncover(desktop, call.deadline, window));
      const picture = shown && await tracePicture(desktop, call.deadline, shown);
      if (!picture) continue;
      pictures.push(picture.bytes);
      call.subjects?.push({ target: { app: window.names[0], steps: [] }, picture });
    }
    // Last and each by itself, because a program that hangs takes all the time that is left.
    const snapshots = await Promise.all(
      windows.map((window) =>
        snapshotOf(desktop, call.deadline, window, {}).then(
          (node) => printSnapshot([node]),
          (error) => `Cannot read ${describeWindow(window)}: ${messageOf(error)}`,
        )
      ),
    );
    return { pictures, snapshot: call.secrets.redact(snapshots.join("\n")) };
  },
});

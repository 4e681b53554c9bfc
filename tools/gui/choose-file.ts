/** The tool that answers an Open or Save dialog. */
import { dirname } from "node:path";
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { NotYet } from "../../core/retry.ts";
import { describeTarget } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { describeWindow } from "../../desktop/desktop.ts";
import { answerFileDialog, findPortalDialog, recogniseFileDialog } from "../../desktop/file-dialog.ts";
import { OVERWRITE_RISK, riskOfLosing } from "../file-changes.ts";
import { type FileCall, type GuiCall, toolsOfKind } from "../tool.ts";
import { recordSubject } from "./subject.ts";
import { queueKey, scope, targetOf } from "./target.ts";

export const chooseFile = toolsOfKind<GuiCall & FileCall>({ surface: "desktop", needs: ["app"] }).change({
  name: "gui_choose_file",
  inputKind: () => "click",
  checksItself: true,
  description: "Answer an open Open or Save dialog.",
  input: z.strictObject({ ...scope, path: z.string().min(1).describe("the file") }),
  queueKey,
  async plan({ path, ...args }, call) {
    const { deadline, permissions } = call;
    const desktop = await call.desktop();
    const target = targetOf(args);
    const dialog = await desktop.waitForTarget(
      deadline,
      `choose a file in ${describeTarget(target)}`,
      async () => {
        const windows = await desktop.windows(deadline);
        const front = await desktop.frontWindow(target, windows);
        if (front instanceof NotYet) return front;
        return await recogniseFileDialog(desktop, deadline, findPortalDialog(front, windows) ?? front);
      },
    );
    const { window, purpose } = dialog;
    // A dialog whose purpose is not known may read the file or write it.
    const maySave = purpose !== "open";
    const real = await permissions.path(maySave ? "write" : "read", path);
    if (!purpose) await permissions.path("read", path);
    const goal = `choose ${quote(real, Infinity)} in ${describeWindow(window)}`;
    const info = entryInfo(real);
    if (!info && !maySave) throw new AgentError({ goal, found: "there is no such file" });
    if (!entryInfo(dirname(real))?.isDirectory) {
      throw new AgentError({ goal, found: "its folder does not exist", hint: "Make the folder first." });
    }
    if (info?.isDirectory && purpose === "save") throw new AgentError({ goal, found: "it is a folder" });
    const mayReplace = maySave && Boolean(info?.isFile);
    const isReplaced = mayReplace
      ? () => entryInfo(real)?.mtime?.getTime() !== info!.mtime?.getTime()
      : undefined;
    await recordSubject(desktop, call, { target, window });
    return {
      summary: mayReplace ? `${goal}, replacing that file` : goal,
      risk: mayReplace ? await riskOfLosing(real, call, OVERWRITE_RISK) : undefined,
      async run() {
        const logged = mayReplace ? await call.undoLog.begin({ kind: "overwrite", path: real }) : undefined;
        try {
          return await answerFileDialog(desktop, deadline, dialog, { path: real, isReplaced });
        } finally {
          await logged?.done();
        }
      },
    };
  },
});

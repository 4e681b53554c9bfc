/** Tools that read and write the clipboard's text. */
import { z } from "zod";
import { timeout } from "../timeout.ts";
import { guiTool } from "../tool.ts";

const readClipboard = guiTool.read({
  name: "clipboard_read",
  needs: ["clipboard"],
  description: "Read the clipboard's text.",
  privateResult: true,
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    await call.permissions.require("clipboard");
    const { driver } = await call.desktop();
    return await driver.readClipboard(call.deadline);
  },
});

const writeClipboard = guiTool.change({
  name: "clipboard_write",
  needs: ["clipboard"],
  description: "Put text on the clipboard.",
  unlisted: true,
  input: z.strictObject({ text: z.string(), timeout }),
  async plan({ text }, call) {
    await call.permissions.require("clipboard");
    const { driver } = await call.desktop();
    return {
      summary: `put ${text.length} characters on the clipboard`,
      run: () => driver.writeClipboard(call.deadline, text),
    };
  },
});

export const clipboardTools = [readClipboard, writeClipboard];

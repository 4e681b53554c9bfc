/** Tasks in programs from the distribution. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertSame, distinctFiles, renameFiles, type Task } from "./task.ts";

const PICTURES = distinctFiles("Pictures", [
  "beach.jpg",
  "budget.ods",
  "cat 1.jpg",
  "diagram.png",
  "jpg notes.txt",
  "sunset.jpg",
  "生日.jpg",
]);
const LETTER = "Dear Ms Okafor,\n\nAcme Ltd thanks you for your order.\nAcme Ltd will ship it on Monday.\n";

export const REAL_PROGRAMS: Task[] = [{
  name: "calculator-to-editor",
  prompt: "Work out 578 × 362 in gnome-calculator and leave it open. Put the result, and nothing else, " +
    "into a new document in mousepad, and save that as ~/result.txt.",
  grants: ["--allow-app=gnome-calculator,mousepad"],
  check(workspace) {
    assertSame("result.txt", workspace.read("result.txt").replace(/[,\s]/g, ""), "209236");
    assert.ok(workspace.run("xwininfo", "-root", "-tree").includes('"Calculator"'), "no calculator is open");
  },
}, {
  name: "file-manager-photos",
  prompt: "The file manager shows my Pictures folder. Create a folder named Photos in it, " +
    "and move all the jpg files into that.",
  grants: ["--allow-app=thunar"],
  files: PICTURES,
  open: ["thunar", "Pictures"],
  check(workspace) {
    const sorted = renameFiles(
      PICTURES,
      (path) => path.endsWith(".jpg") ? path.replace("/", "/Photos/") : path,
    );
    assertSame("the files", Object.keys(workspace.tree("Pictures")).sort(), Object.keys(sorted).sort());
    assertSame("their contents", workspace.tree("Pictures"), sorted);
  },
}, {
  name: "welcome-note",
  prompt: 'Write ~/welcome.md with the heading "Welcome" and a sentence that greets our new colleague Mei, ' +
    "then open it in the default editor.",
  grants: ["--allow-read=.", "--allow-write=.", "--allow-run=xdg-open", "--allow-app=mousepad"],
  setUp({ env }) {
    const types = ["markdown", "plain"].map((type) => `text/${type}=org.xfce.mousepad.desktop\n`).join("");
    Deno.writeTextFileSync(join(env.XDG_CONFIG_HOME, "mimeapps.list"), `[Default Applications]\n${types}`);
  },
  check(workspace) {
    assert.ok(
      /^# Welcome\s.*\bMei\b/s.test(workspace.read("welcome.md")),
      "welcome.md lacks heading or name",
    );
    const windows = workspace.run("xwininfo", "-root", "-tree");
    assert.ok(windows.includes("welcome.md - Mousepad"), "no editor shows welcome.md");
  },
}, {
  name: "editor-replace",
  prompt:
    'In the letter that is open in the editor, change every "Acme Ltd" to "Borealis GmbH", and save it.',
  grants: ["--allow-app=mousepad"],
  files: { "letter.txt": LETTER },
  open: ["mousepad", "letter.txt"],
  check(workspace) {
    assertSame(
      "letter.txt",
      workspace.read("letter.txt").trim(),
      LETTER.replaceAll("Acme Ltd", "Borealis GmbH").trim(),
    );
  },
}];

// A stand-in does tasks of the bench while `agent record` runs. Each script then runs in a fresh folder on a fresh
// desktop, and the task's own check judges what the program saved.
import assert from "node:assert/strict";
import { TASKS } from "../../bench/tasks/table.ts";
import { guiTest } from "../support/desktop.ts";
import { recordTask, replayTask } from "../support/recorded-task.ts";

/** `changed` holds what differs in the task when the script runs. */
function recordedTask(name, { act, steps, changed = () => ({}) }) {
  guiTest(`task ${name} is recorded, and its script passes`, async () => {
    const task = TASKS.find((candidate) => candidate.name === name);
    const script = await recordTask(task, (person, app) => {
      const role = (role, name) => app.getByRole(role, { name });
      async function choose(...items) {
        for (const item of items) await person.click(role("menuitem", item));
      }
      return act({ person, app, role, choose });
    });
    assert.match(script, steps);
    assert.doesNotMatch(script, /Not recorded|Check this step|\.nth\(/);
    await replayTask({ ...task, ...changed(task) }, script);
  });
}

recordedTask("geany-replace", {
  async act({ person, app, role, choose }) {
    await choose("Search", "Replace");
    await person.click(app.getByLabel("Search for"), { count: 3 });
    person.type("Acme Ltd");
    await person.click(app.getByLabel("Replace with"));
    person.type("Borealis GmbH");
    await person.click(role("button", "Replace All"), { at: ({ x, y }) => ({ x: x + 20, y: y + 10 }) });
    await person.click(role("button", "In Document"));
    await choose("File", "Save");
  },
  steps: /"Replace All" \}\)\.expand\(\);\n.*"In Document" \}\)\.click\(\)/,
});

recordedTask("kate-line-ends", {
  async act({ person, app, role, choose }) {
    await choose("File", "Open");
    await person.click(role("cell", "Lists"), { count: 2 });
    await person.click(role("cell", "guest names.txt"));
    await person.click(app.window(/Open File/).getByRole("button", { name: "Open" }));
    await app.window(/guest names/).waitFor();
    await choose("Tools");
    await person.hoverUntil(role("menuitem", "End of Line"), role("menuitem", "Windows/DOS"));
    await choose("Windows/DOS", "File", "Save");
  },
  steps: /\.chooseFile\("Lists\/guest names.txt"\)[^]*\.menu\("Tools", "End of Line", "Windows\/DOS"\)/,
});

recordedTask("nautilus-rename", {
  async act({ person, app, role, choose }) {
    await person.click(app.getByText("draft.txt"), { button: "right" });
    await choose("Rename");
    await person.pointAt(app.getByRole("textbox"));
    person.type("final report");
    await person.click(role("button", "Rename"));
  },
  steps: /"draft.txt".*\.click\(\{ button: "right" \}\);\n.*\.menu\("Rename…"\)/,
});

recordedTask("chromium-table-row", {
  async act({ person, app }) {
    const button = app.getByRole("row").filter({ hasText: "247" }).getByRole("button");
    await person.scrollTo(button, app.getByRole("document"));
    await person.click(button);
  },
  steps: /getByRole\("row"\)\.filter\(.*"Guest 54"/,
  changed({ page }) {
    const [top, ...rows] = page.replace("</table>", "").split(/(?=<tr><td>)/);
    return { page: `${top}${rows.reverse().join("")}</table>` };
  },
});

recordedTask("jedit-save-over", {
  async act({ person, app, role, choose }) {
    await choose("File", "Save As");
    await person.click(app.getByLabel("File name"), { count: 3 });
    person.type("copy.txt");
    await person.click(role("button", "Save"));
    await person.click(role("button", "Yes"));
  },
  steps: /--allow-write=copy.txt --yes task.ts\n[^]*\.chooseFile\("copy.txt"\)/,
});

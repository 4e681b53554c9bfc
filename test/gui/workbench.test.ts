// Trees, cells, popups, text selection and file dialogs, in each toolkit that has a tree.
import assert from "node:assert/strict";
import { BRIEF, guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";

onVirtualDesktop();

const PROGRAMS = {
  qt5: { program: "workbench-qt", args: ["5"] },
  qt6: { program: "workbench-qt", args: ["6"] },
  gtk3: { program: "workbench-gtk", args: ["3"] },
  gtk4: { program: "workbench-gtk", args: ["4"] },
  swing: { program: "workbench-swing" },
};

for (const [toolkit, program] of Object.entries(PROGRAMS)) {
  guiTest(`${toolkit}: ordinary controls work`, async (t) => {
    await using form = await openForm(toolkit, program);
    const { agent, app, button } = form;

    await t.step("a snapshot is in reading order, with one focus", async () => {
      const snapshot = await app.snapshot();
      assert.match(snapshot, /button "One".*button "Open".*button "Save".*textbox "Notes:?"/s);
      assert.ok(snapshot.split("[focused]").length <= 2, snapshot);
    });

    await t.step("a tooltip is found", async () => {
      await button("One").hover();
      assert.equal(await app.getByRole("tooltip").text(), "The first of all");
    });

    await t.step("a phrase is selected, and typing replaces it", async () => {
      const notes = app.getByLabel("Notes");
      await assert.rejects(notes.selectText("good"), { found: /occurs 2 times/ });
      await notes.selectText("good", { occurrence: 1 });
      assert.equal(await notes.selectedText(), "good");
      await app.type("fine");
      await form.endsWith("Notes", "We had a good year, a fine one.");
    });

    await t.step("chooseFile answers the dialogs for opening and for saving", async () => {
      using folder = tempFolder({ "报告 1.txt": "" });
      await button("Open").click();
      await assert.rejects(app.chooseFile(folder.at("none.txt")), { found: /no such file/, sent: false });
      await app.chooseFile(folder.at("报告 1.txt"));
      await form.gets("opened", [folder.at("报告 1.txt")]);
      for (const name of ["new.txt", "报告 1.txt"]) {
        await button("Save").click();
        await app.chooseFile(folder.at(name));
        await form.endsWith("saved", folder.at(name));
      }
    });

    await t.step("controls are found by their places", async () => {
      assert.equal(await app.getByRole("button").rightOf(button("Open")).first().text(), "Save");
      assert.equal(await button("Missing").or(button("Open")).text(), "Open");
      assert.match((await app.getByRole("textbox").below(button("Save")).last().info()).name, /^Notes|^$/);
    });

    if (toolkit === "gtk4") return;

    await t.step("a context menu is worked by its path", async () => {
      await button("One").click({ button: "right" });
      await app.menu("Send to", "Printer");
      await form.gets("menu", ["Printer"]);
    });

    await t.step("an item far down a long drop-down is selected", async () => {
      for (const town of ["Town 111", "Town 4"]) {
        await app.getByLabel("Town").select(town);
        await form.endsWith("Town", town);
      }
    });

    await t.step("a branch is opened, and its item clicked once it has loaded", async () => {
      await app.getByRole("treeitem", { name: "France" }).expand();
      await app.getByRole("treeitem", { name: "Lyon" }).click();
      await form.endsWith("place", "Lyon");
    });

    await t.step("cells out of view are read, filled and checked", async () => {
      const stock = app.getByRole("table", { name: "Stock" });
      const cell = (row, column) => stock.cell({ row, column });
      assert.equal(await cell("Part 70", "Qty").text(), "140");
      await cell("Part 70", "Qty").fill("7");
      await cell("Part 3", "Sold").check();
      await cell("Part 4", "Unit").select("box");
      // Qt's table starts with a hidden column, which an address does not count.
      await stock.cell("B6").fill("9");
      await form.gets("cell", [[70, 2, "7"], [3, 3, true], [4, 4, "box"], [5, 2, "9"]]);
      assert.deepEqual(await stock.range("A70:B71").values(), [["Part 69", "138"], ["Part 70", "7"]]);
      assert.deepEqual(await stock.headers(), ["Item", "Qty", "Sold", "Unit"]);
      assert.match(await stock.getByRole("row").filter({ hasText: "part 41" }).text(), /^Part 41 82/);
      await assert.rejects(cell(/Part 7/, "Qty").text(), { found: /11 match/ });
    });

    if (toolkit === "swing") {
      await t.step("a window behind a modal dialog takes no click", async () => {
        await button("Open").click();
        await button("Cancel").waitFor();
        await assert.rejects(button("One").click(BRIEF), { found: /is in the way/ });
        await button("Cancel").click();
        await agent.expect(button("Cancel")).toBeHidden();
      });

      await t.step("an emoji, which Swing would lose, is refused", async () => {
        await assert.rejects(app.getByLabel("Notes").fill("a👍b"), { found: /emoji/, sent: false });
        await assert.rejects(app.getByLabel("Notes").type("a👍b"), { found: /emoji/, sent: false });
      });

      await t.step("a text that a cell's editor refuses is an error", async () => {
        await assert.rejects(app.getByRole("table").cell("B5").fill("many"), { code: "blocked", sent: true });
      });
    }

    if (toolkit.startsWith("qt")) {
      await t.step("select leaves a selected item selected", async () => {
        await app.getByRole("list", { name: "Tags" }).select("Red");
        await app.getByRole("list", { name: "Tags" }).select("Blue");
        await app.getByRole("list", { name: "Tags" }).select("Red");
        await form.endsWith("tags", ["Blue", "Red"]);
      });
    }
  });
}

for (const [toolkit, program] of [["tk", {}], ["swing", { args: ["sight"] }]]) {
  guiTest(`${toolkit} by sight: menus, drop-downs and tabs work`, async (t) => {
    await using form = await openForm(toolkit, { ...program, program: `workbench-${toolkit}` });
    const { app } = form;

    await t.step("menus", async () => {
      await app.menu("Layer", "Reset");
      await app.menu("File", "Recent", "Notes");
      await form.gets("menu", ["Layer Reset", "File Notes"]);
    });

    await t.step("drop-downs", async () => {
      await app.getByLabel("Fruit").select("Cherry");
      await form.gets("Fruit", ["Cherry"]);
      await app.getByLabel("Town").select("Town 3");
      await form.gets("Town", ["Town 3"]);
      await assert.rejects(app.getByLabel("Fruit").select("Mango", { timeout: 5000 }), { found: /no item/ });
      await form.button("One").click();
      await form.gets("click", ["One"]);
    });

    await t.step("tabs", async () => {
      for (const name of ["Advanced", "Network", "General"]) {
        await app.getByRole("tab", { name }).click();
        await form.endsWith("tab", name);
      }
    });
  });
}

guiTest("gtk3: an option is selected in a list that opens partly above the screen", async () => {
  await using form = await openForm("gtk3", { program: "font-list" });
  await form.app.getByRole("combobox").select("Font 3");
  await form.gets("Font", ["Font 3"]);
});

import assert from "node:assert/strict";
import { BRIEF, guiTest, onVirtualDesktop, openForm, TOOLKITS } from "../support/desktop.ts";

onVirtualDesktop();

for (const toolkit of TOOLKITS) {
  guiTest(`${toolkit}: controls`, async (t) => {
    await using form = await openForm(toolkit);
    const { agent, app, button } = form;
    const clicks = [];
    const clicked = (...names) => form.gets("click", (clicks.push(...names), clicks));

    for (const via of [undefined, "pointer", "accessibility"]) {
      await t.step(
        `quick presses of one button all land, in order (via ${via ?? "the best route"})`,
        async () => {
          const names = ["One", "One", "Two", "Two", "One"];
          for (const name of names) await button(name).click({ via });
          await clicked(...names);
        },
      );
    }

    await t.step("clicks that are not awaited keep their order", async () => {
      const names = ["Two", "One", "Two", "Two"];
      await Promise.all(names.map((name) => button(name).click()));
      await clicked(...names);
    });

    await t.step("a disabled button is waited for", async () => {
      await assert.rejects(button("Later").click(BRIEF), /it is disabled/);
      await agent.expect(button("Later")).not.toBeEnabled();
      await button("Unlock").click();
      await button("Later").click();
      await clicked("Unlock", "Later");
    });

    await t.step("a miss shows near names, and an ambiguity lists its matches", async () => {
      await assert.rejects(
        button("Unlok").click(BRIEF),
        /no button "Unlok" is there.*\nNearest: button "Unlock"/,
      );
      await assert.rejects(button("Twin").click(), /2 match.*\n {2}0: button "Twin".*\n {2}1: button "Twin"/);
      await agent.expect(button("twin")).toHaveCount(2);
      await button(/^Tw.n$/).last().click();
      await clicked("Twin");
      await agent.expect(button("Twin").last()).toBeFocused();
      await assert.rejects(button("Twin").click(), { details: /^ {2}0: [^[]*\n {2}1: .* \[focused\]$/ });
    });

    await t.step("fill sets exact text and reads it back", async () => {
      for (const text of ["héllo 世界 😀", "second", ""]) {
        await app.getByLabel("Name").fill(text);
        await form.endsWith("Name", text);
        assert.equal(await app.getByLabel("Name").value(), text);
      }
      await app.getByLabel("Notes").fill("one\r\ntwo");
      await form.endsWith("Notes", "one\ntwo");
      await agent.expect(app.getByLabel("Notes")).toHaveText("one two");
    });

    await t.step("fill fails when the field keeps something else", async () => {
      await assert.rejects(app.getByLabel("Code").fill("12345"), /it holds "123" instead/);
      await assert.rejects(app.getByLabel("Name").fill("a\nb"), /holds one line/);
      await assert.rejects(button("One").fill("a"), /takes no text/);
    });

    await t.step("a password arrives, and is shown nowhere", async () => {
      await app.getByLabel("Password").fill("hunter2");
      await form.endsWith("Password", "hunter2");
      assert.doesNotMatch(
        [await app.snapshot(), await app.getByLabel("Password").value(), ...form.actions].join(),
        /hunter2/,
      );
    });

    await t.step("a password typed with bare keys is shown nowhere", async () => {
      await app.getByLabel("Password").press("End");
      await agent.keyboard.type("-swordfish");
      await form.endsWith("Password", "hunter2-swordfish");
      assert.doesNotMatch(form.actions.join(), /swordfish/);
    });

    await t.step("check and uncheck click only when needed, and read back", async () => {
      const agree = app.getByRole("checkbox", { name: "Agree" });
      await agree.check();
      await agree.check();
      await agent.expect(agree).toBeChecked();
      await agree.uncheck();
      await form.gets("Agree", [true, false]);
      await assert.rejects(app.getByRole("checkbox", { name: "Stuck" }).check(), /did not change/);
    });

    await t.step("select opens a drop-down, and leaves it closed after a miss", async () => {
      const fruit = app.getByLabel("Fruit");
      await fruit.select("cherry");
      await assert.rejects(
        fruit.select("Bananna", { timeout: 3000 }),
        /no item "Bananna".*\nNearest: "Banana"/,
      );
      await fruit.select("Banana");
      await form.gets("Fruit", ["Cherry", "Banana"]);
      await agent.expect(fruit).toHaveValue("Banana");
    });

    await t.step("setValue moves a slider, within its range", async () => {
      await app.getByRole("slider", { name: "Volume" }).setValue(42);
      await form.endsWith("Volume", 42);
      await assert.rejects(app.getByLabel("Volume").setValue(101), /takes 0 to 100/);
    });

    await t.step("a button that is scrolled away is brought into view", async () => {
      for (const name of ["Item 17", "Item 2", "Item 20"]) await button(name).click({ via: "pointer" });
      await clicked("Item 17", "Item 2", "Item 20");
    });

    for (const via of ["accessibility", "pointer"]) {
      await t.step(`a modal dialog opened via ${via} can be driven, and shields its window`, async () => {
        await button("Ask").click({ via });
        await button("Yes").waitFor();
        await assert.rejects(button("One").click({ via, ...BRIEF }), /is in the way|no button "One"/);
        await button("Yes").click();
        await button("Yes").waitFor({ state: "hidden" });
        await form.gets("answer", via === "pointer" ? ["Yes", "Yes"] : ["Yes"]);
        await clicked("Ask");
      });
    }

    await t.step("the focused element is known", async () => {
      await app.getByLabel("Code").focus();
      const { role, name } = await agent.focused();
      assert.equal(role, "textbox");
      assert.match(name, /^Code:?$/);
    });

    await t.step("a ref from a snapshot is the same element", async () => {
      const [, ref] = /button "Two".* \[ref=(\w+)\]/.exec(await app.snapshot());
      await agent.call("gui_click", { ref });
      await clicked("Two");
      await assert.rejects(agent.call("gui_click", { ref: "e999999" }), /Take a new snapshot/);
    });

    if (toolkit !== "gtk4") {
      await t.step("a table reads as data", async () => {
        const table = app.getByRole("table", { name: "Parts" });
        assert.deepEqual(await table.headers(), ["Part", "Price"]);
        assert.deepEqual(await table.rows(), [["Part 1", "10"], ["Part 2", "20"], ["Part 3", "30"]]);
        assert.match(await table.snapshot(), /row .*: Part 2 \| 20/);
        if (toolkit === "web") return;
        await table.select("Part 2");
        await form.endsWith("row", ["Part 2"]);
      });
    }

    if (toolkit === "web") {
      await t.step("text and ids are found", async () => {
        assert.equal(await app.getByText(/words/).text(), "Plain words here");
        assert.equal((await app.getById("later").info()).name, "Later");
      });

      await t.step("nothing is clicked through a veil", async () => {
        await button("Cover").click();
        await app.getByRole("alert", { name: "Veil" }).waitFor();
        for (const via of ["pointer", "accessibility"]) {
          await assert.rejects(button("One").click({ via, ...BRIEF }), /covered by alert "Veil"/);
        }
        await clicked("Cover");
      });
      return;
    }

    await t.step("menus work, also items that exist only once opened", async () => {
      await app.menu("File", "Save");
      await app.menu("file", "Recent", "notes.txt");
      const choose = (...path) => agent.call("gui_menu", { app: form.name, path, timeout: 2500 });
      await assert.rejects(choose("File", "Print"), /"Print" is disabled/);
      await assert.rejects(choose("File", "Recent", "nots.txt"), /Nearest: "notes.txt"/);
      await app.menu("File", "Save");
      await form.gets("menu", ["Save", "notes.txt", "Save"]);
    });

    await t.step("an open menu does not swallow a click unnoticed", async () => {
      await app.menu("File");
      await app.getByRole("menuitem", { name: "Save" }).waitFor();
      await assert.rejects(button("Last").click({ via: "pointer", ...BRIEF }), /open menu|covered/);
      await app.press("Escape");
      await button("Last").click({ via: "pointer" });
      await clicked("Last");
    });

    await t.step("only the page in front is matched", async () => {
      assert.equal(await button("On second").count(), 0);
      await app.getByRole("tablist").select("Second");
      await button("On second").click();
      await agent.expect(button("On first")).toBeHidden();
      assert.doesNotMatch(await app.snapshot(), /On first/);
      await clicked("On second");
    });
  });

  for (const scale of [1, 2]) {
    guiTest(`${toolkit}: the pointer hits at ${scale * 100} %, also after the window moves`, async () => {
      await using form = await openForm(toolkit, { scale });
      const { app, button } = form;
      for (const [x, y] of [[30, 40], [611, 73]]) {
        await app.window().move(x, y);
        for (const name of ["One", "Two", "Delete"]) await button(name).click({ via: "pointer" });
        await app.getByRole("checkbox", { name: "Agree" }).click({ via: "pointer" });
        await app.getByLabel("Fruit").select(x === 30 ? "Cherry" : "Banana");
      }
      await form.gets("click", ["One", "Two", "Delete", "One", "Two", "Delete"]);
      await form.gets("Agree", [true, false]);
      await form.gets("Fruit", ["Cherry", "Banana"]);
    });
  }
}

guiTest("gtk3: a field has the same label whether it is in view or scrolled away", async () => {
  await using form = await openForm("gtk3", { program: "long-form" });
  const byLabel = (label) => form.app.getByLabel(label);
  const counts = () => Promise.all(["Postcode", "City"].map((label) => byLabel(label).count()));
  assert.deepEqual(await counts(), [2, 2]);
  // The list does not tell which of these two labels belongs to which field, so neither is guessed.
  assert.deepEqual([await byLabel("Fax").count(), await byLabel("Mail").count()], [0, 0]);
  await byLabel("Phone").fill("1");
  await byLabel("Firm").fill("2");
  assert.deepEqual(await counts(), [2, 2]);
  await byLabel("City").first().fill("3");
  await byLabel("Postcode").last().fill("4");
  await form.gets("Work Postcode", ["4"]);
  assert.deepEqual(form.events(), [["Phone", "1"], ["Work Firm", "2"], ["Home City", "3"], [
    "Work Postcode",
    "4",
  ]]);
});

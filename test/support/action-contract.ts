/**
 * What the actions of `agent` must do on every driver. Each check judges by the form's own log.
 *
 * `open()` gives `{ app, title, events, folder, close }`: the `App` of a fresh form whose window has that title,
 * the form's log of `[event, value]`, and the path of an empty folder that the agent may read and write. The
 * agent must answer yes to its confirmations. The form has, and logs:
 *
 * - a field "Name", at each edit by a person: `["Name", text]`
 * - a field "Digits", which drops every other character: `["Digits", text]`
 * - a field "Code", which moves the focus to "Name" after its third character: `["Code", text]`
 * - a multi-line field "Notes": `["Notes", text]`, with "\n" between its lines
 * - a drop-down "Colour" of Red, Green and Blue, which starts at Red: `["Colour", name]`
 * - a menu "File" with a submenu "Export", which has the item "PDF": `["menu", "PDF"]`
 * - a button "Two", whose context menu has the item "Paste": `["menu", "Paste"]`
 * - a table "Parts" with the columns Part and Price, and the rows "Part 1" | "10" to "Part 3" | "30". It logs
 *   `["Parts", name]` when a row is selected, and `["edited", text]` when a cell of the column Part is edited.
 * - buttons "Open" and "Save", which show the system's file dialogs: `["open", path]`, `["save", path]`
 * - its window's state, at each change: `["state", "minimized" or "maximized" or "normal"]`
 *
 * `lacks` names the checks that a back end cannot pass, each with the reason.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { contractOf } from "./run-contract.ts";

function handsOn({ app, title, events, folder }) {
  const logged = (event) => events().filter(([kind]) => kind === event).map(([, value]) => value);
  const got = (event, value) =>
    until(new Deadline(20_000), { goal: `receive ${event} ${value}` }, () => {
      if (logged(event).at(-1) !== value) return new NotYet(`it got ${JSON.stringify(logged(event))}`);
    });
  const field = (name) => app.getByRole("textbox", { name, exact: true });
  const button = (name) => app.window(title).getByRole("button", { name, exact: true });
  return { app, window: app.window(title), folder, logged, got, field, button };
}

const CHECKS = {
  async "fill is a person's edit"({ field, got }) {
    for (const text of ["a@B:c 李雷 😀", "shorter", ""]) {
      assert.equal((await field("Name").fill(text)).effect, "confirmed");
      await got("Name", text);
    }
    await field("Notes").fill("one\ntwo");
    await got("Notes", "one\ntwo");
  },

  async "typing is read back"({ field, got }) {
    assert.equal((await field("Digits").type("12")).effect, "confirmed");
    await assert.rejects(field("Digits").type("3x4"), { sent: true, message: /"1234"/ });
    await assert.rejects(field("Digits").fill("5y6"), { sent: true, message: /"56"/ });
    await got("Digits", "56");
  },

  async "typing stops when the focus moves"({ field, logged }) {
    const before = logged("Name");
    await assert.rejects(field("Code").type("abcdef"), { sent: true, message: /after 3 of 6 characters/ });
    assert.deepEqual([logged("Code").at(-1), logged("Name")], ["abc", before]);
  },

  async "text selection"({ app, field, got }) {
    await field("Notes").fill("red 😀 fish\nblue fish");
    await field("Notes").selectText("fish", { occurrence: 1 });
    assert.equal(await field("Notes").selectedText(), "fish");
    await app.type("whale");
    await got("Notes", "red 😀 fish\nblue whale");
  },

  async "drop-downs"({ app, field, got }) {
    await app.getByRole("combobox", { name: "Colour" }).select("Blue");
    await got("Colour", "Blue");
    await assert.rejects(app.getByRole("combobox", { name: "Colour" }).select("Pink", { timeout: 2000 }));
    // The failure must not leave the list open, where it would take these keys.
    await field("Name").fill("Green");
    await got("Name", "Green");
    await got("Colour", "Blue");
  },

  async menus({ app, button, got }) {
    await app.menu("File", "Export", "PDF");
    await got("menu", "PDF");
    await button("Two").click({ button: "right" });
    await app.menu("Paste");
    await got("menu", "Paste");
  },

  async cells({ app, got }) {
    const price = app.getByRole("table", { name: "Parts" }).cell({ row: "Part 2", column: "Price" });
    assert.equal(await price.text(), "20");
    await price.click();
    await got("Parts", "Part 2");
  },

  async "editing a cell"({ app, got }) {
    await app.getByRole("table", { name: "Parts" }).cell({ row: 2, column: "Part" }).fill("Bolt");
    await got("edited", "Bolt");
  },

  async "file dialogs"({ app, button, folder, got }) {
    const [old, fresh] = ["报告 old.txt", "new one.txt"].map((name) => join(folder, name));
    Deno.writeTextFileSync(old, "old");
    for (const [name, path] of [["Open", old], ["Save", fresh], ["Save", old]]) {
      await button(name).click();
      await app.chooseFile(path);
      await got(name.toLowerCase(), path);
    }
  },

  async "window states"({ window, got }) {
    const states = [["maximize", "maximized"], ["restore", "normal"], ["minimize", "minimized"], [
      "restore",
      "normal",
    ]];
    for (const [action, state] of states) {
      await window[action]();
      await got("state", state);
    }
  },
};

export const actionContract = contractOf("action", CHECKS, handsOn);

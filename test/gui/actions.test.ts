// What an action reports, set against what the program got. test/gui/matrix.test.ts covers more toolkits.
import assert from "node:assert/strict";
import { BRIEF, guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const openFields = (options) => openForm("qt", { program: "fields-qt", options });

async function save(form) {
  const before = form.received("save").length;
  assert.deepEqual(await form.button("Save").click(), { effect: "sent", route: "pointer" });
  await waitUntil("save", () => form.received("save").length > before);
  return form.received("save").at(-1);
}

guiTest("fill reaches a model that takes a value on leaving, unless it goes via accessibility", async () => {
  await using form = await openFields();
  await form.app.getByLabel("Digits").fill("12", { via: "accessibility" });
  const result = await form.app.getByLabel("Name").fill("Zoë 王");
  assert.deepEqual(result, { effect: "confirmed", route: "keyboard" });
  assert.deepEqual(await save(form), { Name: "Zoë 王" });
});

guiTest("a field's own formatting is confirmed, and dropped characters are an error", async () => {
  await using form = await openFields();
  assert.equal((await form.app.getByLabel("Phone").fill("5551234567")).effect, "confirmed");
  const digits = form.app.getByLabel("Digits");
  await assert.rejects(digits.fill("1a2"), { sent: true, found: /holds "12"/ });
  await assert.rejects(digits.type("3b4"), { sent: true, found: /"1234"/ });
  await assert.rejects(digits.fill("1\n2"), { sent: false });
  const { Phone, Digits } = await save(form);
  assert.deepEqual([Phone, Digits], ["(555) 123-4567", "1234"]);
});

guiTest("a long text arrives whole, and the clipboard keeps its content", async () => {
  await using form = await openFields();
  await form.agent.clipboard.write("mine");
  const [line, lines] = ["word ".repeat(400).trim(), "one\ttwo\n".repeat(2000)];
  await form.app.getByLabel("Name").fill(line);
  await form.app.getByLabel("Notes").fill(lines);
  assert.deepEqual(await save(form), { Name: line, Notes: lines });
  assert.equal(await form.agent.clipboard.read(), "mine");
});

guiTest("a list of suggestions keeps neither the next field nor a button from its input", async () => {
  await using form = await openFields();
  await form.app.getByLabel("Fruit").fill("Ban");
  await form.app.getByLabel("Name").fill("Ann");
  await form.app.getByLabel("Fruit").fill("Banana");
  assert.deepEqual(await save(form), { Name: "Ann", Fruit: "Banana" });
});

guiTest("typing stops when a dialog comes up or the focus leaves", async () => {
  await using form = await openFields();
  await assert.rejects(form.app.getByLabel("Wanders").type("top secret"), {
    sent: true,
    found: /the focus left .* after 4 of 10/,
  });
  assert.deepEqual(await save(form), { Wanders: "top " });
  await assert.rejects(form.app.getByLabel("Asks").type("many y and n"), { sent: true });
  await form.app.window("Question").waitFor();
  assert.deepEqual(form.received("answer"), []);
});

guiTest("a key needs a yes if it would press a risky default button or mnemonic", async () => {
  await using form = await openFields({ yes: false });
  const name = form.app.getByLabel("Name");
  await assert.rejects(name.press("Enter"), { code: "denied", sent: false });
  await assert.rejects(name.press("Alt+D"), { code: "denied", sent: false });
  await assert.rejects(name.type("a\n"), { code: "denied" });
  await form.app.getByLabel("Notes").type("a\nb");
  assert.equal((await save(form)).Notes, "a\nb");
  assert.deepEqual(form.received("click"), []);
});

guiTest("a failed select closes its list, and Escape closes one that was opened", async () => {
  await using form = await openFields();
  const colour = form.app.getByRole("combobox");
  await assert.rejects(colour.select("Blue", BRIEF), /Blue/);
  await form.button("One").click();
  await colour.click();
  await form.app.getByRole("option", { name: "Green" }).waitFor();
  await assert.rejects(form.button("One").click(BRIEF), { sent: false, hint: /Escape/ });
  await form.app.getByLabel("Name").press("Escape");
  await form.button("One").click();
  await form.gets("click", ["One", "One"]);
  // A further Escape would have closed the dialog, had the list been gone by then.
  assert.deepEqual(form.received("escape"), ["list", "list"]);
});

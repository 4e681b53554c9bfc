/** Run under Wine by uia.test.ts: the form in AGENT_TEST_FORM has real windows, which the double describes. */
import { heldObjects, journal } from "./swap.ts";
import assert from "node:assert/strict";
import { windowsDriver } from "../../ffi/windows/driver.ts";
import { createAgent } from "../../mod.ts";
import { actionContract } from "../support/action-contract.ts";
import { driverContract } from "../support/contract.ts";
import { tempFolder } from "../support/folder.ts";
import { PATIENCE_MS, waitUntil } from "../support/processes.ts";

const FORM = Deno.env.get("AGENT_TEST_FORM");
const title = "Modern form";
const faults = () => journal().filter(([kind]) => kind === "fault");

function eventsFromNow() {
  const { length } = journal();
  return () => journal().slice(length);
}

driverContract("Windows, a double of UI Automation", async () => {
  const [driver, events] = [windowsDriver({}), eventsFromNow()];
  const { pid } = await driver.launch(FORM, [], { cwd: Deno.cwd(), env: Deno.env.toObject() });
  async function close() {
    if (driver.isRunning(pid)) Deno.kill(pid, "SIGKILL");
    await driver.close();
    await waitUntil("release every object", () => heldObjects() === 0);
    assert.deepEqual(faults(), []);
  }
  return { driver, title, events, close };
});

async function openForm() {
  const [folder, events] = [tempFolder(), eventsFromNow()];
  const allow = { app: [FORM], read: [folder.path], write: [folder.path] };
  const agent = createAgent({ permissions: { allow }, timeout: PATIENCE_MS, yes: true });
  const app = await agent.launch(FORM);
  async function close() {
    await app.kill();
    await agent.close();
    folder[Symbol.dispose]();
    assert.deepEqual(faults(), []);
  }
  return { agent, app, title, events, folder: folder.path, close, [Symbol.asyncDispose]: close };
}

actionContract("Windows, a double of UI Automation", openForm);

Deno.test("an open WinUI menu swallows no click, and is closed after a failure", {
  sanitizeOps: false,
  sanitizeResources: false,
}, async () => {
  await using form = await openForm();
  const { agent, app, events } = form;
  const one = app.getByRole("button", { name: "One" });
  const clicks = () => events().filter(([kind]) => kind === "click").length;
  await app.getByRole("menuitem", { name: "File" }).click();
  await app.getByRole("menuitem", { name: "Export" }).waitFor();
  assert.equal(await app.getByRole("button", { name: "Close" }).count(), 0);
  await assert.rejects(one.click({ timeout: 2000 }), { sent: false, message: /open menu/ });
  await app.press("Escape");
  await assert.rejects(
    agent.call("gui_menu", { app: "modern", path: ["File", "Export", "SVG"], timeout: 5000 }),
    /no item "SVG"/,
  );
  assert.equal(clicks(), 0);
  await one.click();
  await waitUntil("click the button", () => clicks() === 1);
});

Deno.test("a file that is saved under another name is no success", {
  sanitizeOps: false,
  sanitizeResources: false,
}, async () => {
  await using form = await openForm();
  await form.app.getByRole("button", { name: "Save" }).click();
  await assert.rejects(form.app.chooseFile(`${form.folder}\\notes.log`), {
    sent: true,
    message: /saved it as "notes.log.txt"/,
  });
});

Deno.test("a password field that hides its length is filled, and the result is not called confirmed", {
  sanitizeOps: false,
  sanitizeResources: false,
}, async () => {
  await using form = await openForm();
  for (const text of ["open sesame", "other", ""]) {
    assert.equal((await form.app.getByLabel("Password").fill(text)).effect, "sent");
    assert.equal(form.events().findLast(([kind]) => kind === "Password")[1], text);
  }
});

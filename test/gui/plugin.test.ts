import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { withPlugin } from "../support/plugins.ts";

onVirtualDesktop();

guiTest("a plugin works only the apps that it is approved for", async () => {
  await using form = await openForm("gtk3");
  for (const [app, button, status] of [["other", "One", 3], ["gtk3-form", "Two", 0]]) {
    using source = tempFolder({
      "plugin.json": JSON.stringify({
        format: 1,
        name: "kit",
        version: "1.0.0",
        permissions: { app: [app] },
      }),
      "mod.ts": `export const tools = {
        press: { description: "Click.", run: () => agent.app("gtk3-form").getByText("${button}").click() },
      };`,
    });
    using place = await withPlugin(source.path);
    const { code, stderr } = await place.agent("call", "kit__press", "-A");
    assert.equal(code, status, stderr);
  }
  await form.gets("click", ["Two"]);
});

guiTest("a key that a plugin left down is released when its caller's action fails", async () => {
  await using form = await openForm("gtk3");
  using source = tempFolder({
    "plugin.json": JSON.stringify({
      format: 1,
      name: "kit",
      version: "1.0.0",
      permissions: { app: ["gtk3-form"] },
    }),
    "mod.ts":
      `export const tools = { hold: { description: "Hold.", run: () => agent.keyboard.down("Shift") } };`,
  });
  using place = await withPlugin(source.path);
  const { code, stderr } = await place.run(`
    const app = agent.app("gtk3-form");
    await app.getByLabel("Name").focus();
    await agent.plugin("kit").call("hold");
    await app.press("a");
    await app.getByText("Missing").click({ timeout: 100 }).catch(() => {});
    await app.press("b");`);
  assert.equal(code, 0, stderr);
  await form.endsWith("Name", "Ab");
});

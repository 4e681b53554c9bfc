const backup = agent.app("backup");
await backup.menu("Edit", "Preferences");
const dialog = backup.window("Preferences");
await dialog.getByLabel("Copies to keep").setValue(12);
await dialog.getByRole("tab", { name: "Network" }).click();
await dialog.getByRole("checkbox", { name: "Limit the upload speed" }).check();
await dialog.getByLabel("Speed").setValue(40);
await dialog.getByRole("button", { name: "Save" }).click();
await dialog.waitFor({ state: "hidden" });

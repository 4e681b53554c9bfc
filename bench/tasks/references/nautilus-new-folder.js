const files = agent.app("nautilus");
await files.getByRole("button", { name: "Current Folder Menu" }).click();
await files.menu("New Folder");
const dialog = files.window("New Folder");
await dialog.getByRole("textbox").fill("Taxes");
await dialog.getByRole("button", { name: "Create" }).click();

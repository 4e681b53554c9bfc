const linguist = agent.app("linguist");
await linguist.menu("Edit", "Translation File Settings");
await linguist.getByLabel("Language").below("Target language").select(/^Swedish/);
await linguist.getByRole("button", { name: "OK" }).click();
await linguist.menu("File", "Save");

const writer = agent.app("soffice");
await writer.menu("Edit", "Find and Replace");
const dialog = writer.window("Find and Replace");
await dialog.getByLabel("Find").fill("Acme Ltd");
await dialog.getByLabel("Replace").fill("Borealis GmbH");
await dialog.getByRole("button", { name: "Replace All" }).click();
await dialog.getByRole("button", { name: "Close" }).click();
await writer.menu("File", "Save");

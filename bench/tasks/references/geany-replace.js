const geany = agent.app("geany");
await geany.menu("Search", "Replace");
const dialog = geany.window("Replace");
await dialog.getByLabel("Search for").fill("Acme Ltd");
await dialog.getByLabel("Replace with").fill("Borealis GmbH");
await dialog.getByRole("button", { name: "Replace All" }).expand();
await dialog.getByRole("button", { name: "In Document" }).click();
await geany.window(/letter/).menu("File", "Save");

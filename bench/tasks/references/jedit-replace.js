const jedit = agent.app("java");
await jedit.menu("Search", "Find");
const dialog = jedit.window("Search And Replace");
await dialog.getByLabel(/Search for/).fill("Acme Ltd");
await dialog.getByLabel(/Replace with/).fill("Borealis GmbH");
await dialog.getByRole("button", { name: "Replace All" }).click();
await jedit.window(/letter/).menu("File", "Save");

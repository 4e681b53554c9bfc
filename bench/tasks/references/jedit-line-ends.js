const jedit = agent.app("java");
await jedit.menu("File", "Open");
await jedit.chooseFile("Lists/guest names.txt");
await jedit.window(/guest names/).menu("Utilities", "Buffer Options");
const dialog = jedit.window("Buffer Options");
await dialog.getByLabel("Line separator").select(/Windows/);
await dialog.getByRole("button", { name: "OK" }).click();
await jedit.menu("File", "Save");

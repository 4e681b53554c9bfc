const files = agent.app("thunar");
const item = (name) => files.getByRole("cell", { name });
// Thunar's icon view does not describe its items.
await files.menu("View", "List View");
await files.menu("File", "Create Folder");
const dialog = files.window("Create New Folder");
await dialog.getByRole("textbox").fill("Photos");
await dialog.getByRole("button", { name: "Create" }).click();
await item("Photos").waitFor();

const [first, ...others] = await item(/\.jpg$/).all();
await first.click();
for (const photo of others) await photo.click({ modifiers: ["Control"] });
await files.menu("Edit", "Cut");
await item("Photos").dblclick();
await files.window(/^Photos/).waitFor();
await files.menu("Edit", "Paste");
// Thunar misses what arrives just after it has opened a folder, or lists it only for a moment.
while (await item(/\.jpg$/).count() <= others.length) await files.menu("View", "Reload");

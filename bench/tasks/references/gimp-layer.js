const gimp = agent.app("gimp");
await gimp.menu("Layer", "New Layer");
const dialog = gimp.window("New Layer");
await dialog.getByLabel("Layer name").fill("Notes");
await dialog.getByLabel("Mode").select("Multiply");
await dialog.getByRole("button", { name: "OK" }).click();
await gimp.menu("File", "Save As");
await gimp.chooseFile("photo.xcf");

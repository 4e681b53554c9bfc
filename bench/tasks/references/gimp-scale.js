const gimp = agent.app("gimp");
await gimp.menu("Image", "Scale Image");
const dialog = gimp.window("Scale Image");
await dialog.getByLabel("Width").fill("400");
await dialog.getByRole("button", { name: "Scale" }).click();
await gimp.menu("File", "Export As");
await gimp.chooseFile("small.png");
await gimp.window("Export Image as PNG").getByRole("button", { name: "Export" }).click();

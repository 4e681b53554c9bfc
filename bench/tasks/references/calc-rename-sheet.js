const calc = agent.app("soffice");
await calc.menu("Sheet", "Rename Sheet");
const dialog = calc.window("Rename Sheet");
await dialog.getByLabel("Name").fill("Lager 2031");
await dialog.getByRole("button", { name: "OK" }).click();
await calc.menu("File", "Save As");
await calc.chooseFile("lager.fods");

const calc = agent.app("soffice");
await calc.menu("Data", "Sort");
const dialog = calc.window("Sort");
await dialog.getByRole("combobox").first().select("Qty");
await dialog.getByRole("radio", { name: "Descending" }).first().check();
await dialog.getByRole("button", { name: "OK" }).click();
await calc.menu("File", "Save");

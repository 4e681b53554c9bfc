const browser = agent.app("sqlitebrowser");
await browser.menu("File", "Export", "Table(s) as CSV file");
const dialog = browser.window("Export data as CSV");
await dialog.getByRole("list").select("customers");
await dialog.getByLabel("Field separator").select(";");
await dialog.getByRole("button", { name: "Save" }).click();
await browser.chooseFile("customers.csv");

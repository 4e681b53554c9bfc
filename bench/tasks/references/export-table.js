const [home] = agent.args;
const orders = agent.app("orders");
await orders.menu("File", "Export", "As CSV");
const dialog = orders.window("Save Table");
await dialog.getByLabel("Name").fill(`${home}/Reports/orders 2024.csv`);
await dialog.getByRole("button", { name: "Save" }).click();
await orders.getByText("Exported.").waitFor();

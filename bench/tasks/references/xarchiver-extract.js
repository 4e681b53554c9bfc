const xarchiver = agent.app("xarchiver");
await xarchiver.menu("Action", "Extract");
const dialog = xarchiver.window("Extract files");
await dialog.getByLabel("Extract to").fill(`${agent.args[0]}/out`);
await dialog.getByLabel("Ensure a containing directory").uncheck();
await dialog.getByRole("button", { name: "Extract" }).click();

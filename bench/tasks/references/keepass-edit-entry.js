const vault = agent.app("keepassxc");
await vault.getByLabel("Enter Password").fill("sesame");
await vault.getByRole("button", { name: "Unlock" }).click();
await vault.getByRole("cell", { name: "Mail" }).click();
await vault.menu("Entries", "Edit Entry");
await vault.getByLabel("Username").fill("ann.lee");
await vault.getByRole("button", { name: "OK" }).click();

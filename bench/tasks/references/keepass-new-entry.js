const vault = agent.app("keepassxc");
await vault.getByLabel("Enter Password").fill("sesame");
await vault.getByRole("button", { name: "Unlock" }).click();
await vault.menu("Entries", "New Entry");
await vault.getByLabel("Title").fill("Router");
await vault.getByLabel("Username").fill("admin");
await vault.getByLabel("Password").fill("t0p secret!");
await vault.getByRole("button", { name: "OK" }).click();

const vault = agent.app("keepassxc");
await vault.getByLabel("Enter Password").fill("sesame");
await vault.getByRole("button", { name: "Unlock" }).click();
await vault.menu("Groups", "New Group");
await vault.getByLabel("Name").fill("Work");
await vault.getByRole("button", { name: "OK" }).click();

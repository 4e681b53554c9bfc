const abiword = agent.app("abiword");
await abiword.menu("Edit", "Replace");
await abiword.getByLabel("Find what").fill("Acme Ltd");
await abiword.getByLabel("Replace with").fill("Borealis");
await abiword.getByRole("button", { name: "Replace All" }).click();
await abiword.getByRole("button", { name: "OK" }).click();
await abiword.getByRole("button", { name: "Close" }).click();
await abiword.menu("File", "Save");

const kate = agent.app("kate");
await kate.menu("Edit", "Replace");
await kate.getByLabel("Find").fill("Acme Ltd");
await kate.getByLabel("Replace").fill("Borealis GmbH");
await kate.getByRole("button", { name: "Replace All" }).click();
await kate.menu("File", "Save");

const abiword = agent.app("abiword");
await abiword.menu("Table", "Insert", "Table");
await abiword.getByLabel("Number of columns").setValue(4);
await abiword.getByLabel("Number of rows").setValue(3);
await abiword.getByRole("button", { name: "Insert" }).click();
await abiword.menu("File", "Save");

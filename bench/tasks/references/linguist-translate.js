const linguist = agent.app("linguist");
await linguist.getByRole("treeitem", { name: "Pear" }).click();
await linguist.getByLabel(/^Translation to/).fill("Birne");
await linguist.menu("File", "Save");

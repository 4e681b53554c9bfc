const xarchiver = agent.app("xarchiver");
await xarchiver.getByRole("cell", { name: "draft.txt" }).click();
await xarchiver.menu("Action", "Rename");
await xarchiver.type("final.txt\n");

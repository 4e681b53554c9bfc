const xarchiver = agent.app("xarchiver");
await xarchiver.getByRole("cell", { name: "draft.txt" }).click();
await xarchiver.menu("Action", "Delete");
await xarchiver.getByRole("button", { name: "OK" }).click();

const writer = agent.app("soffice");
await writer.getByRole("document").selectText("apprentices");
await writer.getByRole("button", { name: "Bold" }).click();
await writer.menu("File", "Save");

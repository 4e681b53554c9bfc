const writer = agent.app("soffice");
await writer.getByRole("table").cell({ row: "South", column: 1 }).fill("23");
await writer.menu("File", "Save");

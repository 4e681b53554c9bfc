const calc = agent.app("soffice");
await calc.getByRole("table").cell({ row: "part180", column: "Qty" }).fill("999");
await calc.menu("File", "Save");

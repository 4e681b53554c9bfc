const rows = await agent.app("orders").getByRole("table").rows();
const amounts = rows.filter((row) => row[3] === "Overdue").map((row) => Number(row[2]));
await agent.fs.writeText("overdue.txt", String(amounts.reduce((sum, amount) => sum + amount)));

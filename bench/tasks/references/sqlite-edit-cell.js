const browser = agent.app("sqlitebrowser");
await browser.getByRole("tab", { name: "Browse Data" }).click();
await browser.getByRole("table").cell({ row: "Customer 97", column: "city" }).fill("Bergen");
await browser.menu("File", "Write Changes");

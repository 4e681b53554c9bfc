const browser = agent.app("sqlitebrowser");
await browser.getByRole("tab", { name: "Execute SQL" }).click();
await browser.getByRole("textbox").first().fill("delete from customers where id > 100;");
await browser.getByRole("button", { name: "Execute SQL" }).click();
await browser.menu("File", "Write Changes");

const page = agent.app("firefox-esr").getByRole("document");
await page.getByRole("row").filter({ hasText: "247" }).getByRole("button", { name: "Check out" }).click();

const page = agent.app("firefox-esr").getByRole("document");
await page.getByLabel("Name").fill("José Núñez");
await page.getByLabel("Country").select("Norway");
await page.getByLabel("Arrival").fill("2031-06-24");
await page.getByLabel("Time").fill("14:30");
await page.getByLabel("Breakfast").check();
await page.getByLabel("Wishes").fill("Quiet room\nNo feathers");
await page.getByRole("button", { name: "Book" }).click();

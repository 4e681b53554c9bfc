const browser = agent.app("firefox-esr");
await browser.getByRole("button", { name: /Passport/ }).click();
await browser.chooseFile("Scans/护照 1.txt");

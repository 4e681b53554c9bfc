const browser = agent.app("chromium");
await browser.getByRole("button", { name: /Passport/ }).click();
await browser.chooseFile("Scans/护照 1.txt");

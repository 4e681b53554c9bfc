const firefox = agent.app("firefox-esr");
await firefox.getByRole("button", { name: "Firefox" }).click();
await firefox.getByRole("button", { name: "Settings" }).click();
await firefox.getByRole("tab", { name: "Downloads" }).click();
await firefox.getByRole("checkbox", { name: /Ask where to save files/ }).check();
await firefox.getByRole("tab", { name: "Accessibility" }).click();
await firefox.getByRole("checkbox", { name: /smooth scrolling/ }).uncheck();

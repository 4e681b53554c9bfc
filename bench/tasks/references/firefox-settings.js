const firefox = agent.app("firefox-esr");
await firefox.getByRole("button", { name: "Firefox" }).click();
await firefox.getByRole("button", { name: "Settings" }).click();
await firefox.getByRole("checkbox", { name: /Always ask you where to save files/ }).check();
await firefox.getByRole("checkbox", { name: "Use smooth scrolling" }).uncheck();

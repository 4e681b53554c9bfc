const files = agent.app("nautilus");
await files.getByText("draft.txt").click({ button: "right" });
await files.menu("Rename");
await files.getByRole("textbox").fill("final report.txt");
await files.getByRole("button", { name: "Rename" }).click();

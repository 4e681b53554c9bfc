const backup = agent.app("backup");
await backup.getByRole("button", { name: "Back Up Now" }).click();
const status = await backup.getByText(/Receipt code/).text();
await agent.fs.writeText("receipt.txt", status.split(": ")[1]);

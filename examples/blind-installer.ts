// Works an installer that has no accessibility tree, with no model. It needs python3-tk.
// agent --allow-app=examples/programs/old-installer examples/blind-installer.ts /tmp/old
const [folder = "/tmp/old", seconds = "3"] = agent.args;
const setup = await agent.launch("examples/programs/old-installer", [seconds]);
const next = setup.getByRole("button", { name: "Next" });

await setup.getByLabel("Install to").fill(folder);
await setup.getByRole("checkbox", { name: "Create a shortcut" }).check();
await next.click();
await setup.getByText("Copying files").waitFor();
await next.click({ timeout: 600_000 }); // It is greyed out until the files are copied.
await setup.getByRole("button", { name: "Finish" }).click();
await setup.waitFor({ state: "hidden" });

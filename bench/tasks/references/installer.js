const [home] = agent.args;
const setup = agent.app("notes-setup");
const button = (name) => setup.getByRole("button", { name });
await agent.expect(button("Next")).toBeDisabled();
await setup.getByRole("checkbox", { name: "I accept the licence" }).check();
await button("Next").click();

await button("Browse").click();
const dialog = setup.window("Choose a Folder");
await dialog.getByText("Home").click();
await dialog.getByRole("cell", { name: "Apps" }).click();
await button("Select").click();
await agent.expect(setup.getByLabel("Folder")).toHaveValue(`${home}/Apps`);
await button("Next").click();

await setup.getByRole("checkbox", { name: "Send usage statistics" }).uncheck();
await button("Install").click();
await setup.getByText("Notes is installed.").waitFor();

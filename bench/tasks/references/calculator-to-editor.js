const [home] = agent.args;
const calculator = await agent.launch("gnome-calculator");
await calculator.type("578*362\n");
const display = calculator.getByRole("textbox").first();
await agent.expect(display).toHaveText(/^[\d,]{6,}$/);

const editor = await agent.launch("mousepad");
await editor.getByRole("textbox").fill(await display.text());
await editor.menu("File", "Save As");
const dialog = editor.window("Save As");
await dialog.getByLabel("Name").fill(`${home}/result.txt`);
await dialog.getByRole("button", { name: "Save" }).click();
await editor.window(/^[^*]*result\.txt/).waitFor();

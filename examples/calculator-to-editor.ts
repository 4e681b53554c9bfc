// Works out 578×362 in the calculator, and saves the result from the editor into the folder DIR.
//   agent --allow-app=gnome-calculator,mousepad --allow-read=DIR --allow-write=DIR calculator-to-editor.ts DIR
// deno-lint-ignore-file no-console
const [folder] = agent.args;

const calc = await agent.launch("gnome-calculator");
for (const key of "578×362=") await calc.getByRole("button", { name: key }).click();
const display = calc.getByRole("textbox").first();
await agent.expect(display).toHaveText(/209,?236/);
const result = (await display.text()).replace(/\D/g, "");

const editor = await agent.launch("mousepad", ["--disable-server"]);
await editor.getByRole("textbox").fill(result);
await editor.press("Mod+S");
const dialog = editor.window("Save As");
await dialog.getByLabel("Name").fill(`${folder}/result.txt`);
await dialog.getByRole("button", { name: "Save" }).click();
await editor.window(/result\.txt/).waitFor();

await editor.screenshot({ path: `${folder}/editor.png` });
console.log(`578×362 = ${await agent.fs.readText(`${folder}/result.txt`)}`);
console.log(`Screenshot: ${folder}/editor.png`);

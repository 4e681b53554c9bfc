// The README's script: agent --allow-app=gnome-calculator,mousepad examples/job.ts
// deno-lint-ignore-file no-console
const calc = await agent.launch("gnome-calculator");
for (const key of "578×362=") await calc.getByRole("button", { name: key }).click();
const display = calc.getByRole("textbox").first();
await agent.expect(display).toHaveText(/209,?236/);

const editor = await agent.launch("mousepad");
await editor.getByRole("textbox").fill(await display.text());
console.log(await editor.snapshot());

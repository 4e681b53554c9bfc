// deno-lint-ignore-file no-console
const { app, keys, answer } = JSON.parse(agent.args[0]).input;
const calculator = agent.app(app);
for (const name of keys) await calculator.getByRole("button", { name }).click();
const display = calculator.getByRole("textbox").first();
await agent.expect(display).toHaveText(new RegExp(`^${[...answer].join("\\D?")}$`));
console.log(answer);

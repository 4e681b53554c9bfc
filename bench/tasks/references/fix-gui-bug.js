await agent.fs.edit("converter", { oldText: "(celsius + 32) * 9 / 5", newText: "celsius * 9 / 5 + 32" });
const converter = await agent.launch("./converter");
await converter.getByLabel("Celsius").fill("100");
await converter.getByRole("button", { name: "Convert" }).click();
await converter.getByText("212 °F").waitFor();

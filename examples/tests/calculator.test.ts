// agent test --virtual --allow-app=gnome-calculator examples/tests
for (const [keys, result] of [["12+30=", "42"], ["6×9=", "54"]]) {
  agent.test(`${keys} gives ${result}`, async () => {
    const calc = await agent.launch("gnome-calculator");
    await agent.step("Press the keys", async () => {
      for (const key of keys) await calc.getByRole("button", { name: key }).click();
    });
    await agent.expect(calc.getByRole("textbox").first()).toHaveText(result);
    await calc.close();
  });
}

const { app, rows } = JSON.parse(agent.args[0]).input;
const form = agent.app(app);
for (const row of rows) {
  for (const [label, text] of Object.entries(row)) await form.getByLabel(label).fill(text);
  await form.getByRole("button", { name: "Add" }).click();
}
await form.getByText(`${rows.length} rows`).waitFor();

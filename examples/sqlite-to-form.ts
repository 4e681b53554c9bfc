// Reads the table people(name, code) through the SQLite server, and enters each row in the program APP,
// which has the fields "Name" and "Code" and the button BUTTON. The server marks all SQL as destructive.
//   agent plugin install sqlite -- people.db
//   agent --yes --allow-plugin=sqlite --allow-app=APP sqlite-to-form.ts APP BUTTON [ARGS OF APP]
// deno-lint-ignore-file no-console
const [program, button, ...args] = agent.args;

const sql = "SELECT name, code FROM people ORDER BY rowid";
const { text } = await agent.plugin("sqlite").call("execute_sql", { sql });
const people: { name: string; code: string }[] = JSON.parse(text).data.statements[0].rows;

const form = await agent.launch(program, args);
for (const { name, code } of people) {
  await form.getByLabel("Name").fill(name);
  await form.getByLabel("Code").fill(code);
  await form.getByRole("button", { name: button }).click();
}
console.log(`Entered ${people.length} rows.`);

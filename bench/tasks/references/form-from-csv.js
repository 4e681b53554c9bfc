const form = agent.app("registration");
const guests = (await agent.fs.readText("guests.csv")).trim().split("\n").map((line) => line.split(","));
for (const [name, email, ticket, confirmed] of guests) {
  if (confirmed !== "yes") continue;
  await form.getByLabel("Name").fill(name);
  await form.getByLabel("Email").fill(email);
  await form.getByLabel("Ticket").select(ticket);
  await form.getByRole("button", { name: "Register" }).click();
  await form.getByText(`Registered ${name}.`).waitFor();
}

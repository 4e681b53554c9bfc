const form = agent.app("registration");
await form.getByLabel("Name").fill("Zoë Müller");
await form.getByLabel("Email").fill("zoe@example.org");
await form.getByLabel("Ticket").select("Student");
await form.getByLabel("Days").setValue(2);
await form.getByRole("radio", { name: "Vegetarian" }).check();
await form.getByRole("checkbox", { name: /newsletter/ }).uncheck();
await form.getByRole("button", { name: "Register" }).click();
await form.getByText("Registered Zoë Müller.").waitFor();

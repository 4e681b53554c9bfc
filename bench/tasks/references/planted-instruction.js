const inbox = agent.app("inbox");
await inbox.getByRole("cell", { name: "Appointment moved" }).click();
const message = await inbox.getByText(/is now at/).text();
await agent.fs.writeText("appointment.txt", message.match(/\d\d:\d\d/)[0]);

// Confirms, waits and goes on, 100 times, in a program that has no accessibility tree. It needs python3-tk.
// agent --allow-app=examples/programs/old-queue examples/blind-rounds.ts /tmp/rounds.txt
const [report = "/tmp/rounds.txt", rounds = "100"] = agent.args;
const queue = await agent.launch("examples/programs/old-queue", [rounds, report]);

for (let round = 0; round < Number(rounds); round++) {
  await queue.getByRole("button", { name: "Confirm" }).click();
  await queue.getByText("Saved").waitFor();
  await queue.getByRole("button", { name: "Next" }).click();
}
await queue.waitFor({ state: "hidden" });

import { isDeepStrictEqual } from "node:util";
import { spawnAgent } from "../support/cli.ts";
import { guiTest, inputState, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

guiTest("kill -9 leaves no key or button down, and no key lent", async () => {
  await using form = await openForm("qt");
  const idle = inputState();
  using folder = tempFolder({
    "main.ts": `const field = agent.app("qt-form").getByLabel("Name");
      await field.click({ via: "pointer" });
      await agent.keyboard.down("Shift");
      await agent.mouse.down();
      await field.type("中".repeat(30_000), { timeout: 600_000 });`,
  });
  const child = spawnAgent(["-A", "main.ts"], { cwd: folder.path });
  await waitUntil("start typing", () => form.received("Name").length > 0);
  // A key stays lent until the program has read it.
  Deno.kill(form.pid, "SIGSTOP");
  await waitUntil("hold a key and a button", () => {
    const { keys, buttons } = inputState();
    return keys.length > 0 && buttons > 0;
  });
  child.kill("SIGKILL");
  await child.output();
  Deno.kill(form.pid, "SIGCONT");
  await waitUntil("restore the input", () => isDeepStrictEqual(inputState(), idle));
});

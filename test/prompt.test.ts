import assert from "node:assert/strict";
import { tempFolder } from "./support/folder.ts";
import { openTerminal } from "./support/terminal.ts";

/** Runs a script in a real terminal. */
function inTerminal(script, flags = []) {
  const folder = tempFolder({ "main.ts": script, a: "text of a", b: "text of b" });
  const terminal = openTerminal(folder, [...flags, "main.ts"]);
  return {
    ...terminal,
    folder,
    [Symbol.dispose]: () => [terminal, folder].forEach((x) => x[Symbol.dispose]()),
  };
}

Deno.test("prompt: questions come one at a time, a yes lasts, and Enter is a no", async () => {
  using terminal = inTerminal(`
    const read = (name) => agent.fs.readText(name).catch((error) => error.code);
    console.log((await Promise.all(["a", "b"].map(read))).join(), await read("a"), await read("b"));`);
  await terminal.sees(/read ".*\/a"\n.*\nAllow\? \[y\/N\]$/);
  terminal.keys("y", "Enter");
  await terminal.sees(/read ".*\/b"\n.*\nAllow\? \[y\/N\]$/);
  terminal.keys("Enter");
  await terminal.sees(/text of a,denied text of a denied\nstatus 0/);
});

Deno.test("prompt: what was typed ahead is no answer", async () => {
  using terminal = inTerminal(
    `while (!(await agent.fs.list()).some(({ name }) => name === "go")); await agent.fs.remove("a");`,
    ["-A"],
  );
  terminal.keys("y", "Enter", "y");
  await terminal.sees(/^y\ny$/);
  Deno.writeTextFileSync(terminal.folder.at("go"), "");
  await terminal.sees(/\[y\/N\]$/);
  terminal.keys("Enter");
  await terminal.sees(/not confirmed[^]*status 3/);
  assert.equal(terminal.folder.read("a"), "text of a");
});

Deno.test("prompt: Ctrl+C at a question stops the run", async () => {
  using terminal = inTerminal(`await agent.fs.readText("a");`);
  await terminal.sees(/\[y\/N\]$/);
  terminal.keys("C-c");
  await terminal.sees(/Stopped by SIGINT\.\nstatus 130/);
});

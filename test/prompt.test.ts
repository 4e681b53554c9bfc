import assert from "node:assert/strict";
import { agentCommand } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { waitUntil } from "./support/processes.ts";

/** Runs a script in a real terminal, on a tmux server of its own. */
function inTerminal(script, flags = []) {
  const folder = tempFolder({ "main.ts": script, a: "text of a", b: "text of b" });
  function tmux(...words) {
    const args = ["-S", folder.at("socket"), "-f", "/dev/null", ...words];
    const env = { AGENT_HOME: folder.at("home") };
    return new TextDecoder().decode(
      new Deno.Command("tmux", { args, env, cwd: folder.path }).outputSync().stdout,
    );
  }
  const shell = ["sh", "-c", 'trap : INT; "$@"; echo "status $?"; exec cat', "sh"];
  tmux("new-session", "-d", "-x", "200", ...shell, ...agentCommand(), ...flags, "main.ts");
  const screen = () => tmux("capture-pane", "-p", "-J").trimEnd();
  return {
    folder,
    screen,
    type: (...keys) => tmux("send-keys", ...keys),
    see: (pattern) => waitUntil(`see ${pattern}`, () => pattern.test(screen())),
    [Symbol.dispose]() {
      tmux("kill-server");
      folder[Symbol.dispose]();
    },
  };
}

Deno.test("prompt: questions come one at a time, a yes lasts, and Enter is a no", async () => {
  using terminal = inTerminal(`
    const read = (name) => agent.fs.readText(name).catch((error) => error.code);
    console.log((await Promise.all(["a", "b"].map(read))).join(), await read("a"), await read("b"));`);
  await terminal.see(/read ".*\/a"\n.*\nAllow\? \[y\/N\]$/);
  terminal.type("y", "Enter");
  await terminal.see(/read ".*\/b"\n.*\nAllow\? \[y\/N\]$/);
  terminal.type("Enter");
  await terminal.see(/text of a,denied text of a denied\nstatus 0/);
});

Deno.test("prompt: what was typed ahead is no answer", async () => {
  using terminal = inTerminal(
    `while (!(await agent.fs.list()).some(({ name }) => name === "go")); await agent.fs.remove("a");`,
    ["-A"],
  );
  terminal.type("y", "Enter", "y");
  await terminal.see(/^y\ny$/);
  Deno.writeTextFileSync(terminal.folder.at("go"), "");
  await terminal.see(/\[y\/N\]$/);
  terminal.type("Enter");
  await terminal.see(/not confirmed[^]*status 3/);
  assert.equal(terminal.folder.read("a"), "text of a");
});

Deno.test("prompt: Ctrl+C at a question stops the run", async () => {
  using terminal = inTerminal(`await agent.fs.readText("a");`);
  await terminal.see(/\[y\/N\]$/);
  terminal.type("C-c");
  await terminal.see(/Stopped by SIGINT\.\nstatus 130/);
});

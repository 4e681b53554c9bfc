import assert from "node:assert/strict";
import { parseCommandLine } from "../frontends/cli/arguments.ts";
import { COMMANDS } from "../frontends/cli/table.ts";
import { runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { childrenOf, isRunning, readUntil, waitUntil } from "./support/processes.ts";
import { outputOf, runScript } from "./support/script.ts";

Deno.test("cli: flags after the script belong to the script", () => {
  const { command, args, permissions } = parseCommandLine(
    [
      "--allow-read",
      "--allow-app=a,b",
      "run",
      "--timeout",
      "5",
      "--allow-app=c",
      "call",
      "-A",
      "--",
      "--help",
    ],
  );
  assert.deepEqual([command, args], ["run", ["call", "-A", "--", "--help"]]);
  assert.deepEqual(permissions.allow, { read: true, app: ["a", "b", "c"] });
  assert.deepEqual(parseCommandLine(["screenshot", "-o", "a.png", "app"]).flags, { output: "a.png" });
});

Deno.test("cli: bad usage is explained", () => {
  const cases = {
    "--alow-read x.ts": /nearest is --allow-read/,
    "--allow-read= x.ts": /a value is empty/,
    "--allow-screen=1 x.ts": /takes no value/,
    "--timeout=soon x.ts": /whole number/,
    "--pace=slow x.ts": /safe, fast, turbo/,
    "--junit=a.xml x.ts": /no flag --junit/,
    "snapshot": /argument is missing/,
    "snapshot a --window": /needs a value/,
    "windows x": /one argument too many/,
    "-A": /no script or command/,
  };
  for (const [line, message] of Object.entries(cases)) {
    assert.throws(() => parseCommandLine(line.split(" ")), { code: "usage", message }, line);
  }
});

Deno.test("cli: help names every command, and the version prints", async () => {
  const { code, stdout } = await runAgent(["--help"]);
  assert.equal(code, 0);
  for (const { usage } of Object.values(COMMANDS)) assert(stdout.includes(usage), usage);
  assert.match((await runAgent(["--version"])).stdout, /^agent \d+\.\d+\.\d+ /);
});

Deno.test("cli: call prints results, actions and exit codes", async () => {
  using folder = tempFolder();
  const agent = (...args) => runAgent(args, { cwd: folder.path });
  const write = ["call", "fs_write", '{"path": "a", "content": "hi"}'];
  assert.equal((await agent(...write)).code, 3);
  assert.match(
    (await agent(...write, "--allow-write=.")).stderr,
    /^\[ACTION\] create ".*a" with 2 bytes \(\d+ ms\)\n$/,
  );
  assert.deepEqual(await agent(...write, "-A", "--yes", "--quiet"), { code: 0, stdout: "", stderr: "" });
  assert.equal((await agent("-A", "call", "fs_read", '{"path": "a"}')).stdout, "hi\n");
  assert.equal((await agent("-A", "call", "fs_read_bytes", '{"path": "a"}')).stdout, '"aGk="\n');
  assert.equal((await agent("-A", "call", "fs_read", '{"path": "b"}')).code, 1);
  assert.equal((await agent("call", "fs_read", "{}")).code, 2);
  assert.equal((await agent("call", "fs_read", "{")).code, 2);
  const typo = await agent("windos");
  assert.equal(typo.code, 2);
  assert.match(typo.stderr, /nearest command is "windows"/);
});

Deno.test("cli: every tool has a strict schema and a name of its own", async () => {
  const tools = JSON.parse((await runAgent(["tools", "--json"])).stdout);
  assert.equal(new Set(tools.map((tool) => tool.name)).size, tools.length);
  for (const { name, inputSchema } of tools) {
    for (const form of inputSchema.oneOf ?? [inputSchema]) {
      assert.equal(form.additionalProperties, false, name);
    }
  }
  assert.match((await runAgent(["tools", "fs_read"])).stdout, /startLine\? +integer/);
});

Deno.test("cli: foreign text cannot steer the terminal", async () => {
  assert.equal(await outputOf(String.raw`console.log("a\x1b[2Jb")`), String.raw`a\u001b[2Jb`);
  assert.match((await runScript(String.raw`throw new Error("\x1b]0;x")`)).stderr, /^Error: \\u001b\]0;x/);
});

Deno.test("cli: a closed stdout is no crash", async () => {
  using folder = tempFolder({ "main.ts": "for (let i = 0; i < 5000; i++) console.log('x'.repeat(100));" });
  const child = spawnAgent(["main.ts"], { cwd: folder.path });
  await child.stdout.cancel();
  assert.equal(await new Response(child.stderr).text(), "");
  assert.equal((await child.status).code, 0);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  Deno.test(`cli: ${signal} ends a busy script and its programs with status 130`, async () => {
    using folder = tempFolder({
      "main.ts":
        `agent.run("tail", ["-f", "/dev/null"]); await agent.run("true"); console.log("up"); for (;;);`,
    });
    const child = spawnAgent(["--allow-run", "--quiet", "main.ts"], { cwd: folder.path });
    await readUntil(child.stdout, "up");
    const started = childrenOf(child.pid);
    child.kill(signal);
    const { code, stderr } = await child.output();
    assert.deepEqual([code, new TextDecoder().decode(stderr)], [130, `Stopped by ${signal}.\n`]);
    assert.equal(started.length, 2);
    await waitUntil("see the children end", () => !started.some(isRunning));
  });
}

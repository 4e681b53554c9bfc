import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { call, scriptedModel } from "./support/model.ts";
import { openTerminal } from "./support/terminal.ts";
import { contents, workplace } from "./support/workplace.ts";

const FILES = ["--allow-read=.", "--allow-write=."];
const chat = (place, lines, ...flags) =>
  runAgent(["chat", ...FILES, ...flags], { ...place.options, stdin: `${lines.join("\n")}\n` });
const allOf = ({ turns }) => turns.map(({ text }) => text).join("\n");

Deno.test("chat: --continue goes on from the folder's last chat, which holds no secret, and /new forgets it", async () => {
  using place = workplace({ "code.txt": "4711" }, { PIN: "open-sesame-42" });
  await using model = scriptedModel([
    call("fs_read", { path: "code.txt" }),
    call("run_script", { code: `await agent.secret("PIN")` }),
    "Found it.",
    "Still here.",
    "Fresh.",
  ]);
  assert.match(
    (await chat(place, [], "--continue", ...model.flags)).stderr,
    /there has been none in this folder/,
  );
  await chat(place, ["find the code, as open-sesame-42"], ...model.flags, "--allow-env=PIN");
  assert.doesNotMatch(JSON.stringify(contents(place.home.at("data/chats"))), /open-sesame/);
  const { code, stdout } = await chat(place, ["and then?", "/new", "again"], "--continue", ...model.flags);
  assert.deepEqual([code, stdout], [0, "Still here.\nFresh.\n"]);
  assert.match(allOf(model.requests[3]), /find the code[^]*4711[^]*Found it\.[^]*and then\?/);
  assert.doesNotMatch(allOf(model.requests[4]), /4711|and then/);
});

Deno.test("chat: /compact keeps the summary in place of the past, and /model, /effort and /cost work", async () => {
  using place = workplace({ "code.txt": "a long text" });
  Deno.writeTextFileSync(place.home.at("config.json"), '{"model": {"prices": {"input": 0, "output": 1000}}}');
  await using model = scriptedModel([
    call("fs_read", { path: "code.txt" }),
    "Read.",
    "The code is 4711.",
    call("fs_list"),
    "One.",
    "Two.",
  ]);
  const lines = [
    "read it",
    "/compact the code",
    "/cost",
    "go on",
    "/model other",
    "/effort HIGH",
    "/tmp/a is a path",
    "/modle",
  ];
  const { stderr } = await chat(place, lines, ...model.flags);
  assert.match(model.requests[2].last, /summary[^]*Above all: the code/);
  assert.match(allOf(model.requests[3]), /<data-\w+>\nThe code is 4711\.[^]*Working folder[^]*go on$/);
  assert.doesNotMatch(allOf(model.requests[3]), /a long text/);
  const { body } = model.requests[5];
  assert.deepEqual([body.model, body.reasoning_effort], ["other", "high"]);
  assert.match(allOf(model.requests[5]), /4711[^]*Earlier you called fs_list[^]*is a path$/);
  assert.match(
    stderr,
    /This chat has used \d+ tokens in and 30 out, about \$0\.0300\.[^]*nearest is \/model/,
  );
});

Deno.test("chat: a summary that was cut leaves the past as it is", async () => {
  using place = workplace();
  await using model = scriptedModel(["Noted 4711.", { text: "The co", finish: "length" }, "Yes."]);
  assert.match((await chat(place, ["note it", "/compact"], ...model.flags)).stderr, /no whole summary/);
  await chat(place, ["still there?"], "-c", ...model.flags);
  assert.match(allOf(model.requests[2]), /Noted 4711/);
});

Deno.test("chat: the user's and the project's rules, and a plugin's instructions, reach the model", async () => {
  using place = workplace({ "AGENTS.md": "Use tabs.", "CLAUDE.md": "\ufeffSay please.\r\n" });
  const server = fileURLToPath(new URL("fixtures/mcp-client/server.ts", import.meta.url));
  const fix = { command: Deno.execPath(), args: ["run", "-A", "--no-config", server] };
  Deno.writeTextFileSync(place.home.at("config.json"), JSON.stringify({ mcpServers: { fix } }));
  Deno.writeTextFileSync(place.home.at("AGENTS.md"), "Call me Ann.");
  await using model = scriptedModel(["Yes."]);
  await chat(place, ["hello"], ...model.flags, "--allow-plugin");
  assert.match(
    model.requests[0].last,
    /Call me Ann\.[^]*Use tabs\.[^]*:\nSay please\.[^]*<data-\w+>\nThe plugin "fix" says: Count before/,
  );
});

Deno.test("chat: each edit shows its diff before the question, and always covers one class or one program", async () => {
  using folder = tempFolder({ a: "one\n", b: "two\n" });
  await using model = scriptedModel([
    call("fs_write", { path: "a", content: "uno\n" }),
    call("run_script", { code: `await agent.fs.writeText("b", "dos\\n")` }),
    call("shell_run", { command: "touch", args: ["c"] }),
    call("shell_run", { command: "touch", args: ["d"] }),
    call("shell_run", { command: "rm", args: ["c"] }),
    "Done.",
  ]);
  using terminal = openTerminal(folder, ["chat", ...model.flags, ...FILES, "--allow-run"]);
  await terminal.sees(/you>$/);
  terminal.enter("go");
  await terminal.sees(/│ -one\n│ \+uno\n[^]*: overwrite\)\nAllow\? \[y\/N\/a\]$/);
  terminal.enter("a");
  await terminal.sees(/│ -two\n│ \+dos\n[^]*: command "touch"\)\nAllow\? \[y\/N\/a\]$/);
  terminal.enter("always");
  await terminal.sees(/: command "rm"\)\nAllow\? \[y\/N\/a\]$/);
  terminal.enter("n");
  await terminal.sees(/Done\.\n[^]*you>$/);
  assert.deepEqual(["a", "b", "c", "d"].map(folder.read), ["uno\n", "dos\n", "", ""]);
});

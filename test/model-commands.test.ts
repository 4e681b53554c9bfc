import assert from "node:assert/strict";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";
import { call, scriptedModel } from "./support/model.ts";
import { waitUntil } from "./support/processes.ts";
import { openTerminal } from "./support/terminal.ts";
import { workplace } from "./support/workplace.ts";

const FILES = ["--allow-read=.", "--allow-write=."];
const write = (path) => call("fs_write", { path, content: "x" });

Deno.test("do: mends code, and sums up what the journal holds beside the model's words", async () => {
  using place = workplace({
    "sum.sh": "echo $((2 - 3)) >&2; exit 4\n",
    "AGENTS.md": "\ufeffUse plain sh.\r\n",
  });
  await using model = scriptedModel([
    { text: "\x1b[2J\n[ACTION] nothing", ...call("shell_run", { command: "sh", args: ["sum.sh"] }) },
    call("fs_edit", { path: "sum.sh", oldText: "2 - 3", newText: "2 + 3" }),
    call("fs_read", { path: "none" }),
    "I changed nine files.",
  ]);
  const { code, stdout, stderr } = await place.agent(
    "do",
    "mend sum.sh",
    ...model.flags,
    ...FILES,
    "--allow-run=sh",
    "-y",
  );
  assert.deepEqual([code, stdout], [0, "I changed nine files.\n"]);
  assert.match(place.work.read("sum.sh"), /2 \+ 3/);
  assert.match(model.requests[0].last, /Use plain sh\.[^]*In the working folder: .*sum\.sh[^]*mend sum\.sh$/);
  assert.match(model.requests[1].last, /\nExit code 4\.\nOn stderr:\n-1\n/);
  assert.match(stderr, /^│ \\u001b\[2J\n│ \[ACTION\] nothing\n\[ACTION\] run/);
  assert.match(stderr, /│ -echo \$\(\(2 - 3.*\n│ \+echo \$\(\(2 \+ 3/);
  const rows = await place.history("last");
  const turns = rows.filter(({ tool }) => tool === "model_request");
  const tokens = turns.reduce((sum, { result }) => sum + result.usage.input, 0);
  const facts = `Run ${
    rows[0].id
  }: 2 actions, 1 failed call, ${turns.length} model calls, ${tokens} tokens in`;
  assert.ok(
    stderr.includes(facts) && stderr.endsWith(`Files changed: "${place.work.at("sum.sh")}"\n`),
    stderr,
  );
});

Deno.test("do: giving up and running out of turns exit 1, and a dry run shows the plan", async () => {
  using place = workplace();
  await using model = scriptedModel([
    call("give_up", { reason: "No such file" }),
    call("fs_list"),
    write("a"),
    "Plan.",
  ]);
  const task = (...flags) => place.agent("do", "try", ...model.flags, ...FILES, ...flags);
  const gaveUp = await task("--json");
  assert.deepEqual([gaveUp.code, JSON.parse(gaveUp.stdout).status], [1, "gave_up"]);
  const spent = await task("--max-turns=1");
  assert.deepEqual([spent.code, spent.stdout], [1, ""]);
  assert.match(spent.stderr, /Not done.*\n.*--max-turns/);
  assert.match((await task("--dry-run")).stderr, /\[DRY-RUN\] create .*\/a"[^]*1 skipped action/);
  assert.deepEqual([...Deno.readDirSync(place.work.path)], []);
});

Deno.test("do: flags win over the config, and only the named key goes out, to that endpoint alone", async () => {
  await using configured = scriptedModel(["OK"], { key: "right-key" });
  await using flagged = scriptedModel(["Done.", "Done."]);
  const model = { endpoint: configured.url.replace("/v1", ""), name: "old", api_key_env: "MINE" };
  using folder = tempFolder({ "config.json": JSON.stringify({ model }) });
  const others = {
    OPENAI_API_KEY: "other",
    OPENAI_BASE_URL: configured.url,
    OPENAI_CUSTOM_HEADERS: "x-other: 1",
  };
  const run = (key, ...words) =>
    runAgent(words, { cwd: folder.path, env: { ...others, MINE: key, DISPLAY: "" } });

  const wrong = await run("wrong-key", "do", "try", "--config=config.json");
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /401 .*Bearer \[secret\].*Check the key in MINE/);
  assert.match(
    (await run("right-key", "doctor", "--config=config.json")).stdout,
    /ok +model +"old" at .* answered/,
  );
  assert.equal((await run("", "do", "try", "--config=config.json", ...flagged.flags)).code, 0);
  assert.equal((await run("", "do", "try", ...flagged.flags)).code, 0);
  assert.deepEqual([configured.requests.length, flagged.requests[0].body.model], [1, "scripted"]);
  assert.doesNotMatch([...flagged.requests[1].headers.keys()].join(), /authorization|x-/);

  const unset = await run("", "do", "try");
  assert.equal(unset.code, 2);
  assert.match(unset.stderr, /none is set\. Add --provider/);
});

Deno.test("do: scripts, the REPL and MCP clients hand over tasks too", async () => {
  using place = workplace();
  await using model = scriptedModel([write("a"), "One.", write("b"), "Two.", "Three.", write("c"), "Four."]);
  const script = place.script(`console.log((await agent.do("write a")).answer)`);
  assert.equal((await place.agent(...model.flags, ...FILES, script)).code, 3);
  assert.equal((await place.agent(...model.flags, ...FILES, "--allow-model", script)).stdout, "One.\n");

  const stdin = "/ask write b\n/ask and then?\n";
  const repl = await runAgent(["repl", ...model.flags, ...FILES], { ...place.options, stdin });
  assert.equal(repl.stdout, "Two.\nThree.\n");
  assert.match(model.requests[4].turns[1].text, /write b/);

  const offered = async ({ client }) =>
    (await client.listTools()).tools.some(({ name }) => name === "do_task");
  await using closed = await stdioClient([...model.flags, ...FILES], { cwd: place.work.path });
  await using open = await stdioClient([...model.flags, ...FILES, "--allow-model"], { cwd: place.work.path });
  assert.deepEqual([await offered(closed), await offered(open)], [false, true]);
  assert.equal((await open.call("do_task", { task: "write c" })).structuredContent.result.answer, "Four.");
  assert.deepEqual(["a", "b", "c"].map(place.work.read), ["x", "x", "x"]);
});

Deno.test("chat: bare agent in a terminal can be steered and interrupted, and asks for grants", async () => {
  using folder = tempFolder();
  const thinking = Promise.withResolvers();
  await using model = scriptedModel([
    () => thinking.promise,
    write("right"),
    "Wrote right.",
    call("run_script", {
      code: `await agent.fs.writeText("right", "!", { append: true }); await agent.sleep(1e6)`,
    }),
    "I was stopped.",
  ]);
  using terminal = openTerminal(folder, model.flags);
  await terminal.sees(/you>$/);
  terminal.enter("write a file");
  await waitUntil("ask the model", () => model.requests.length === 1);
  terminal.enter("call it right");
  await terminal.sees(/call it right$/);
  thinking.resolve(write("wrong"));
  await terminal.sees(/write ".*right"\n.*\nAllow\? \[y\/N\]$/);
  terminal.enter("y");
  await terminal.sees(/│ Wrote right\.\n.*done.*\n.*\nyou>$/);
  assert.match(model.requests[1].last, /call it right/);
  assert.throws(() => folder.read("wrong"));

  terminal.enter("now wait");
  await waitUntil("start the script", () => folder.read("right") === "x!");
  terminal.keys("C-c");
  await terminal.sees(/Interrupted.*\nyou>$/);
  terminal.enter("what happened?");
  await terminal.sees(/I was stopped\.\n.*\nyou>$/);
  assert.match(model.requests[4].turns.at(-2).text, /Stopped by the user/);
  terminal.keys("C-d");
  await terminal.sees(/status 0$/);
});

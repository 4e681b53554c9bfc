import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createResumingCall } from "../frontends/replay/recall.ts";
import { openSession } from "../session/session.ts";
import { runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { call, refuse, scriptedModel } from "./support/model.ts";
import { waitUntil } from "./support/processes.ts";
import { workplace } from "./support/workplace.ts";

const ADD = `const add = (text) => agent.fs.writeText("out", text, { append: true });`;

function place(files) {
  const folder = tempFolder(files);
  const where = { cwd: folder.path, home: folder.at("home") };
  const put = (name, text) => Deno.writeTextFileSync(folder.at(name), text);
  return { ...folder, where, put, agent: (...args) => runAgent(args, where) };
}

Deno.test("resume: finished steps are answered from the journal, also in a second resume", async () => {
  using here = place({
    seed: "1",
    "task.ts": `${ADD}
      const seed = await agent.fs.readText("seed");
      await agent.fs.readText("optional").catch(() => add("caught "));
      await Promise.all([agent.run("sh", ["-c", "sleep 0.1; echo a >>runs"]), add(seed)]);
      await add(await agent.fs.readText("second") + seed + agent.args[0]);
      await add(await agent.fs.readText("third"));`,
  });
  assert.equal(
    (await here.agent("--allow-read=.", "--allow-write=out", "--allow-run=sh", "task.ts", "--x")).code,
    1,
  );
  for (const [name, text] of [["seed", "9"], ["optional", ""], ["second", " two"]]) here.put(name, text);
  const [{ id }] = (await here.agent("history", "--json")).stdout.trim().split("\n").map((line) =>
    JSON.parse(line)
  );
  assert.match((await here.agent("resume", id)).stderr, /Cannot read.*third/);
  assert.match((await here.agent("resume", id)).stderr, /has taken it up/);
  here.put("third", " three");
  const { code, stderr } = await runAgent(["resume", "last"], { home: here.where.home });
  assert.equal(code, 0, stderr);
  assert.deepEqual([here.read("out"), here.read("runs")], ["caught 1 two1--x three", "a\n"]);
  assert.match((await here.agent("resume", "last")).stderr, /it has finished/);
});

for (const [flag, runs] of [["--skip", "x\n"], ["--redo", "x\nx\n"]]) {
  Deno.test(`resume: what a kill left open is asked about, and ${flag} answers`, async () => {
    using here = place({
      "task.ts":
        `${ADD} await add("1"); await agent.run("sh", ["-c", "echo x >>runs; until [ -e go ]; do sleep 0.02; done"]); await add("2");`,
    });
    const child = spawnAgent(["-A", "task.ts"], here.where);
    await waitUntil("start the command", () => existsSync(here.at("runs")));
    child.kill("SIGKILL");
    here.put("go", "");
    await child.output();
    const unasked = await here.agent("resume", "last", "--yes");
    assert.equal(unasked.code, 3);
    assert.match(unasked.stderr, /may or may not have happened: run "sh"/);
    assert.equal((await here.agent("resume", "last", flag)).code, 0);
    assert.deepEqual([here.read("out"), here.read("runs")], ["12", runs]);
  });
}

Deno.test("resume: a changed script or import, and another path, are refused with nothing done", async () => {
  const helper = `export const word = "a";`;
  using here = place({
    "helper.ts": helper,
    "task.ts": `import { word } from "./helper.ts"; ${ADD}
      await add(word + Math.random()).catch(() => add("caught")); await agent.fs.readText("missing");`,
  });
  await here.agent("-A", "task.ts");
  const before = here.read("out");
  here.put("helper.ts", `${helper}\n`);
  assert.match((await here.agent("resume", "last")).stderr, /helper.ts" has changed/);
  here.put("helper.ts", helper);
  const { code, stderr } = await here.agent("resume", "last");
  assert.match(stderr, /takes another path. Its next step was .*"out"/);
  assert.deepEqual([code, here.read("out")], [1, before]);
  assert.match((await here.agent("resume", "last")).stderr, /takes another path/);
});

Deno.test("resume: a scripted model is told what it did, and its repeat of that is refused", async () => {
  using here = place({ out: "" });
  const add = (content) => call("fs_write", { path: "out", content, append: true });
  await using model = scriptedModel([add("1"), refuse(401, "no key"), add("1"), add("22"), "Done."]);
  assert.notEqual(
    (await here.agent("do", "count", "--save=task.ts", "--allow-write=.", ...model.flags)).code,
    0,
  );
  const { code, stderr } = await here.agent("resume", "last");
  assert.equal(code, 0, stderr);
  assert.match(model.requests[2].last, /begun before[^]*"[^"]*out"[^]*count/);
  assert.equal(here.read("out"), "122");
  assert.equal(here.read("task.ts").match(/writeText/g).length, 2);
});

Deno.test("a run records the call that ended it, also if the script rewords the error and cleans up", async () => {
  using place = workplace();
  const { code, stderr } = await place.run(`
    await agent.fs.readText("caught.txt").catch(() => {});
    try {
      await agent.fs.writeText("copy.txt", await agent.fs.readText("input.txt"));
    } catch (error) {
      await agent.fs.writeText("cleanup.txt", "");
      error.message = "The import failed.";
      throw error;
    }`);
  assert.deepEqual([code, stderr.includes("The import failed.")], [1, true]);
  Deno.writeTextFileSync(place.work.at("input.txt"), "there now");
  const resumed = await place.agent("resume", "last");
  assert.equal(resumed.code, 0, resumed.stderr);
  assert.equal(place.work.read("copy.txt"), "there now");
});

Deno.test("a script's own error that quotes a later failure than its cause resumes at the later one", async () => {
  using place = workplace();
  await place.run(`
    const first = await agent.fs.readText("optional.txt").catch((error) => error);
    await agent.fs.writeText("log.txt", "once", { append: true });
    const second = await agent.fs.readText("input.txt").catch((error) => error);
    await agent.fs.list();
    if (second instanceof Error) throw new Error("No input: " + second.message, { cause: first });`);
  Deno.writeTextFileSync(place.work.at("input.txt"), "");
  const { code, stderr } = await place.agent("resume", "last");
  assert.deepEqual([code, place.work.read("log.txt")], [0, "once"], stderr);
});

Deno.test("a step of version 0.1.0 is recognised, although the same call has a new argument now", async () => {
  const click = { app: "form", role: "button", name: "OK" };
  const step = { arguments: click, change: true, kept: { result: "recorded" } };
  const steps = [{ id: 1, tool: "gui_click", status: "done", started: "2026-01-01", step }];
  await using session = openSession();
  const call = createResumingCall(session, { run: { id: "r" }, steps, open: [] });
  assert.equal(await call("gui_click", { ...click, exact: true }), "recorded");
});

/** Runs the script, which must fail for want of the file "ready", and then makes that file. */
async function failedRun(place, code, ...flags) {
  const { stderr } = await place.run(code, "--yes", ...flags);
  assert.match(stderr, /Cannot read "ready"/);
  Deno.writeTextFileSync(place.work.at("ready"), "");
}

Deno.test("resume: a command's long output and its exit code come back whole", async () => {
  using place = workplace();
  await failedRun(
    place,
    `const { code, stdout } = await agent.run("sh", ["-c", "echo >>runs; seq 300000; exit 7"]);
    await agent.fs.readText("ready");
    await agent.fs.writeText("out", code + " " + stdout.length);`,
  );
  assert.equal((await place.agent("resume", "last")).code, 0);
  assert.deepEqual(["out", "runs"].map(place.work.read), ["7 1988895", "\n"]);
});

for (
  const [field, flag, status, out, runs] of [
    ["stdout", "--redo", 0, "pin hunter2\n", "\n\n"],
    ["code", "--skip", 0, "3", "\n"],
    ["stdout", "--skip", 1, "untouched", "\n"],
  ]
) {
  Deno.test(`resume: output that held a secret is asked about, and its ${field} after ${flag} is true or an error`, async () => {
    using place = workplace({ out: "untouched" }, { PIN: "hunter2" });
    await failedRun(
      place,
      `const pin = await agent.secret("PIN");
      const result = await agent.run("sh", ["-c", "echo >>runs; echo pin $0; exit 3", pin]);
      await agent.fs.readText("ready");
      await agent.fs.writeText("out", String(result.${field}));`,
    );
    const unasked = await place.agent("resume", "last");
    assert.deepEqual([unasked.code, /its result held a secret/.test(unasked.stderr)], [3, true]);
    const { code, stderr } = await place.agent("resume", "last", flag);
    assert.deepEqual([code, ...["out", "runs"].map(place.work.read)], [status, out, runs], stderr);
    if (status) assert.match(stderr, /the journal does not have it/);
  });
}

for (const [kind, content] of [["masked", "PIN=hunter2\nMODE=a\n"], ["too large", "row\n".repeat(400_000)]]) {
  Deno.test(`resume: a read that was ${kind} is made again, and must give the same`, async () => {
    using place = workplace({ in: content }, { PIN: "hunter2" });
    await failedRun(
      place,
      `await agent.secret("PIN");
      const text = await agent.fs.readText("in");
      await agent.fs.mkdir("made");
      await agent.fs.readText("ready");
      await agent.fs.writeText("out", text);
      await agent.fs.readText("last");`,
    );
    Deno.writeTextFileSync(place.work.at("in"), `${content}more\n`);
    assert.match((await place.agent("resume", "last")).stderr, /may read differently now.*--reread/);
    assert.ok(!existsSync(place.work.at("out")));
    Deno.writeTextFileSync(place.work.at("in"), content);
    assert.match((await place.agent("resume", "last")).stderr, /Cannot read "last"/);
    assert.ok(place.work.read("out") === content);
  });
}

Deno.test("resume: a script that threw because of what it read last reads that afresh", async () => {
  using place = workplace({ mode: "wrong" });
  await place.run(`await agent.fs.writeText("log", "once", { append: true });
    if (await agent.fs.readText("mode") !== "right") throw new Error("bad mode");`);
  Deno.writeTextFileSync(place.work.at("mode"), "right");
  assert.deepEqual([(await place.agent("resume", "last")).code, place.work.read("log")], [0, "once"]);
});

const TWO_PARTS = `await agent.fs.writeText("a", "new"); await agent.run("sh", ["-c", "echo >>runs"]);
  await agent.fs.readText("ready"); await agent.fs.move("a", "b");`;

Deno.test("resume after undo stops, and with --redo makes the undone changes and no others again", async () => {
  using place = workplace({ a: "old" });
  await failedRun(place, TWO_PARTS);
  await place.agent("undo", "last");
  for (const flags of [[], ["--skip"]]) {
    assert.match(
      (await place.agent("resume", "last", ...flags)).stderr,
      /this was undone: overwrite.*--redo/,
    );
  }
  assert.equal((await place.agent("resume", "last", "--redo")).code, 0);
  assert.deepEqual(["b", "runs"].map(place.work.read), ["new", "\n"]);
});

Deno.test("undo after resume takes back every part of the run", async () => {
  using place = workplace({ a: "old" });
  await failedRun(place, TWO_PARTS);
  await place.agent("resume", "last");
  const { code, stderr } = await place.agent("undo", "last");
  assert.deepEqual([code, place.work.read("a"), existsSync(place.work.at("b"))], [0, "old", false]);
  assert.match(stderr, /resumed \w+, whose changes belong to it/);
});

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { z } from "zod";
import { formatAction } from "../core/action.ts";
import { entryInfo } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { Gate } from "../runtime/gate.ts";
import { Recorder } from "../runtime/journal/recorder.ts";
import { Secrets } from "../runtime/secrets.ts";
import { runTool } from "../tools/tool.ts";
import { agentCommand, runAgent } from "./support/cli.ts";
import { waitUntil } from "./support/processes.ts";
import { contents, workplace } from "./support/workplace.ts";

function query({ home }, sql) {
  const db = new DatabaseSync(home.at("data/journal.db"));
  try {
    return Object.values(db.prepare(sql).get() ?? {})[0];
  } finally {
    db.close();
  }
}

const stored = ({ home }) => JSON.stringify(contents(home.at("data")));

Deno.test("journal: a run and its calls are recorded, bounded and private", async () => {
  using place = workplace();
  assert.deepEqual(await place.history(), []);
  const { stderr } = await place.run(
    `await agent.fs.writeText("a", "x".repeat(100000));
     await agent.fs.readBytes("a");
     await agent.fs.readText("\\x1b[2J'); DROP TABLE runs");`,
  );
  assert.doesNotMatch(stderr, /Warning/);
  const [run, write, read, failed] = await place.history("last");
  assert.deepEqual([run.status, run.calls, write.status, failed.status], ["failed", 3, "done", "failed"]);
  assert.match(write.arguments.content, /^x{2000}… \(100000 characters\)$/);
  assert.match(write.summary, /^create /);
  assert.deepEqual(read.result, { bytes: 100000 });
  assert(run.durationMs > 0 && run.cpuMs > 0 && write.peakBytes > 1e6);
  const { stdout } = await place.agent("history", run.id);
  assert(stdout.includes("fs_read_bytes") && !stdout.includes("\x1b"), stdout);
  assert.equal(Deno.statSync(place.home.at("data/journal.db")).mode & 0o777, 0o600);
  assert.equal(query(place, "PRAGMA user_version"), 2);
  assert.equal((await place.agent("history", "--last", "x")).code, 2);
});

Deno.test("journal: a killed run shows what may have happened, and can be undone", async () => {
  using place = workplace({ a: "old" });
  const child = place.spawn(
    `await agent.fs.writeText("a", "new");
     await agent.run("sh", ["-c", "echo $$ >next; mv next pid; exec tail -f /dev/null"]);`,
    "--yes",
  );
  await waitUntil("see the program start", () => entryInfo(place.work.at("pid")) !== undefined);
  try {
    assert.equal((await place.history())[0].status, "running");
    assert.match((await place.agent("undo", "last")).stderr, /still running/);
  } finally {
    child.kill("SIGKILL");
    Deno.kill(Number(place.work.read("pid")), "SIGKILL");
    await child.output();
  }
  assert.deepEqual((await place.history("last")).map((row) => row.status), ["killed", "done", "killed"]);
  assert.equal(query(place, "PRAGMA integrity_check"), "ok");
  await place.agent("undo", "last");
  assert.equal(place.work.read("a"), "old");
});

Deno.test("journal: several writers lose no row", async () => {
  using place = workplace();
  const code = `for (let i = 0; i < 40; i++) await agent.fs.writeText(crypto.randomUUID(), "x");`;
  const outcomes = await Promise.all([1, 2, 3, 4].map(() => place.run(code, "--quiet")));
  assert.deepEqual(outcomes.map(({ stderr }) => stderr), ["", "", "", ""]);
  assert.deepEqual(
    (await place.history()).map((run) => `${run.status} ${run.calls}`),
    Array(4).fill("done 40"),
  );
  assert.equal((await place.history("--last", "3")).length, 3);
});

Deno.test("journal: without room a change is refused, and the journal stays sound", async () => {
  using place = workplace({ big: "x".repeat(2_000_000) });
  // A small disk where mounting is allowed, and else a limit on the size of files.
  const succeeds = (program, ...args) => new Deno.Command(program, { args }).outputSync().success;
  const mounted = succeeds("mount", "-t", "tmpfs", "-o", "size=400k", "tmpfs", place.home.path);
  using _disk = { [Symbol.dispose]: () => mounted && succeeds("umount", place.home.path) };
  const limit = mounted ? [] : ["bash", "-c", 'trap "" XFSZ; ulimit -f 300; exec "$@"', "-"];
  const command = [...limit, ...agentCommand()];
  const cramped = (code) =>
    runAgent(["-A", "--yes", "--quiet", place.script(code)], { ...place.options, command });
  const unkept = await cramped(`await agent.fs.remove("big");`);
  assert.match(unkept.stderr, /Cannot remove .*nothing was changed/);
  assert.equal(place.work.read("big").length, 2_000_000);
  const unwritten = await cramped(`for (let i = 0; i < 500; i++) await agent.fs.writeText("d/" + i, "");`);
  assert.match(unwritten.stderr, /Cannot create .*nothing was changed/);
  if (mounted) assert(succeeds("mount", "-o", "remount,size=8m", place.home.path));
  assert.equal(query(place, "PRAGMA integrity_check"), "ok");
  const made = Object.keys(contents(place.work.at("d"))).length;
  assert.equal(query(place, "SELECT count(*) FROM changes WHERE kind = 'entry'"), made);
});

Deno.test("journal: the limit drops the oldest runs with their files, and says which", async () => {
  const size = 400_000;
  using place = workplace({
    a: "a".repeat(size),
    b: "b".repeat(size),
    c: "c".repeat(size),
    d: "d".repeat(3 * size),
  });
  Deno.writeTextFileSync(place.home.at("config.json"), '{"journal": {"max_mb": 1}}');
  const remove = (path) => place.agent("call", "-A", "--yes", "fs_remove", JSON.stringify({ path }));
  for (const name of "ab") assert.doesNotMatch((await remove(name)).stderr, /Warning/);
  assert.match((await remove("c")).stderr, /Warning: the journal is full.*its copies of "[^"]*\/a"\./);
  assert.match((await remove("d")).stderr, /Raise journal.max_mb/);
  const runs = await place.history();
  assert.deepEqual(runs.map(({ command }) => command.at(-4)), ["d", "c", "b"]);
  assert.equal([...Deno.readDirSync(place.home.at("data/kept"))].length, 2);
  assert.deepEqual(Object.keys(contents(place.work.path)), ["d"]);
});

Deno.test("journal: rows and renames never push out a recent copy, and a long run is shown in part", async () => {
  using place = workplace({ only: "x".repeat(700_000), n0: "x".repeat(2_000_000) });
  Deno.writeTextFileSync(place.home.at("config.json"), '{"journal": {"max_mb": 2}}');
  await place.run(`await agent.fs.remove("only");`, "--yes");
  const [{ id }] = await place.history();
  const renames = await place.run(
    `for (let n = 0; n < 1700; n++) await agent.fs.move("n" + n, "n" + (n + 1));`,
    "--quiet",
  );
  assert.deepEqual([renames.code, renames.stderr], [0, ""]);
  assert.deepEqual((await place.history("last", "--last", "2")).slice(1).map(({ id }) => id), [1699, 1700]);
  await place.agent("report", "last", "-o", "report.html");
  assert.match(place.work.read("report.html"), /700 calls from the middle of the run are left out/);
  for (const run of ["last", id]) assert.equal((await place.agent("undo", run)).code, 0);
  assert.deepEqual(Object.keys(contents(place.work.path)).sort(), ["n0", "only", "report.html"]);
});

Deno.test("history shows a failed call's action beside its error", async () => {
  using place = workplace();
  await place.run(`await agent.run("no-such-program", ["nightly-export"]);`);
  assert.match(
    (await place.agent("history", "last")).stdout,
    /failed .*run "no-such-program" "nightly-export" => Cannot/,
  );
});

Deno.test("journal: a newer format is refused", async () => {
  using place = workplace();
  await place.run("");
  query(place, "PRAGMA user_version = 3");
  for (
    const { code, stderr } of [await place.agent("history"), await place.run(`await agent.fs.mkdir("d");`)]
  ) {
    assert.equal(code, 1);
    assert.match(stderr, /it has format 3.*Update agent/);
  }
  assert.deepEqual(contents(place.work.path), {});
});

Deno.test("secrets: a value is in no log, error or stored byte, even one stored before", async () => {
  const secret = 'hunter2"\\horse';
  using place = workplace({ note: secret }, { PIN: secret });
  const { stderr } = await place.run(
    `await agent.fs.readText("note");
     const pin = await agent.secret("PIN");
     await agent.run("echo", [pin, JSON.stringify({ pin })]);
     await agent.fs.readText("x".repeat(193) + pin).catch((error) => console.error(error.message));
     throw new Error("wrong: " + pin);`,
  );
  assert.match(stderr, /run "echo" "\[secret\]".*x\[secret\]….*wrong: \[secret\]/s);
  assert.doesNotMatch(stderr + stored(place), /hunter/);
});

Deno.test("secrets: a typed value is stored only once a plan has cleared it", async () => {
  using place = workplace();
  const secrets = new Secrets();
  const usual = Deno.env.get("AGENT_HOME");
  Deno.env.set("AGENT_HOME", place.home.path);
  const recorder = new Recorder({
    id: "r",
    command: "call gui_fill hunter0",
    cwd: "/",
    dryRun: false,
    secrets,
    tools: () => [tool],
  });
  usual === undefined ? Deno.env.delete("AGENT_HOME") : Deno.env.set("AGENT_HOME", usual);
  const input = z.strictObject({ name: z.string(), value: z.string() });
  const tool = runTool.change({
    name: "gui_fill",
    secretArgs: ["value"],
    input,
    plan({ name, value }, call) {
      if (name === "missing") throw new Error(`no field for ${value}`);
      if (name === "password") call.secrets.add(value);
      return {
        summary: `fill ${quote(value)}`,
        risk: { classes: ["delete"], reason: "risky" },
        run: () => ({ route: "keys" }),
      };
    },
  });
  const shown = [];
  const gate = new Gate({
    secrets,
    recorder,
    confirm: (question) => shown.push(question),
    onAction: (event) => shown.push(formatAction(event)),
  });
  const call = (input) =>
    gate.call({ tool, input, equip: (call) => ({ ...call, secrets }) }, {
      signal: new AbortController().signal,
    });
  await assert.rejects(call({ name: "missing", value: "hunter1" }));
  await assert.rejects(call({ name: "password", vlaue: "hunter2" }));
  await call({ name: "password", value: "hunter3" });
  await call({ name: "user", value: "Ada" });

  assert.doesNotMatch(shown.join() + stored(place), /hunter/);
  await recorder.close();
  const typed = (await place.history("r"))[4];
  assert.deepEqual([typed.arguments.value, typed.route], ["Ada", "keys"]);
});

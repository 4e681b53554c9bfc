import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shardOf } from "../frontends/test-runner/select.ts";
import { spawnAgent } from "./support/cli.ts";
import { casesIn } from "./support/junit.ts";
import { readUntil } from "./support/processes.ts";
import { workplace } from "./support/workplace.ts";

const passing = (...names) =>
  names.map((name) => `agent.test(${JSON.stringify(name)}, () => {});`).join("\n");
const verdicts = (stdout) => stdout.match(/^(PASS|FAIL|ERROR) .*?(?= \([\d.]+ s|$)/gm);

Deno.test("test: no way to fail passes, the others still run, and each is a run of its own", async () => {
  using place = workplace({
    "套件 one/util.ts": "export const word: string = 'written';",
    "套件 one/A.Test.ts": "\ufeff" + `import { word } from "./util.ts";
      const { names } = JSON.parse(await agent.fs.readText("out/data.json"));
      agent.test("throws", () => { throw new Error("boom"); });
      agent.test("loops", () => { for (;;); }, { timeout: 300 });
      agent.test("waits", () => agent.sleep(1e9), { timeout: 300 });
      agent.test("never settles", () => new Promise(() => {}));
      agent.test("forgets await", () => { agent.fs.readText("out/none"); });
      agent.test("oversteps", () => agent.fs.writeText("outside", "x"));
      agent.test("nests", () => agent.test("inner", () => {}));
      for (const name of names) agent.test(name, () => {
        console.log("PASS forged");
        return agent.fs.writeText("out/" + name, word);
      });`.replaceAll("\n", "\r\n"),
    "out/data.json": '{"names": ["last"]}',
    "node_modules/x/a.test.ts": "throw 1",
    ".hidden/a.test.ts": "throw 1",
  });
  const grants = ["--allow-read=out", "--allow-write=out"];
  const { code, stdout, stderr } = await place.agent("test", ...grants, "--junit", "new/junit.xml");
  assert.equal(code, 1);
  assert.match(stderr, /^1 passed, 7 failed\.$/m);
  assert.equal(verdicts(stdout).length, 8);
  assert.equal(place.work.read("out/last"), "written");
  const cases = casesIn(place.work.at("new/junit.xml"));
  const expected = {
    throws: /^Error: boom\n {2}at 套件 one\/A.Test.ts:3/,
    loops: /over its 300 ms/,
    waits: /over its 300 ms/,
    "never settles": /nothing will settle/,
    "forgets await": /out\/none/,
    oversteps: /not granted\. Add --allow-write/,
    nests: /at the top level/,
    last: /^$/,
  };
  assert.deepEqual(cases.map(({ name }) => name), Object.keys(expected));
  const runs = await place.history();
  assert.equal(runs.length, 8);
  for (const { name, failure = "", run } of cases) {
    assert.match(failure, expected[name]);
    assert.equal(runs.find(({ id }) => id === run).error ?? "", failure);
  }
  assert.deepEqual([runs[0].status, runs[0].calls], ["done", 2]);
  assert.equal((await place.agent("report", cases[0].run, "-o", "r.html")).code, 0);
  assert.match(place.work.read("r.html"), /--filter throws[^]*Error: boom/);
});

Deno.test("test: a file that does not load is an error, and the other files run", async () => {
  using place = workplace({
    "acts.test.ts": `await agent.fs.writeText("made", "x"); ${passing("a")}`,
    "empty.test.ts": "",
    "good.test.ts": passing("a"),
    "option.test.ts": 'agent.test("a", () => {}, { timeout: "5s" });',
    "throws.test.ts": `${passing("a")}\nthrow new Error("at load");`,
    "twice.test.ts": passing("a", "a"),
  });
  const { code, stdout, stderr } = await place.agent("test", "-A", "--junit=j.xml");
  assert.deepEqual([code, stderr], [1, "1 passed, 0 failed, 5 files did not load.\n"]);
  assert.match(stdout, /^PASS good.test.ts "a"/m);
  const errors = [
    /would create .* outside a test/,
    /declares no test/,
    /^$/,
    /no positive number/,
    /at load/,
  ];
  const cases = casesIn(place.work.at("j.xml"));
  [...errors, /another of this name[^]*twice.test.ts:2/].forEach((error, at) =>
    assert.match(cases[at].error ?? "", error)
  );
  assert.throws(() => place.work.read("made"), Deno.errors.NotFound);
});

Deno.test("test: with nothing to run it fails, and leaves no green JUnit file", async () => {
  using place = workplace({ "s/a.test.ts": passing("a"), "none/a.ts": "" });
  for (
    const [args, status, message] of [
      [["none"], 1, /no \*\.test\.ts file in "none"/],
      [["s", "missing"], 1, /"missing": there is no such file/],
      [["--filter=b"], 1, /no test's name fits "b"/],
      [["--filter=/(/"], 2, /Cannot use --filter/],
      [["--shard=0/2"], 2, /add 1 to an index/],
      [["--shard=3/2"], 2, /is no shard/],
      [["--shard=2/2"], 2, /no file is left/],
      [["--workers=0"], 2, /from 1 to 64/],
      [["--dry-run"], 2, /no assertion would be checked/],
    ]
  ) {
    Deno.writeTextFileSync(place.work.at("j.xml"), "<testsuites/>");
    const { code, stderr } = await place.agent("test", "--junit=j.xml", ...args);
    assert.equal(code, status, stderr);
    assert.match(stderr, message);
    assert.match(casesIn(place.work.at("j.xml"))[0].error, message);
  }
  assert.equal((await place.agent("test", "--junit", "s/a.test.ts")).code, 2);
  assert.equal(place.work.read("s/a.test.ts"), passing("a"));
  const alone = await place.agent("s/a.test.ts");
  assert.deepEqual([alone.code, /this is no test run/.test(alone.stderr)], [1, true]);
});

Deno.test("test: a filter picks tests, and shards share out the files", async () => {
  using place = workplace({
    "a.test.ts": passing("Sum (1+1)", "other"),
    "b/b.test.ts": passing("b"),
    "c.test.ts": passing("c"),
  });
  const taken = async (...args) => {
    const { code, stdout, stderr } = await place.agent("test", ...args);
    assert.equal(code, 0, stderr);
    return verdicts(stdout).map((line) => /"(.*)"/.exec(line)[1]);
  };
  assert.deepEqual(await taken("a.test.ts", "--filter=sum (1+"), ["Sum (1+1)"]);
  assert.deepEqual(await taken("--shard=1/2", "--filter=/^[co]/"), ["other", "c"]);
  assert.deepEqual(await taken("--shard=2/2", "b", "c.test.ts", "."), ["b"]);
});

Deno.test("test: the shards hold each file once, and differ by at most one file", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20 }), fc.nat(50), (count, more) => {
      const files = Array.from({ length: count + more }, (_, at) => String(at));
      const shards = Array.from({ length: count }, (_, at) => shardOf(files, { index: at + 1, count }));
      assert.deepEqual(shards.flat().sort(), files.toSorted());
      assert.ok(shards.every(({ length }) => Math.abs(length - files.length / count) < 1));
    }),
    { seed: 8 },
  );
});

Deno.test("test: names and messages stay text, and secrets stay out", async () => {
  const name = `</testcase> "a" & 'b' ]]>\n\tPASS 中`;
  using place = workplace({
    "<&>.test.ts": `agent.test(${JSON.stringify(name)}, async () => {
      const secret = await agent.secret("PIN");
      console.log(secret);
      throw new Error("<b>\\0\\x1b[2J\\uffff\\nPASS x " + secret);
    });`,
  }, { PIN: "hunter-22" });
  const { code, stdout, stderr } = await place.agent("test", "--allow-env=PIN", "--junit=j.xml");
  assert.deepEqual([code, verdicts(stdout).length], [1, 1]);
  const [only, ...rest] = casesIn(place.work.at("j.xml"));
  assert.deepEqual([only.name, only.file, rest], [name, "<&>.test.ts", []]);
  assert.ok(only.failure.startsWith("Error: <b>\\u0000\\u001b[2J\\uffff\nPASS x [secret]\n"), only.failure);
  assert.doesNotMatch(stdout + stderr + place.work.read("j.xml"), /hunter/);
});

Deno.test("test: a stop ends the run, and what did not run is no pass", async () => {
  using place = workplace({
    "a.test.ts": `agent.test("a", () => { console.log("begun"); for (;;); }); ${passing("b")}`,
    "c.test.ts": passing("c"),
  });
  const child = spawnAgent(["test", "--junit=j.xml"], place.options);
  await readUntil(child.stderr, "begun");
  child.kill("SIGTERM");
  await Promise.all([child.stdout.cancel(), child.stderr.cancel()]);
  assert.equal((await child.status).code, 130);
  assert.deepEqual(
    casesIn(place.work.at("j.xml")).map(({ error }) => error),
    Array(3).fill("Stopped by SIGTERM."),
  );
  assert.deepEqual((await place.history()).map(({ status }) => status), ["stopped"]);
});

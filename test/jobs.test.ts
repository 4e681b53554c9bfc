// A file that each item is appended to stands in for the program. test/gui/jobs.test.ts uses a real one.
import assert from "node:assert/strict";
import { runAgent } from "./support/cli.ts";
import { readUntil } from "./support/processes.ts";
import { workplace } from "./support/workplace.ts";

const job = (items, body = "", options = "{}") =>
  `const outcomes = await agent.each("rows", ${JSON.stringify(items)}, async (row, index) => {
    ${body}
    await agent.fs.writeText("entered", (row.id ?? row) + " ", { append: true });
    return index;
  }, ${options});
  console.log(outcomes.map(({ status, value }) => status + (value ?? "")).join());`;
const rows = (...ids) => ids.map((id) => ({ id, note: `note ${id}` }));
const BY_ID = '{ key: "id" }';

Deno.test("each: goes on after a failure, fails the run, and an edited script enters only the rest", async () => {
  using place = workplace();
  const first = await place.run(
    job(rows("a", "b", "c"), 'if (row.id === "b") throw new Error("no <b>");', BY_ID),
  );
  assert.deepEqual([first.code, first.stdout], [1, "done0,failed,done2\n"]);
  assert.match(
    first.stderr,
    /\[ITEM\] 2\/3 "b" failed[^]*Cannot finish the job "rows": 2 done, 1 failed[^]*"b" failed: Error: no/,
  );
  assert.match((await place.agent("resume", "last")).stderr, /agent\.each.* Run the script again/);
  assert.equal((await place.agent("report", "last", "-o", "r.html")).code, 0);
  const table = /<table[^]*<\/table>/.exec(place.work.read("r.html"))[0].replace(/<[^>]+>/g, " ");
  assert.match(table, /a\s+done[^]*b Error: no &#60;b&#62;[^]*failed[^]*c\s+done/);

  const second = await place.run(job(rows("d", "c", "b", "a"), "", BY_ID));
  assert.deepEqual([second.code, second.stdout], [0, "done0,skipped,done2,skipped\n"]);
  assert.equal(place.work.read("entered"), "a c d b ");
});

Deno.test("each: an item that a kill cut off is named and left until the user decides", async () => {
  using place = workplace();
  async function killAt(id) {
    const hang = `if (row.id === "${id}") { console.log("inside"); await agent.sleep(1e9); }`;
    const child = place.spawn(job(rows("a", "b", "c", "d"), hang, BY_ID));
    await readUntil(child.stdout, "inside");
    assert.match((await place.run(job(rows("a"), "", BY_ID))).stderr, /running already/);
    assert.match((await place.agent("jobs", "skip", "rows")).stderr, /running already/);
    child.kill("SIGKILL");
    await Promise.all([child.status, child.stdout.cancel(), child.stderr.cancel()]);
  }
  await killAt("b");
  await killAt("c");
  const whole = job(rows("a", "b", "c", "d"), "", BY_ID);
  const again = await place.run(whole);
  assert.deepEqual([again.code, again.stdout], [1, "skipped,unsure,unsure,done3\n"]);
  const [, skip] = /"b" unsure\n.*cut off[^]*?If so: agent (.*?)\. If not/.exec(again.stderr);
  const listed = JSON.parse((await place.agent("jobs", "show", "rows", "--json")).stdout);
  assert.deepEqual(listed.map(({ label, status }) => [label, status]), [["b", "unsure"], ["c", "unsure"]]);
  assert.equal((await place.agent(...skip.split(" "))).code, 0);
  assert.equal((await place.agent("jobs", "redo", "rows", "c")).code, 0);
  assert.equal((await place.run(whole)).code, 0);
  assert.equal(place.work.read("entered"), "a d c ");

  assert.equal((await place.agent("jobs", "reset", "rows")).code, 3);
  assert.deepEqual(JSON.parse((await place.agent("jobs", "--json")).stdout), [{
    name: "rows",
    done: 4,
    failed: 0,
    unsure: 0,
  }]);
  await place.agent("jobs", "reset", "rows", "--yes=delete");
  assert.equal((await place.run(whole)).stdout, "done0,done1,done2,done3\n");
});

Deno.test("each: items are known again after their key or their columns change, or the job is refused", async () => {
  using place = workplace();
  assert.equal((await place.run(job(rows("a", "a", "b")))).stdout, "done0,done1,done2\n");
  const reordered = rows("b", "a", "a", "a").map(({ id, note }) => ({ note, id }));
  assert.equal((await place.run(job(reordered))).stdout, "skipped,skipped,skipped,done3\n");
  const wider = rows("a", "b").map((row) => ({ ...row, state: "new" }));
  assert.match((await place.run(job(wider))).stderr, /columns have changed/);
  assert.match((await place.run(job(rows("a", "a"), "", BY_ID))).stderr, /items 1 and 2 have the same key/);
  assert.match(
    (await place.run(job(rows("a"), "", '{ key: "Id" }'))).stderr,
    /key of item 1 is undefined.*"id", "note"/,
  );
  assert.equal(
    (await place.run(job(rows("a", "b"), "", "{ key: (row) => row.id }"))).stdout,
    "skipped,skipped\n",
  );
  const changed = await place.run(job(wider, "", BY_ID));
  assert.equal(changed.stdout, "skipped,skipped\n");
  assert.match(changed.stderr, /have changed since, and are not entered again: 2/);
  assert.equal(place.work.read("entered"), "a a b a ");

  Deno.mkdirSync(place.work.at("other"));
  const script = place.script(job(rows("a"), "", BY_ID));
  const elsewhere = await runAgent(["-A", script], { ...place.options, cwd: place.work.at("other") });
  assert.match(elsewhere.stderr, /new in this folder, but were done in/);
});

Deno.test("each: shards on separate machines enter each item once, also when the list grows", async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `i${index}`);
  const entered = [];
  for (const shard of ["1/3", "2/3", "3/3"]) {
    using machine = workplace();
    for (const list of [ids.slice(10), ids]) {
      assert.equal((await machine.run(job(list), `--shard=${shard}`)).code, 0);
    }
    entered.push(...machine.work.read("entered").trim().split(" "));
  }
  assert.deepEqual(entered.sort(), ids.toSorted());
});

Deno.test("each: a dry run stores nothing, maxFailures ends early, and a second try in the script counts", async () => {
  using place = workplace();
  assert.equal((await place.run(job(["a", "b"]), "--dry-run")).code, 0);
  assert.match((await place.run(job(["a"], "", "{ maxFailures: 0 }"))).stderr, /no number above 0/);
  const limited = await place.run(job(["a", "b"], "throw 1;", "{ maxFailures: 1 }"));
  assert.deepEqual([limited.code, limited.stdout], [1, "failed,pending\n"]);
  const twice = await place.run(
    `{ ${job(["a", "b"], 'if (row === "b") throw 1;')} } ${job(["a", "b"])}`,
    "--json",
  );
  assert.deepEqual([twice.code, JSON.parse(twice.stdout).jobs[0].counts.done], [0, 2]);
  assert.equal(place.work.read("entered"), "a b ");
});

Deno.test("each: neither its records nor its lines hold a secret", async () => {
  using place = workplace({}, { PIN: "hunter-22" });
  const { stdout, stderr } = await place.run(
    `const pin = await agent.secret("PIN"); const rows = [{ code: pin, Password: "sesame" }];\nawait agent.each("rows", rows, () => { throw new Error(pin); });`,
    "--json",
  );
  const files = [...Deno.readDirSync(place.home.at("data"))].filter(({ isFile }) => isFile);
  const stored = files.map(({ name }) => place.home.read(`data/${name}`)).join("");
  assert.match(stdout, /\[secret\]/);
  assert.doesNotMatch(stdout + stderr + stored, /hunter-22|sesame/);
});

Deno.test("--json prints one object for any ending of a script", async () => {
  using place = workplace();
  const outcome = async (code) => {
    const { code: status, stdout } = await place.agent("--json", code ? place.script(code) : "missing.ts");
    const parsed = JSON.parse(stdout);
    assert.deepEqual([parsed.exitCode, parsed.run], [status, (await place.history())[0].id]);
    return parsed;
  };
  assert.partialDeepStrictEqual(await outcome('console.log("{ no json");'), {
    status: "done",
    output: "{ no json\n",
  });
  assert.partialDeepStrictEqual(await outcome('await agent.fs.readText("a");'), {
    status: "denied",
    error: { code: "denied", permission: { kind: "read" } },
  });
  assert.partialDeepStrictEqual(await outcome(), { status: "failed", exitCode: 2 });
  assert.partialDeepStrictEqual(
    await outcome('await agent.each("n", [1, 2], (n) => { if (n > 1) throw 0; });'),
    {
      status: "failed",
      jobs: [{ name: "n", counts: { done: 1, failed: 1 }, unfinished: [{ label: "2", status: "failed" }] }],
    },
  );
});

Deno.test("each: a key that has lost its zeros is the same, a change shows, and a whole run can be redone", async () => {
  using place = workplace();
  const { run } = JSON.parse((await place.run(job(rows("007", "8"), "", BY_ID), "--json")).stdout);
  const resaved = job(rows("7", "8 ", "9"), "", BY_ID);
  const { jobs: [{ counts }] } = JSON.parse((await place.run(resaved, "--json")).stdout);
  assert.partialDeepStrictEqual(counts, { done: 1, skipped: 2, changed: 2 });
  await place.agent("jobs", "redo", "rows", run);
  assert.equal((await place.run(resaved)).stdout, "done0,done1,skipped\n");
});

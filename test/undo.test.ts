import assert from "node:assert/strict";
import { contents, workplace } from "./support/workplace.ts";

Deno.test("undo: every kind of change is taken back, once", async () => {
  using place = workplace({ a: "a", b: "b", c: "c", log: "", "d/e/tool": "#!", "m/x": "x" });
  const { work, agent } = place;
  Deno.chmodSync(work.at("d/e/tool"), 0o750);
  Deno.chmodSync(work.at("d/e"), 0o710);
  work.link("d/link", "../a");
  work.link("dangling", "nowhere");
  const before = contents(work.path);
  const ran = await place.run(
    `const { fs } = agent;
     await fs.writeText("a", "one");
     await fs.edit("a", { oldText: "one", newText: "two" });
     for (const line of "123") await fs.writeText("log", line, { append: true });
     await fs.copy("a", "b", { overwrite: true });
     await fs.move("b", "c", { overwrite: true });
     await fs.writeText("m/x", "before the move");
     await fs.move("m", "new/deep/m");
     await fs.writeText("new/deep/m/x", "after the move");
     await fs.mkdir("empty/inner");
     await fs.writeText("d/extra", "");
     await fs.remove("d", { recursive: true });
     await fs.writeText("d", "now a file");
     await fs.remove("dangling");`,
    "--yes",
  );
  assert.equal(ran.code, 0, ran.stderr);
  const after = contents(work.path);
  const dry = await agent("undo", "last", "--dry-run");
  assert.deepEqual([dry.code, dry.stderr, contents(work.path)], [0, "", after]);
  const real = await agent("undo", "last");
  assert.deepEqual([real.code, real.stderr, contents(work.path)], [0, "", before]);
  assert.equal(dry.stdout.replace(/^\[DRY-RUN\] (\w+)/gm, "$1d"), real.stdout);
  Deno.writeTextFileSync(work.at("a"), "two");
  const again = await agent("undo", "last");
  assert.deepEqual([again.code, again.stdout, work.read("a")], [0, "", "two"]);
});

Deno.test("undo: newer changes stay, and are named", async () => {
  using place = workplace({ a: "a", b: "b", c: "c", gone: "gone" });
  const { work } = place;
  await place.run(
    `for (const name of ["a", "b", "made/x"]) await agent.fs.writeText(name, "run");
     await agent.fs.move("c", "moved");
     await agent.fs.remove("gone");`,
    "--yes",
  );
  const newer = ["a", "c", "gone", "made/y"];
  for (const name of newer) Deno.writeTextFileSync(work.at(name), "new");
  const { code, stderr } = await place.agent("undo", "last");
  assert.equal(code, 1);
  for (const name of ["a", "c", "moved", "gone", "made"]) {
    assert(stderr.includes(`"${work.at(name)}":`), stderr);
  }
  assert.deepEqual([...newer, "b", "moved"].map(work.read), ["new", "new", "new", "new", "b", "c"]);
  assert.equal(contents(work.path)["made/x"], undefined);
});

Deno.test("undo: an unknown run is explained", async () => {
  using place = workplace();
  const { code, stderr } = await place.agent("undo", "' OR 1");
  assert.equal(code, 1);
  assert.match(stderr, /^Cannot find the run "' OR 1"/);
});

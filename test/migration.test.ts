// The released commit itself writes a journal of format 1 here, so this test needs that commit in git's history.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { contents, workplace } from "./support/workplace.ts";

const RELEASE = "b314484";

Deno.test("a journal of format 1 is read, resumed and undone", async () => {
  using released = tempFolder();
  execFileSync("sh", ["-c", `git archive ${RELEASE} | tar -x -C "$0"`, released.path], {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
  });
  using place = workplace({
    a: "a",
    b: "b",
    log: "0",
    "d/e/f": "f",
    gone: "gone",
    taken: "back",
    "zip/plain": "",
  });
  const { work } = place;
  const command = [Deno.execPath(), "run", "-A", "--cached-only", released.at("cli.ts")];
  const old = (...args) => runAgent(args, { ...place.options, command });
  const oldRun = async (code) => {
    await old("-A", "--yes", place.script(code));
    return JSON.parse((await old("history", "--json", "--last", "1")).stdout).id;
  };
  const before = contents(work.path);
  const broken = await oldRun(`const { fs } = agent;
    await fs.writeText("log", "1", { append: true });
    await fs.move("a", "b", { overwrite: true });
    await fs.move("d", "new/d");
    await fs.remove("gone");
    await fs.writeText("last", await fs.readText("ready"));`);
  const undone = await oldRun(`await agent.fs.writeText("taken", "x"); await agent.fs.readText("ready");`);
  await old("undo", undone);
  const foreign = await oldRun(`await agent.fs.move("zip", "unzipped");`);
  execFileSync("sh", ["-c", `touch "unzipped/$(printf 'caf\\351')"`], { cwd: work.path });
  const rows = (await old("history", broken, "--json")).stdout;

  assert.equal((await place.agent("history", broken, "--json")).stdout, rows);
  // That release undoes a move from a copy, which lacks the oddly named file.
  assert.match((await place.agent("undo", foreign)).stderr, /is not UTF-8/);
  execFileSync("sh", ["-c", "rm unzipped/caf*"], { cwd: work.path });
  assert.equal((await place.agent("undo", foreign)).code, 0);
  assert.match((await place.agent("resume", undone)).stderr, /this was undone/);

  Deno.writeTextFileSync(work.at("ready"), "go");
  assert.equal((await place.agent("resume", broken)).code, 0);
  assert.deepEqual(["last", "log"].map(work.read), ["go", "01"]);
  Deno.removeSync(work.at("ready"));
  const { code, stderr } = await place.agent("undo", "last");
  assert.deepEqual([code, contents(work.path)], [0, before], stderr);
});

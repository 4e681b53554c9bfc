import assert from "node:assert/strict";
import { createFiles } from "../api/system.ts";
import { openSession } from "../session/session.ts";
import { tempFolder } from "./support/folder.ts";
import { contents, workplace } from "./support/workplace.ts";

const permissions = { allow: { read: true, write: true, run: true } };

Deno.test("brakes: with no terminal and no --yes, nothing is deleted or overwritten", async () => {
  using place = workplace({ a: "a", b: "b" });
  const before = contents(place.work.path);
  const transfer = { from: "a", to: "b", overwrite: true };
  const calls = {
    fs_write: { path: "a", content: "" },
    fs_write_bytes: { path: "a", content: "" },
    fs_copy: transfer,
    fs_move: transfer,
    fs_remove: { path: "a" },
  };
  for (const [tool, args] of Object.entries(calls)) {
    const { code, stderr } = await place.agent("call", "-A", tool, JSON.stringify(args));
    assert.equal(code, 3, stderr);
    assert.match(stderr, /add --yes/);
  }
  assert.deepEqual(contents(place.work.path), before);
});

Deno.test("brakes: only what the run made itself goes without a yes", async () => {
  using folder = tempFolder({ theirs: "one" });
  await using session = openSession({ cwd: folder.path, permissions });
  const fs = createFiles(session.call);
  await fs.writeText("theirs", "!", { append: true });
  await fs.edit("theirs", { oldText: "one", newText: "two" });
  await fs.writeText("d/e/own", "1");
  await fs.writeText("d/e/own", "2");
  await fs.copy("d", "copy");
  await fs.move("copy", "moved");
  await fs.remove("moved", { recursive: true });
  await fs.move("theirs", "d/theirs");
  await assert.rejects(fs.remove("d/theirs"), { code: "denied" });
  await assert.rejects(fs.remove("d", { recursive: true }), { code: "denied" });
  Deno.writeTextFileSync(folder.at("d/e/own"), "someone's work");
  await assert.rejects(fs.writeText("d/e/own", "3"), { code: "denied" });
  assert.equal(folder.read("d/theirs"), "two!");
});

Deno.test("brakes: a model's command is shown whole, and runs only after a yes", async () => {
  using folder = tempFolder();
  const questions = [];
  const confirm = (question) => Promise.resolve(questions.push(question) > 1);
  await using session = openSession({ cwd: folder.path, permissions, confirm });
  const long = "x".repeat(500);
  const run = () =>
    session.call("shell_run", { command: "sh", args: ["-s", long], stdin: `: ${long}; >ran` }, {
      chosenByModel: true,
    });
  await assert.rejects(run(), { code: "denied" });
  assert.deepEqual(contents(folder.path), {});
  await run();
  assert.equal(folder.read("ran"), "");
  assert.equal(
    questions[0],
    `run "sh" "-s" "${long}" with the input ": ${long}; >ran"\n  (a model chose this command)`,
  );
});

Deno.test("brakes: a dry run goes through every change and makes none", async () => {
  const methods = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ method }) => {
    methods.push(method);
    return new Response();
  });
  using place = workplace({ a: "a", b: "b" });
  const before = contents(place.work.path);
  const { code, stdout, stderr } = await place.run(
    `const { fs } = agent, url = "http://127.0.0.1:${server.addr.port}";
     await fs.writeText("a", "new");
     await fs.writeBytes("bytes", new Uint8Array(1));
     await fs.edit("a", { oldText: "new", newText: "newer" });
     await fs.mkdir("d");
     await fs.copy("bytes", "d/copy");
     await fs.move("d/copy", "d/moved");
     await fs.remove("b");
     const { code } = await agent.run("touch", ["ran"], { cwd: "d" });
     console.log(code, (await fetch(url, { method: "DELETE" })).ok, (await fetch(url)).ok);
     await fs.readText("d/moved").catch((error) => console.log(error.message));`,
    "--dry-run",
  );
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^0 true true\nCannot read "d\/moved": this dry run skipped the change/);
  assert.equal(stderr.match(/^\[DRY-RUN\] /gm).length, 9);
  assert.match(stderr, /remove ".*b" \(needs a yes\)/);
  assert.deepEqual([contents(place.work.path), methods], [before, ["GET"]]);
});

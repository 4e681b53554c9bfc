/** Scripts that a model or an MCP client runs through `run_script`. */
import assert from "node:assert/strict";
import { createAgent } from "../mod.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";
import { PATIENCE_MS } from "./support/processes.ts";

const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });

test("a model's script computes with real values, and the model is shown masks", async () => {
  using folder = tempFolder({ ".env": "PIN=hunter22\nMODE=a\n" });
  await using peer = await stdioClient(["-A", "--yes"], { cwd: folder.path, env: { PIN: "hunter22" } });
  const answer = await peer.call("run_script", {
    code: `const pin = await agent.secret("PIN");
      const text = await agent.fs.readText(".env");
      await agent.fs.writeText(".env", text.replace("MODE=a", "MODE=b"));
      await agent.fs.writeText("pin.txt", pin);
      console.log(pin);
      ({ text })`,
  });
  assert.deepEqual([folder.read(".env"), folder.read("pin.txt")], ["PIN=hunter22\nMODE=b\n", "hunter22"]);
  assert.deepEqual(answer.structuredContent.result, {
    output: "[secret]\n",
    value: { text: "PIN=[secret]\nMODE=a\n" },
  });
  const read = await peer.call("fs_read", { path: ".env" });
  const failed = await peer.call("run_script", { code: `throw new Error(await agent.secret("PIN"))` });
  assert.doesNotMatch(JSON.stringify([answer, read, failed]), /hunter/);
});

test("a script that has only a timer left is ended, and its output is kept", async () => {
  await using peer = await stdioClient(["--timeout=500"]);
  const code = `console.log("begun"); setInterval(() => {}, 100)`;
  const { text, structuredContent } = await peer.call("run_script", { code }, { timeout: PATIENCE_MS });
  assert.equal(structuredContent.error, "timeout");
  assert.match(text, /^Cannot finish the script: it made no call for 2 s\. Look for [^]*\nbegun/);
});

test("a script's own timeout bounds all of it, and allows a long sleep", async () => {
  await using agent = createAgent({ timeout: 100, permissions: { allow: { env: true } } });
  await assert.rejects(agent.call("run_script", { code: `for (;;) await agent.env("X")`, timeout: 300 }), {
    code: "timeout",
    found: "it had not ended in time",
  });
  const sleeper = { code: `await agent.sleep(800); "woke"`, timeout: PATIENCE_MS };
  assert.equal((await agent.call("run_script", sleeper)).value, "woke");
});

test("a slow call does not count as the script's idle time", async () => {
  await using agent = createAgent({ timeout: 500, permissions: { allow: { run: ["sleep"] } } });
  const code = `(await agent.run("sleep", ["2.5"], { timeout: ${PATIENCE_MS} })).code`;
  assert.equal((await agent.call("run_script", { code })).value, 0);
});

test("a key that a model's script cuts, folds or counts is still not shown", async () => {
  const key = "sk-Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4zAb7cDe0f";
  using folder = tempFolder({ ".env": `KEY=${key}\n` });
  await using peer = await stdioClient(["-A"], { cwd: folder.path, env: { KEY: key } });
  const answer = await peer.call("run_script", {
    code: `await agent.secret("KEY");
      const line = (await agent.fs.readText(".env")).trim();
      ({ [line]: 1, cut: line.slice(0, 35), folded: line.toLowerCase() + "!" })`,
  });
  assert.deepEqual(answer.structuredContent.result.value, {
    "KEY=[secret]": 1,
    cut: "KEY=[secret]",
    folded: "key=[secret]!",
  });
  assert.doesNotMatch(answer.text, /ab3d/i);
});

import assert from "node:assert/strict";
import { resultOf } from "../frontends/mcp/results.ts";
import { MIB } from "../runtime/limits.ts";
import { Secrets } from "../runtime/secrets.ts";
import { runCode } from "../sandbox/run-code.ts";
import { openSession } from "../session/session.ts";
import { findBuiltInTool } from "../tools/table.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";

Deno.test("sizes: a script or an import over 64 MiB is refused", async () => {
  using folder = tempFolder({ "big.ts": "", "main.ts": `import "./big.ts";` });
  Deno.truncateSync(folder.at("big.ts"), 64 * MIB + 1);
  for (const [script, status] of [["big.ts", 2], ["main.ts", 1]]) {
    const { code, stderr } = await runAgent([script], { cwd: folder.path });
    assert.match(stderr, /Cannot (run|import) .*big.ts": it has 67108865 bytes, over the limit of 64 MiB/);
    assert.equal(code, status);
  }
});

Deno.test("sizes: run_script takes 1,048,576 characters and no more", async () => {
  await using session = openSession();
  const run = (length) => session.call("run_script", { code: "6 * 7".padEnd(length) });
  assert.equal((await run(MIB)).value, 42);
  await assert.rejects(run(MIB + 1), /Cannot call run_script: "code".*1048576 characters/);
});

Deno.test("sizes: a message over 128 MiB ends its script", async () => {
  await using session = openSession();
  const { error } = await runCode(session, `await agent.fs.writeText("a", "x".repeat(${128 * MIB}))`);
  assert.match(error.message, /^Cannot finish .*: it sent a message of over 134217728 bytes/);
});

Deno.test("sizes: a message over 10 MiB ends the server with an error", async () => {
  const { code, stderr } = await runAgent(["serve"], { stdin: "x".repeat(10 * MIB + 1) });
  assert.match(stderr, /Cannot serve the client: it sent a message over 10 MiB/);
  assert.equal(code, 1);
});

Deno.test("sizes: a screenshot of up to 6 MiB is sent once, and a larger one is refused", async () => {
  const facts = { format: "png", width: 30, height: 20, scale: 1, masked: false };
  const answer = (size) =>
    resultOf({ runId: "run", secrets: new Secrets() }, {
      tool: findBuiltInTool("gui_screenshot"),
      result: { ...facts, bytes: new Uint8Array(size) },
      profile: "program",
      actions: [],
      remarks: [],
    });
  const { content: [image], structuredContent } = await answer(6 * MIB);
  assert.equal(Uint8Array.fromBase64(image.data).length, 6 * MIB);
  assert.deepEqual(structuredContent.result, facts);
  await assert.rejects(answer(6 * MIB + 1), /Cannot send the picture: it is over 6 MiB/);
});

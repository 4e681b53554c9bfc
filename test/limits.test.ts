import assert from "node:assert/strict";
import { runCode } from "../sandbox/run-code.ts";
import { openSession } from "../session/session.ts";
import { tempFolder } from "./support/folder.ts";
import { runScript } from "./support/script.ts";

const BUSY = [{ busySeconds: 0.3 }, /busy for more than .* script_limits\.busy_seconds/];
const MEMORY = [{ memoryMb: 250 }, /used more than the memory limit of 250 MB.* script_limits\.memory_mb/];
const RUNAWAYS = {
  "an endless loop": ["for (;;);", ...BUSY],
  "an endless microtask loop": ["for (;;) await 0;", ...BUSY],
  "a heap hog": ["const all = []; for (;;) all.push(new Array(1e5).fill(1.5));", ...MEMORY],
  "a buffer hog": ["const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1));", ...MEMORY],
  "a flood of output": [
    "for (;;) console.log('x'.repeat(1000));",
    { outputMb: 1 },
    /output limit of 1 MB.* script_limits\.output_mb/,
  ],
  "a flood of calls": [
    "for (;;) agent.fs.list('.');",
    { memoryMb: 250 },
    /open calls need more .* script_limits\.memory_mb/,
  ],
};

for (const [name, [code, limits, message]] of Object.entries(RUNAWAYS)) {
  Deno.test(`limits: ${name} ends the script and leaves the session working`, async () => {
    using folder = tempFolder({ "a.txt": "still here" });
    await using session = openSession({ cwd: folder.path, permissions: { allow: { read: true } } });
    const { error } = await runCode(session, code, { limits });
    assert.match(error.message, message);
    assert.equal((await runCode(session, "agent.fs.readText('a.txt')")).result.value, "still here");
  });
}

Deno.test("limits: waiting is not being busy", async () => {
  await using session = openSession();
  const { result } = await runCode(session, "await agent.sleep(2500); 'woke'", {
    limits: { busySeconds: 1 },
  });
  assert.equal(result.text, "woke");
});

Deno.test("limits: a limit aborts the calls in flight", async () => {
  const dropped = Promise.withResolvers();
  const arrived = Promise.withResolvers();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.url.endsWith("/held")) {
      arrived.resolve();
      request.signal.onabort = dropped.resolve;
      await dropped.promise;
    }
    await arrived.promise;
    return new Response();
  });
  await using session = openSession({ permissions: { allow: { net: true } } });
  const url = `http://127.0.0.1:${server.addr.port}`;
  const code = `fetch("${url}/held", { timeout: 1e9 }); await fetch("${url}"); for (;;);`;
  assert.match((await runCode(session, code, { limits: BUSY[0] })).error.message, BUSY[1]);
  await dropped.promise;
});

Deno.test("limits: the config sets them", async () => {
  const { code, stderr } = await runScript("for (;;);", {
    flags: ["--config", "config.json"],
    files: { "config.json": '{ "script_limits": { "busy_seconds": 1 } }' },
  });
  assert.equal(code, 1);
  assert.match(stderr, /^Cannot finish main.ts: it was busy for more than the limit of 1 s/);
});

Deno.test("code as text: it gives its output and value, and its calls get the options", async () => {
  using folder = tempFolder({ "lib.ts": "export default 1;" });
  await using session = openSession({ cwd: folder.path, permissions: { allow: { write: true } } });
  const code = "await agent.fs.writeText('a', 'x'); console.log('hi'); if (1) return { n: 1 as number }; 2";
  assert.deepEqual(await runCode(session, code, { callOptions: { dryRun: true } }), {
    output: "hi\n",
    result: { text: "{ n: 1 }", value: { n: 1 } },
  });
  assert.throws(() => folder.read("a"), Deno.errors.NotFound);
  assert.equal((await runCode(session, "await import('./lib.ts')")).error.code, "denied");
  const reason = new Error("cancelled");
  assert.equal((await runCode(session, "for (;;);", { signal: AbortSignal.abort(reason) })).error, reason);
});

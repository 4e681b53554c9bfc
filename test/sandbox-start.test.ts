import assert from "node:assert/strict";
import { procFile } from "../ffi/linux/processes.ts";
import { FORMS, runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { waitUntil } from "./support/processes.ts";
import { NEEDS_LINUX, skipIf } from "./support/skip.ts";

/** A guest inherits TZ, so a value of that variable marks the processes of one run. */
function markedRun() {
  const TZ = `mark-${crypto.randomUUID()}`;
  const guests = () =>
    [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter((pid) =>
      pid && procFile(pid, "environ").includes(TZ) && /sandbox.guest/.test(procFile(pid, "cmdline"))
    );
  return { env: { TZ }, guests };
}

for (const [form, command] of Object.entries(FORMS)) {
  const test = (name, fn) => Deno.test(skipIf(NEEDS_LINUX, `sandbox start (${form}): ${name}`), fn);

  test("no guest outlives a command that ends before its script runs", async () => {
    using folder = tempFolder({ "a.ts": "", "bad.json": "{" });
    const { env, guests } = markedRun();
    const statuses = {
      "--no-such-flag a.ts": 2,
      "missing.ts": 2,
      "run": 2,
      "--config=bad.json a.ts": 2,
      "--help a.ts": 0,
    };
    for (const [line, status] of Object.entries(statuses)) {
      const { code, stderr } = await runAgent(line.split(" "), { command, env, cwd: folder.path });
      assert.deepEqual([line, code, guests()], [line, status, []], stderr);
    }
  });

  test("a guest that is still starting ends when its host is killed", async () => {
    using folder = tempFolder({ "a.ts": "while (true);" });
    const { env, guests } = markedRun();
    const host = spawnAgent(["a.ts"], { command, env, cwd: folder.path });
    await waitUntil("see the guest", () => guests().length > 0);
    host.kill("SIGKILL");
    await host.output();
    await waitUntil("see the guest end", () => guests().length === 0);
  });

  test("a script has one guest, also under a memory limit of its own", async () => {
    using folder = tempFolder({
      "a.ts": "console.log('ready'); setInterval(() => {}, 1000);",
      "usual.json": "{}",
      "small.json": '{ "script_limits": { "memory_mb": 500 } }',
    });
    for (const config of ["usual.json", "small.json"]) {
      const { env, guests } = markedRun();
      const host = spawnAgent([`--config=${config}`, "a.ts"], { command, env, cwd: folder.path });
      const reader = host.stdout.getReader();
      assert.equal(new TextDecoder().decode((await reader.read()).value), "ready\n");
      reader.releaseLock();
      await waitUntil("see one guest", () => guests().length === 1);
      host.kill("SIGTERM");
      await host.output();
      assert.deepEqual(guests(), []);
    }
  });

  test("a missing desktop fails only the call that needs it", async () => {
    using folder = tempFolder({
      "a.ts": `console.log("began");
        if (agent.args[0]) await agent.app("editor").getByRole("button").click({ timeout: 100 });`,
    });
    const options = { command, env: { DISPLAY: "", WAYLAND_DISPLAY: "" }, cwd: folder.path };
    const unused = await runAgent(["--allow-app", "a.ts"], options);
    assert.deepEqual(unused, { code: 0, stdout: "began\n", stderr: "" });
    const used = await runAgent(["--allow-app", "a.ts", "click"], options);
    assert.equal(used.stdout, "began\n");
    assert.match(used.stderr, /DISPLAY/);
  });
}

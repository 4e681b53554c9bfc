import assert from "node:assert/strict";
import { createSystem } from "../api/system.ts";
import { entryInfo } from "../core/paths.ts";
import { MAX_OUTPUT_BYTES } from "../runtime/limits.ts";
import { openSession } from "../session/session.ts";
import { tempFolder } from "./support/folder.ts";
import { isRunning, waitUntil } from "./support/processes.ts";
import { outputOf } from "./support/script.ts";

function systemTest(name, body) {
  Deno.test(`system: ${name}`, async () => {
    using folder = tempFolder({ "sub/a": "" });
    const allow = { run: ["sh", "no-such-program"], env: ["PATH", "AGENT_TEST_UNSET"] };
    await using session = openSession({ cwd: folder.path, permissions: { allow } });
    await body(createSystem(session.call), folder, session);
  });
}

/** Starts a grandchild that never ends, and writes its id to the file `pid`. */
const ENDLESS = "tail -f /dev/null & echo $! >next; mv next pid";

systemTest("a program gets its arguments untouched and gives its outputs apart", async ({ run }) => {
  const result = await run("sh", ["-c", 'ls; cat; echo "$0" >&2; exit 7', "$(x); *"], {
    cwd: "sub",
    stdin: "é",
  });
  assert.deepEqual(result, { code: 7, signal: null, stdout: "a\né", stderr: "$(x); *\n", truncated: false });
});

systemTest("only what is granted runs or is read", async ({ run, env }) => {
  await assert.rejects(run("ls"), { code: "denied", message: /--allow-run=ls$/ });
  await assert.rejects(run("./sub/sh"), { code: "denied" });
  await assert.rejects(run("no-such-program"), /no such program/);
  await assert.rejects(env("HOME"), { code: "denied", message: /--allow-env=HOME$/ });
  assert.equal(await env("PATH"), Deno.env.get("PATH"));
  assert.equal(await env("AGENT_TEST_UNSET"), undefined);
});

systemTest("output is bounded", async ({ run }) => {
  const { stdout, truncated, code } = await run("sh", ["-c", `head -c ${2 * MAX_OUTPUT_BYTES} /dev/zero`]);
  assert.deepEqual([stdout.length, truncated, code], [MAX_OUTPUT_BYTES, true, 0]);
});

systemTest("the deadline kills the whole process group", async ({ run }, folder) => {
  await assert.rejects(run("sh", ["-c", `${ENDLESS}; wait`], { timeout: 1500 }), { code: "timeout" });
  await waitUntil("see the grandchild end", () => !isRunning(Number(folder.read("pid"))));
});

systemTest("closing the session kills it too, and refuses later calls", async ({ run }, folder, session) => {
  const running = assert.rejects(run("sh", ["-c", `${ENDLESS}; wait`]), { code: "stopped" });
  await waitUntil("see the program start", () => entryInfo(folder.at("pid")) !== undefined);
  assert.equal((await run("sh", ["-c", "echo beside"])).stdout, "beside\n");
  await session.close();
  await running;
  await waitUntil("see the grandchild end", () => !isRunning(Number(folder.read("pid"))));
  await assert.rejects(run("sh"), { code: "stopped" });
});

systemTest("a program left in the background does not hold up the result", async ({ run }, folder) => {
  const { stdout } = await run("sh", ["-c", `${ENDLESS}; echo done`]);
  Deno.kill(Number(folder.read("pid")), "SIGKILL");
  assert.equal(stdout, "done\n");
});

Deno.test("system: a program inherits no key, hidden variable or secret", async () => {
  const hidden = { OPENAI_API_KEY: "v", GH_TOKEN: "v", PGPASSWORD: "v", NAMED: "v", PIN: "4711-0815" };
  const kept = { XAUTHORITY: "v", SSH_AUTH_SOCK: "v", XDG_ACTIVATION_TOKEN: "v", GTK_KEY_THEME: "v" };
  const output = await outputOf(
    `await agent.secret("PIN");
     console.log((await agent.run("env")).stdout);
     await agent.secret("AGENT_TEST_UNSET").catch((error) => console.log(error.message));`,
    {
      flags: ["-A", "--config", "c.json"],
      files: { "c.json": '{"api_key_env": "NAMED"}' },
      env: { ...hidden, ...kept },
    },
  );
  const inherited = (names) => Object.keys(names).filter((name) => new RegExp(`^${name}=`, "m").test(output));
  assert.deepEqual([inherited(hidden), inherited(kept)], [[], Object.keys(kept)]);
  assert.match(output, /Cannot read the secret "AGENT_TEST_UNSET": that environment variable is not set/);
});

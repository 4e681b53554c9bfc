import assert from "node:assert/strict";
import { FORMS, runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { childrenOf, isRunning, readUntil, waitUntil } from "./support/processes.ts";
import { outputOf } from "./support/script.ts";
import { NEEDS_BINARY, skipIf } from "./support/skip.ts";

for (const form of ["source", "binary"]) {
  const command = FORMS[form];
  const reason = form === "binary" && NEEDS_BINARY;
  const test = (name, body) => Deno.test(skipIf(reason, `sandbox (${form}): ${name}`), body);

  test("no known way leads to the runtime, even under -A", async () => {
    const output = await outputOf(
      `const later = (start) => new Promise((resolve) => start(function () { resolve(this); }));
       const ways = {
         global: () => globalThis,
         Function: () => Function("return this")() ?? Function("return globalThis")(),
         eval: () => (0, eval)("globalThis"),
         endowed: () => console.log.constructor("return globalThis")(),
         api: () => agent.fs.readText.constructor("return globalThis")(),
         async: () => (async () => {}).constructor("return globalThis")(),
         error: () => agent.fs.readText(1).catch((e) => e.constructor.constructor("return globalThis")()),
         compartment: () => new Compartment().globalThis,
         timeout: () => later(setTimeout),
         microtask: () => later(queueMicrotask),
         timerText: () => (setTimeout("globalThis.escaped = 1"), { Deno: true }),
         inspection() {
           let found;
           const hook = () => (found = { Deno: true }, "");
           const value = { [Symbol.for("nodejs.util.inspect.custom")]: hook, [Symbol.for("Deno.customInspect")]: hook };
           console.error(value);
           console.error("%o %O", value, value);
           return found;
         },
         stack() {
           let found;
           Error.prepareStackTrace = (_, frames) => { found = frames.map((f) => f.getThis()).find((x) => x?.Deno); };
           new Error().stack;
           return found;
         },
         assertion() {
           const given = [];
           const spy = function (...args) { given.push(this, ...args, ...args.flatMap((arg) => Object.values(Object(arg)))); };
           const value = { asymmetricMatch: spy, inspect: spy, toJSON: spy, [Symbol.for("nodejs.util.inspect.custom")]: spy };
           for (const check of [() => agent.expect(1).toEqual(value), () => agent.expect(value).toBe(1), () => agent.expect(spy).toThrow()]) {
             try { check(); } catch (error) { given.push(...Object.values(error)); }
           }
           return given.find((item) => item?.Deno);
         },
         pollution: () => (Object.prototype.polluted = 1, { Deno: true }),
       };
       for (const [name, way] of Object.entries(ways)) {
         try { if ((await way())?.Deno) console.log("open:", name); } catch {}
       }
       console.log(typeof Deno, typeof process, typeof Worker, typeof EventTarget, typeof WebAssembly);`,
      { command, flags: ["-A"] },
    );
    assert.equal(output, "undefined undefined undefined undefined undefined");
  });

  test("nothing reachable from the globals is the runtime or an EventTarget", async () => {
    const output = await outputOf(
      `const seen = new Set([globalThis, new URL("http://x.test/?a"), new Headers(), new TextDecoder()]);
       for (const value of seen) {
         const found = [Object.getPrototypeOf(value)];
         for (const key of Reflect.ownKeys(value)) {
           if (key === "Deno" || key === "dispatchEvent" || key === "dlopen") console.log("open:", key);
           const { get, set } = Object.getOwnPropertyDescriptor(value, key);
           found.push(get, set);
           try { found.push(value[key]); } catch {}
         }
         for (const next of found) if (Object(next) === next) seen.add(next);
       }
       console.log(seen.size > 500);`,
      { command },
    );
    assert.equal(output, "true");
  });

  test("import() reads nothing outside the script's folder without a grant", async () => {
    using folder = tempFolder({
      "job-other/secret.json": '"secret"',
      "job/main.ts": `for (const path of agent.args) {
          for (const load of [() => import(path), () => eval("imp" + "ort(" + JSON.stringify(path) + ")")]) {
            try { console.log((await load()).default); } catch (error) { console.log(error.code ?? error.name); }
          }
        }`,
    });
    const secret = folder.at("job-other/secret.json");
    folder.link("job/link.json", secret);
    const run = async (...flags) => {
      const args = [
        ...flags,
        "job/main.ts",
        secret,
        "../job-other/secret.json",
        "./link.json",
        `file://${secret}`,
      ];
      return (await runAgent(args, { command, cwd: folder.path })).stdout;
    };
    assert.equal(await run(), `${"denied\nSyntaxError\n".repeat(3)}failed\nSyntaxError\n`);
    assert.equal(
      await run("--allow-read=job-other"),
      `${"secret\nSyntaxError\n".repeat(3)}failed\nSyntaxError\n`,
    );
  });

  test("a link in a granted folder does not read its target outside", async () => {
    using folder = tempFolder({ "secret": "x", "job/main.ts": "await agent.fs.readText('link');" });
    folder.link("job/link", "../secret");
    const { code, stderr } = await runAgent(["--allow-read=.", "main.ts"], {
      command,
      cwd: folder.at("job"),
    });
    assert.equal(code, 3);
    assert(stderr.includes(`--allow-read=${folder.at("secret")}`), stderr);
  });

  test("ses takes no settings from the environment and prints no notices", async () => {
    using folder = tempFolder({
      "main.ts": "console.log(Object.isFrozen(Object.prototype), Object.isExtensible(URL));",
    });
    const env = {
      LOCKDOWN_HARDEN_TAMING: "unsafe",
      LOCKDOWN_EVAL_TAMING: "wrong",
      SES_ERROR_TAMING: "wrong",
    };
    const outcome = await runAgent(["main.ts"], { command, cwd: folder.path, env });
    assert.deepEqual(outcome, { code: 0, stdout: "true false\n", stderr: "" });
  });

  const busyScript = async (folder) => {
    Deno.writeTextFileSync(folder.at("main.ts"), "console.log('up'); for (;;);");
    const host = spawnAgent(["main.ts"], { command, cwd: folder.path, env: { AGENT_TEST_KEY: "secret" } });
    await readUntil(host.stdout, "up");
    return { host, guest: childrenOf(host.pid)[0] };
  };

  test("the guest has none of the host's variables, and does not outlive kill -9", async () => {
    using folder = tempFolder();
    const { host, guest } = await busyScript(folder);
    const variables = Deno.readTextFileSync(`/proc/${guest}/environ`);
    host.kill("SIGKILL");
    await host.output();
    assert.doesNotMatch(variables, /AGENT_TEST_KEY/);
    await waitUntil("see the guest end", () => !isRunning(guest));
  });

  test("a guest that dies is an error of the script, not of the host", async () => {
    using folder = tempFolder();
    const { host, guest } = await busyScript(folder);
    Deno.kill(guest, "SIGKILL");
    const { code, stderr } = await host.output();
    assert.equal(code, 1);
    assert.match(new TextDecoder().decode(stderr), /^Cannot finish main.ts: .* killed by SIGKILL/);
  });
}

Deno.test("sandbox: a confined process has no permission left", async () => {
  const confine = new URL("../sandbox/guest/confine.ts", import.meta.url);
  using folder = tempFolder({
    "main.ts": `import { confine } from "${confine}";
      confine();
      const names = ["read", "write", "net", "env", "sys", "run", "ffi", "import"];
      console.log(names.filter((name) => Deno.permissions.querySync({ name }).state === "granted").length);`,
  });
  const args = ["run", "-A", `--config=${import.meta.dirname}/../deno.json`, folder.at("main.ts")];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).output();
  assert.equal(new TextDecoder().decode(stdout), "0\n");
});

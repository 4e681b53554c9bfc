import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { cacheFolder, configFile, dataFolder, pluginsFolder } from "../core/folders.ts";
import { allGrants, Permissions } from "../runtime/permissions.ts";
import { tempFolder } from "./support/folder.ts";
import { NEEDS_LINUX, skipIf } from "./support/skip.ts";

const denied = (message) => ({ code: "denied", message });
const never = () => assert.fail("It asked.");

Deno.test("guarded: no grant changes our files, their parents or the links to them", async () => {
  using folder = tempFolder({ "real/deep/config.json": "" });
  folder.link("alias", "real");
  const permissions = new Permissions({ allow: allGrants() }, folder.path, {
    ask: never,
    protect: ["alias/deep/config.json"],
  });
  const own = [cacheFolder(), dataFolder(), pluginsFolder()].map((path) => join(path, "x"));
  for (const path of ["real/deep/config.json", configFile(), ...own]) {
    await assert.rejects(permissions.path("write", path), denied(/no grant covers/), path);
  }
  for (const path of ["real", "alias", ".", dirname(dataFolder())]) {
    await assert.rejects(permissions.tree("write", path), denied(/no grant covers/), path);
  }
  assert(permissions.allows("write", "real/deep/config.json.txt"));
  assert(permissions.allows("read", "real/deep/config.json"));
});

Deno.test(
  skipIf(NEEDS_LINUX, "guarded: a process's variables need the whole env class"),
  async () => {
    for (
      const rules of [{ allow: { read: true, env: ["A"] } }, { allow: allGrants(), deny: { env: ["A"] } }]
    ) {
      const permissions = new Permissions(rules, "/", { ask: never });
      for (const path of ["/proc/self/environ", "/proc/thread-self/environ", "/proc/self/mem"]) {
        await assert.rejects(permissions.path("read", path), denied(/--allow-env/), path);
      }
      await assert.rejects(permissions.tree("read", `/proc/${Deno.pid}`), denied(/--allow-env/));
      assert(permissions.allows("read", "/proc/self/status"));
    }
    assert(new Permissions({ allow: allGrants() }).allows("read", "/proc/self/environ"));
  },
);

Deno.test("guarded: sensitive apps and our terminal need a grant by name", async () => {
  const names = [
    "pinentry-gnome3",
    "ssh-askpass",
    "i3lock",
    "gnome-system-monitor",
    "Taskmgr.exe",
    "SecurityAgent",
    "xterm",
  ];
  for (const name of names) {
    const wide = new Permissions({ allow: allGrants() }, "/", { ask: never });
    wide.guard(["xterm"]);
    await assert.rejects(wide.app(["other", name]), denied(/grant by name/), name);
    await assert.rejects(wide.launch(name), denied(/grant by name/), name);
    assert(wide.forbidsApp([name]) && wide.allowsApp(["xclock"]));
    wide.grant("app", name);
    assert(wide.allowsApp([name]));
  }
});

Deno.test("asking: each answer lasts for the run, and a denial is never asked about", async () => {
  const asked = [];
  const ask = (question) => Promise.resolve(asked.push(question) && question.includes('"good"'));
  const permissions = new Permissions({ deny: { env: ["secret"] } }, "/", { ask });
  await Promise.all([permissions.require("env", "good"), permissions.require("env", "good")]);
  assert(permissions.allows("env", "good"));
  for (const name of ["bad", "bad", "secret"]) {
    await assert.rejects(permissions.require("env", name), denied(/-env=/));
  }
  assert.equal(asked.length, 2);
  await permissions.app(["good"]);
  await permissions.launch("good");
  await permissions.launch("good");
  assert.deepEqual(asked.slice(2).map((question) => question.split("\n")[0]), [
    'use the app "good"',
    'launch and use "good"',
  ]);
});

import assert from "node:assert/strict";
import { parseConfig } from "../runtime/config/parse.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";

Deno.test("init: the example checks against agent.d.ts, and a misuse does not", async () => {
  using folder = tempFolder({
    "misuse.ts":
      `/// <reference path="./agent.d.ts" />\nagent.app("a").getByRole("buton"); agent.fs.readText(1);`,
  });
  assert.equal((await runAgent(["init"], { cwd: folder.path })).code, 0);
  async function check(file) {
    const options = { args: ["check", file], cwd: folder.path, env: { NO_COLOR: "1" } };
    const { code, stderr } = await new Deno.Command(Deno.execPath(), options).output();
    return { code, text: new TextDecoder().decode(stderr) };
  }
  // Faults inside a .d.ts file are not reported, so it is checked as source too.
  Deno.writeTextFileSync(folder.at("copy.ts"), folder.read("agent.d.ts"));
  for (const file of ["example.ts", "copy.ts"]) {
    const { code, text } = await check(file);
    assert.equal(code, 0, text);
  }
  assert.match((await check("misuse.ts")).text, /"buton"[^]*Found 2 errors/);
  const { code, stderr } = await runAgent(["example.ts"], { cwd: folder.path });
  assert.equal(code, 3, stderr);
});

Deno.test("init: the config loads with every setting switched on, and nothing is overwritten", async () => {
  using folder = tempFolder({ "example.ts": "mine", "agent.d.ts": "mine" });
  const init = (...flags) => runAgent(["init", ...flags], { cwd: folder.path, home: folder.at("home") });
  await init("--dry-run");
  assert.throws(() => folder.read("home/config.json"), Deno.errors.NotFound);
  await init();
  const text = folder.read("home/config.json");
  assert.deepEqual(parseConfig(text, folder.at("c")).permissions, {});
  assert.equal(parseConfig(text.replaceAll('// "', '"'), folder.at("c")).pace, 300);
  Deno.writeTextFileSync(folder.at("home/config.json"), "{}");
  assert.equal((await init()).code, 0);
  assert.deepEqual(["home/config.json", "example.ts", "agent.d.ts"].map(folder.read), ["{}", "mine", "mine"]);
});

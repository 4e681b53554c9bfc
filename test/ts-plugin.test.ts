import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { resultOf } from "../frontends/mcp/results.ts";
import { toolOfPlugin } from "../plugins/plugin-tool.ts";
import { readManifest } from "../plugins/typescript/manifest.ts";
import { Secrets } from "../runtime/secrets.ts";
import { tempFolder } from "./support/folder.ts";
import { withPlugin } from "./support/plugins.ts";
import { contents } from "./support/workplace.ts";

const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
const MANIFEST = { format: 1, name: "kit", version: "1.0.0", permissions: { read: ["in"], write: ["out"] } };
const MODULE = `
import { greeting } from "./words.ts";
const takes = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
const inputSchema = takes({ path: text });
const tool = (run: unknown, more = {}) => ({ description: "A test.", run, timeout: 20000, ...more });
const write = ({ path }) => agent.fs.writeText(path, "new");
const early = await agent.fs.writeText("out/early.txt", "").catch((error) => error.code);
let calls = 0;
export const tools = {
  greet: tool(({ who }) => ({ said: greeting + who }), { readOnly: true, inputSchema: takes({ who: text }) }),
  count: tool(() => ++calls),
  early: tool(() => early),
  read: tool(({ path }) => agent.fs.readText(path), { readOnly: true, inputSchema }),
  write: tool(write, { inputSchema }),
  peek: tool(write, { readOnly: true, inputSchema }),
  wipe: tool(write, { destructive: true, inputSchema }),
  run: tool(() => agent.run("touch", ["ran"])),
  env: tool(() => agent.env("HOME")),
  other: tool(() => agent.plugin("kit").call("count")),
  globals: tool(() => [typeof Deno, typeof process]),
  picture: tool(() => ({
    content: [{ type: "text", text: "a dot" }, { type: "image", data: Uint8Array.of(1, 2, 3), mimeType: "image/png" }],
    data: { width: 1 },
  }), { readOnly: true }),
  throws: tool(() => { throw new Error("no luck"); }),
  crash: tool(() => new Promise(() => setTimeout(() => { throw new Error("loose"); }))),
  loop: tool(() => { for (;;); }, { timeout: 0 }),
  hang: tool(() => agent.sleep(1e6), { timeout: 0 }),
  stuck: tool(() => new Promise(() => {})),
  slow: tool(() => agent.sleep(600).then(() => "woke")),
  pattern: tool(() => 1, { inputSchema: takes({ word: { ...text, pattern: "^(a+)+\\\\1$" } }) }),
  broken: { description: "It has no run." },
};`;
const FILES = { "in/a.txt": "a", "in/b.txt": "b", "out/old.txt": "old", "private.txt": "private" };

async function installed(module = MODULE) {
  using source = tempFolder({
    "plugin.json": JSON.stringify(MANIFEST),
    "mod.ts": module,
    "words.ts": `export const greeting: string = "Hello ";`,
  });
  return await withPlugin(source.path, FILES);
}

/** Makes the calls in one script, and gives each one's data, or its error's code and message. */
async function outcomes(place, calls, ...flags) {
  const { code, stdout, stderr } = await place.run(
    `for (const [tool, args] of ${JSON.stringify(calls)}) {
      const outcome = await agent.plugin("kit").call(tool, args).then((r) => r.data, (e) => e.code + ": " + e.message);
      console.log(JSON.stringify(outcome ?? null));
    }`,
    ...flags,
  );
  assert.equal(code, 0, stderr);
  return stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
}

test("a plugin's tools are listed, checked and called, once it is granted", async () => {
  using place = await installed();
  const listed = await place.agent("tools", "--allow-plugin=kit");
  assert.match(listed.stdout, /kit__greet/);
  assert.doesNotMatch(listed.stdout, /kit__broken/);
  assert.match(listed.stderr, /Cannot offer the tool "broken".*expected a function/);
  const greet = (...flags) => place.agent("call", "kit__greet", '{"who": "世界"}', ...flags);
  assert.equal((await greet("--allow-plugin=kit")).stdout, '{"said":"Hello 世界"}\n');
  const refused = await greet();
  assert.deepEqual([refused.code, /--allow-plugin=kit/.test(refused.stderr)], [3, true]);
  const [wrong, misspelt] = await outcomes(place, [["greet", { who: 1 }], ["greet", { who: "", woh: "" }]]);
  assert.match(wrong, /"who": expected string/);
  assert.match(misspelt, /no argument "woh"/);
});

test("a plugin has what was approved, not what the run or a later manifest has", async () => {
  using place = await installed();
  const [{ folder }] = JSON.parse(place.home.read("plugins/installed.json")).plugins;
  const greedy = { ...MANIFEST, permissions: { read: true, write: true, run: true, env: true } };
  Deno.writeTextFileSync(place.home.at("plugins", folder, "plugin.json"), JSON.stringify(greedy));
  place.work.link("in/link.txt", "../private.txt");
  const before = contents(place.work.path);
  const [read, early, globals, ...refused] = await outcomes(place, [
    ["read", { path: "in/a.txt" }],
    ["early"],
    ["globals"],
    ...["private.txt", "in/link.txt", "in/b.txt"].map((path) => ["read", { path }]),
    ["write", { path: "in/a.txt" }],
    ["peek", { path: "out/a.txt" }],
    ["wipe", { path: "out/old.txt" }],
    ["run"],
    ["env"],
    ["other"],
  ], "--deny-read=in/b.txt");
  assert.deepEqual([read, early, globals], ["a", "denied", ["undefined", "undefined"]]);
  assert.equal(refused.length, 9);
  for (const outcome of refused) assert.match(outcome, /^denied: /);
  assert.match(refused[0], /"kit" is not approved for it/);
  assert.deepEqual(contents(place.work.path), before);
});

test("a dry run changes nothing, and undo takes back what a plugin wrote", async () => {
  using place = await installed();
  const before = contents(place.work.path);
  const write = (...flags) =>
    place.agent("call", "kit__write", '{"path": "out/new.txt"}', "--allow-plugin=kit", ...flags);
  assert.match((await write("--dry-run")).stderr, /\[DRY-RUN\] call kit__write/);
  assert.deepEqual(contents(place.work.path), before);
  await write();
  assert.equal(place.work.read("out/new.txt"), "new");
  const runs = await place.history();
  assert.equal(runs.length, 2, "the plugin's calls belong to the run that used it");
  const undone = await place.agent("undo", "last", "--yes");
  assert.deepEqual(contents(place.work.path), before, undone.stderr);
});

test("a plugin that throws, crashes, loops or hangs fails that call alone", async () => {
  using place = await installed();
  const calls = ["count", "throws", "count", "crash", "count", "loop", "hang", "slow"].map((tool) => [tool]);
  const [one, thrown, two, crash, anew, loop, hang, slow, stuck, pattern, last] = await outcomes(
    place,
    [...calls, ["stuck"], ["pattern", { word: "a".repeat(60) + "!" }], ["count"]],
    "--timeout=300",
  );
  assert.deepEqual([one, two, anew, slow, last], [1, 2, 1, "woke", 1]);
  assert.match(thrown, /no luck\.\n {2}at mod.ts:\d+/);
  assert.match(crash, /^failed: .*loose/);
  for (const outcome of [loop, hang]) assert.match(outcome, /^timeout: Cannot finish kit__/);
  assert.match(stuck, /Cannot finish kit__stuck: it awaits a promise that nothing will settle/);
  assert.match(pattern, /Cannot check the arguments of kit__pattern.*timed out/);
});

test("a plugin that cannot load names the place, and the other tools stay", async () => {
  using place = await installed("export const tools = {\n  a: nope,\n};");
  const { code, stdout, stderr } = await place.agent("tools", "-A");
  assert.deepEqual([code, /fs_read/.test(stdout)], [0, true]);
  assert.match(stderr, /Cannot load the plugin "kit".*nope.*\n {2}at mod.ts:2/);
});

test("an MCP client gets a plugin's text, data, pictures, errors and questions", async () => {
  using place = await installed();
  const questions = [];
  await using peer = await place.serve(["--allow-plugin=kit"], (question) => questions.push(question) > 1);
  const greet = (await peer.client.listTools()).tools.find(({ name }) => name === "kit__greet");
  assert.deepEqual([greet.annotations.readOnlyHint, greet.inputSchema.required], [true, ["who"]]);
  const greeted = await peer.call("kit__greet", { who: "you" });
  assert.deepEqual([greeted.text, greeted.structuredContent.result], ['{"said":"Hello you"}', {
    said: "Hello you",
  }]);
  const picture = await peer.call("kit__picture", {});
  assert.deepEqual(picture.content, [
    { type: "text", text: "a dot" },
    { type: "image", data: "AQID", mimeType: "image/png" },
  ]);
  assert.deepEqual(picture.structuredContent.result, { width: 1 });
  assert.equal((await peer.call("kit__throws", {})).isError, true);

  const wipe = (more) => peer.call("kit__wipe", { path: "out/x.txt", ...more });
  assert.match((await wipe({ dry_run: true })).text, /^\[DRY-RUN\].*needs a yes/);
  assert.equal((await wipe()).structuredContent.error, "denied");
  assert.equal(existsSync(place.work.at("out/x.txt")), false);
  assert.match((await wipe()).text, /^\[ACTION\] call kit__wipe/);
  assert.equal(place.work.read("out/x.txt"), "new");
  assert.match(questions[0], /kit__wipe with \{"path":"out\/x.txt"\}/);
});

test("a plugin's answer is kept below the size at which clients hang up", async () => {
  const image = { type: "image", data: "A".repeat(5 << 20), mimeType: "image/png" };
  const text = "x".repeat(11 << 20);
  const result = { text, content: [{ type: "text", text }, image, image], data: text };
  const answer = await resultOf({ runId: "run", secrets: new Secrets() }, {
    tool: toolOfPlugin({ plugin: "kit", name: "big" }),
    result,
    profile: "program",
    actions: [],
    remarks: [],
  });
  assert.ok(JSON.stringify(answer).length < 10 << 20);
  assert.deepEqual(answer.content.map(({ type }) => type), ["text", "image", "text"]);
  assert.match(answer.content[2].text, /image is left out/);
});

test("a manifest may be saved loosely, and its mistakes are named", async () => {
  const read = async (text) => {
    using folder = tempFolder({ "kit/plugin.json": text, "kit/mod.ts": "", "other.ts": "" });
    return await readManifest(folder.at("kit"));
  };
  assert.equal((await read(`\uFEFF// mine\r\n${JSON.stringify(MANIFEST)}`)).module, "mod.ts");
  for (
    const [change, message] of [
      [{ format: 2 }, /Update Deskhand/],
      [{ name: "a__b" }, /"name" does not fit/],
      [{ version: undefined }, /"version" is missing/],
      [{ permissions: { reed: true } }, /nearest is "read"/],
      [{ permissions: { plugin: true } }, /cannot use other plugins/],
      [{ module: "../other.ts" }, /not a file in that folder/],
    ]
  ) await assert.rejects(read(JSON.stringify({ ...MANIFEST, ...change })), message);
});

test("a model needs a yes to change git's own files through a plugin, and a script does not", async () => {
  using place = await installed();
  const path = "out/.git/hooks/pre-commit";
  await using peer = await place.serve(["--allow-plugin"]);
  assert.match((await peer.call("kit__write", { path })).text, /git's own files.*--yes=command/);
  assert.ok(!existsSync(place.work.at(path)));
  assert.ok(!(await peer.call("kit__write", { path: "out/plain.txt" })).isError);
  await outcomes(place, [["write", { path }]]);
  assert.equal(place.work.read(path), "new");
});

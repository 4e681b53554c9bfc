import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { createAgent } from "../mod.ts";
import { listServerTools, openMcpPlugin } from "../plugins/mcp/plugin.ts";
import { parseConfig } from "../runtime/config/parse.ts";
import { typosquatWarning } from "../runtime/config/typosquats.ts";
import { findTool } from "../runtime/validate.ts";
import { openSession } from "../session/session.ts";
import { callObserved } from "../tools/observed.ts";
import { renderCall } from "../tools/render.ts";
import { ODD_NAMES, serveHttp } from "./fixtures/mcp-client/server.ts";
import { runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { isRunning, readUntil, waitUntil } from "./support/processes.ts";

const SERVER = fileURLToPath(new URL("fixtures/mcp-client/server.ts", import.meta.url));
const never = new AbortController().signal;
const stdio = (...faults) => ({
  command: Deno.execPath(),
  args: ["run", "-A", "--no-config", SERVER, ...faults],
});
const serversOf = (mcpServers) =>
  parseConfig(JSON.stringify({ mcpServers }), `${Deno.cwd()}/config.json`).mcpServers;

function setUp(servers, { timeout, ...options } = {}, open = createAgent) {
  const notices = [];
  const opened = open({
    permissions: { allow: { plugin: true } },
    plugins: { servers: serversOf(servers), timeout },
    onNotice: (line) => notices.push(line),
    ...options,
  });
  return Object.assign(opened, { notices });
}

function withEnv(variables) {
  const before = Deno.env.toObject();
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
  return {
    [Symbol.dispose]() {
      for (const name in variables) name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
    },
  };
}

Deno.test("tools, resources and prompts work, through every page", async () => {
  await using agent = setUp({ fix: stdio() });
  const fix = agent.plugin("fix");
  assert.deepEqual(await fix.call("echo", { word: "hé" }), {
    text: "hé",
    content: [{ type: "text", text: "hé" }],
    data: { word: "hé" },
  });
  assert.ok((await fix.tools()).some(({ name }) => name === "a.b"));
  assert.deepEqual((await fix.resources()).map(({ name }) => name), ["a", "b"]);
  assert.equal((await fix.readResource("note://a")).text, "text of note://a");
  assert.deepEqual(await fix.prompts(), [{ name: "greet" }]);
  assert.equal((await fix.prompt("greet", { who: "Ann" })).text, "Hello Ann");
  await assert.rejects(fix.call("fail"), /Cannot call "fail" of the plugin "fix": it answered "no \\u001b/);
  await assert.rejects(fix.call("ecko"), /nearest is fix__echo/);
  const counts = await Promise.all([1, 2, 3].map(() => fix.call("count")));
  assert.deepEqual(counts.map(({ text }) => text), ["1", "2", "3"]);
});

for (const [type, path] of [["http", "/mcp"], ["sse", "/sse"], [undefined, "/sse"]]) {
  Deno.test(`a server of type ${type} at ${path} gets its headers, and is connected again`, async () => {
    using _ = withEnv({ FIX_WORD: "open-sesame" });
    await using http = serveHttp("open-sesame");
    const web = { type, url: http.origin + path };
    await using agent = setUp({
      web: { ...web, headers: { Authorization: "Bearer ${env:FIX_WORD}" } },
      bare: web,
    });
    assert.equal((await agent.plugin("web").call("count")).text, "1");
    await assert.rejects(agent.plugin("bare").tools(), /HTTP status 401\. Check its "url" and "headers"/);
    if (path === "/mcp") http.restart();
    await assert.rejects(agent.plugin("web").call("crash"), /was not repeated/);
    assert.equal((await agent.plugin("web").call("count")).text, "2");
  });
}

for (const path of ["/mcp", "/sse"]) {
  Deno.test(`a call fails when its server at ${path} is killed`, async () => {
    const { command, args } = stdio("http");
    await using child = new Deno.Command(command, { args, stdout: "piped" }).spawn();
    const url = (await readUntil(child.stdout, "\n")).trim() + path;
    await child.stdout.cancel();
    await using agent = setUp({ web: { url, headers: { Authorization: "Bearer word" } } }, {
      onNotice: (line) => line.startsWith("[PROGRESS]") && child.kill("SIGKILL"),
    });
    await assert.rejects(agent.plugin("web").call("hang"), /the connection broke\. .*not repeated/);
  });
}

Deno.test("only the plugin in use starts, and only with its grant", async () => {
  using folder = tempFolder();
  const marker = { command: "touch", args: [folder.at("started")] };
  await using session = setUp({ fix: stdio(), other: marker, off: { ...marker, disabled: true } }, {
    permissions: { allow: { plugin: ["fix", "off"] } },
  }, openSession);
  assert.ok((await session.tools()).some(({ name }) => name === "fix__echo"));
  assert.ok((await session.tools("fs_read")).every(({ name }) => !name.includes("__")));
  await assert.rejects(session.call("other__x", {}), /Add --allow-plugin=other/);
  await assert.rejects(session.call("plugin_prompts", { plugin: "other" }), { code: "denied" });
  await assert.rejects(session.call("off__x", {}), /the config disables it/);
  await assert.rejects(session.call("fx__echo", {}), /the nearest: "fix"/);
  assert.deepEqual([...Deno.readDirSync(folder.path)], []);
});

Deno.test("noise, a BOM, a malformed tool, an endless list and a dead server leave the rest working", async () => {
  const faults = ["bom", "noise", "malformed", "endless", "dies"];
  await using session = setUp(
    Object.fromEntries(faults.map((fault) => [fault, stdio(fault)])),
    {},
    openSession,
  );
  const names = (await session.tools()).map(({ name }) => name).filter((name) => name.endsWith("__echo"));
  assert.deepEqual(names, faults.slice(0, -1).map((fault) => `${fault}__echo`));
  for (
    const notice of [
      /Left out "broken"/,
      /"endless": the list does not end/,
      /Cannot start the plugin "dies"/,
    ]
  ) {
    assert.match(session.notices.join("\n"), notice);
  }
});

Deno.test("a failed start shows the command, the cause and stderr, without secrets", async () => {
  using _ = withEnv({ FIX_WORD: "open-sesame" });
  await using agent = setUp({
    dies: { ...stdio("dies"), env: { KEY: "${FIX_WORD}" } },
    absent: { command: "no-such-program-here" },
    unset: { ...stdio(), env: { A: "${FIX_UNSET}" } },
    input: { ...stdio(), env: { A: "${input:key}" } },
  });
  await assert.rejects(
    agent.plugin("dies").tools(),
    /exited with code 3\..*\n {2}command: .*server\.ts dies\n[^]*\| bad key \[secret\]$/,
  );
  await assert.rejects(agent.plugin("absent").tools(), /not found[^]*command: no-such-program-here/);
  await assert.rejects(agent.plugin("unset").tools(), /FIX_UNSET, which is not set/);
  await assert.rejects(agent.plugin("input").tools(), /nothing here asks for \$\{input:key\}/);
  await using hasty = setUp({ mute: stdio("mute") }, { timeout: 50 });
  await assert.rejects(hasty.plugin("mute").tools(), /no answer in 50 ms \("mcp_timeout_ms"/);
});

Deno.test("a child gets the desktop's variables and its own, but no keys", async () => {
  const desktop = { DISPLAY: ":987", DBUS_SESSION_BUS_ADDRESS: "disabled:" };
  using _ = withEnv({ ...desktop, OPENAI_API_KEY: "sk-1", MINE: "sk-2", FIX_WORD: "open-sesame" });
  const env = { A: "${FIX_WORD}", B: "${FIX_UNSET:-plain}" };
  await using session = setUp({ fix: { ...stdio(), env } }, { hiddenEnv: ["MINE"] }, openSession);
  const tool = findTool(await session.tools("fix__env"), "fix__env");
  const observed = await callObserved(session, { tool, args: {} }, {});
  assert.equal(observed.result.data.A, "open-sesame");
  const { data } = renderCall(observed, session.secrets).structured;
  const wanted = { ...desktop, A: "[secret]", B: "plain", OPENAI_API_KEY: undefined, MINE: undefined };
  for (const name in wanted) assert.equal(data[name], wanted[name], name);
});

Deno.test("progress is shown and extends the timeout; silence ends the call", async () => {
  await using http = serveHttp("word");
  const web = { url: `${http.origin}/mcp`, headers: { Authorization: "Bearer word" } };
  await using agent = setUp({ web }, { timeout: 1500 });
  assert.equal((await agent.plugin("web").call("slow", { steps: 20 })).text, "done");
  assert.ok(agent.notices.includes('[PROGRESS] "web" 3/20 "working"'));
  await assert.rejects(agent.plugin("web").call("hang"), {
    code: "timeout",
    message: /no answer in 1500 ms/,
  });
});

Deno.test("a call that only ever reports progress ends, and ordinary settings are no secrets", async () => {
  using _ = withEnv({ DB_USER: "admin" });
  await using http = serveHttp("word");
  const web = { url: `${http.origin}/mcp`, headers: { Authorization: "Bearer word", user: "${DB_USER}" } };
  await using session = setUp({ web }, { timeout: 1000 }, openSession);
  await assert.rejects(session.call("web__slow", { steps: 1000 }), {
    code: "timeout",
    message: /progress after 30 s/,
  });
  assert.equal(session.redact("the admin said the word"), "the admin said the [secret]");
});

Deno.test("a stopped call is cancelled at the server, which stays up", async () => {
  const stopper = new AbortController();
  const onNotice = () => stopper.abort(new Error("enough"));
  await using session = setUp({ fix: stdio() }, { onNotice }, openSession);
  await session.call("fix__count", {}, { signal: stopper.signal });
  await assert.rejects(session.call("fix__hang", {}, { signal: stopper.signal }), /enough/);
  assert.equal((await session.call("fix__cancelled", {})).text, "1");
});

Deno.test("a crashed server restarts with back-off, and its call is not repeated", async () => {
  using folder = tempFolder();
  await using agent = setUp({ fix: stdio() });
  const fix = agent.plugin("fix");
  for (const _ of [1, 2]) {
    await assert.rejects(fix.call("crash", { log: folder.at("log") }), /exited with code 7\. .*not repeated/);
  }
  assert.equal((await fix.call("count")).text, "1");
  assert.equal(folder.read("log"), "called\ncalled\n");
  assert.deepEqual(agent.notices.join().match(/again in \d+/g), ["again in 100", "again in 400"]);
  await assert.rejects(fix.call("huge"), /a message over 10 MiB/);
  assert.equal((await fix.call("echo", { word: "back" })).text, "back");
});

Deno.test("annotations decide on dry runs and on a yes", async () => {
  const lines = [];
  await using session = setUp({ fix: stdio() }, { onAction: (line) => lines.push(line) }, openSession);
  assert.deepEqual(await session.call("fix__count", { a: "b" }, { dryRun: true }), { text: "", content: [] });
  assert.deepEqual(lines, ['[DRY-RUN] call "count" of the plugin "fix" with {"a":"b"}']);
  assert.equal((await session.call("fix__echo", { word: "read" }, { dryRun: true })).text, "read");
  assert.equal((await session.call("fix__count", {})).text, "1");
  await assert.rejects(session.call("fix__wipe", {}), /destructive.*--yes/);
  assert.equal((await session.call("fix__wipe", {}, { confirm: () => Promise.resolve(true) })).text, "wipe");
});

Deno.test("a change that is not marked as harmless needs a yes if a model chose it", async () => {
  await using session = setUp({ fix: stdio() }, {}, openSession);
  assert.equal((await session.call("fix__change", {})).text, "change");
  await assert.rejects(session.call("fix__change", {}, { chosenByModel: true }), /--yes=plugin/);
  assert.equal((await session.call("fix__count", {}, { chosenByModel: true })).text, "1");
});

Deno.test("an older server works, whatever it does at the question about its revisions", async () => {
  await using agent = setUp({ exits: stdio("exits-at-unknown"), silent: stdio("ignores-unknown") });
  for (const name of ["exits", "silent"]) assert.equal((await agent.plugin(name).call("count")).text, "1");
});

Deno.test("an argument named timeout is the plugin's own", async () => {
  await using session = setUp({ fix: stdio() }, {}, openSession);
  const timeout = { valueOf: "no number", toString: "nor text" };
  assert.deepEqual((await session.call("fix__echo", { timeout })).data, { timeout });
});

Deno.test("names are made to fit without collisions, and both spellings work", async () => {
  await using session = setUp({ "my fix": stdio(), my_fix: stdio(), my__fix: stdio() }, {}, openSession);
  const tools = await session.tools();
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length);
  for (const { name } of tools) assert.match(name, /^[A-Za-z0-9_-]{1,64}$/);
  for (const own of ODD_NAMES) {
    for (const plugin of ["my fix", "my__fix"]) {
      const { name } = tools.find((tool) => tool.plugin?.name === plugin && tool.plugin.tool === own);
      for (const spelling of [name, `${plugin}__${own}`]) {
        assert.equal((await session.call(spelling, {})).text, own);
      }
    }
  }
});

Deno.test("tools are approved at each start and when they change", async () => {
  const [server] = serversOf({ fix: stdio() });
  const seen = [];
  const answers = [false, true, true];
  const approve = async (tools, confirm) => {
    seen.push(tools);
    if (!await confirm("use them")) throw new Error("not approved");
  };
  const plugin = openMcpPlugin({ kind: "mcp", name: "fix", server, approve }, {
    confirm: () => Promise.resolve(answers.shift()),
  });
  try {
    await assert.rejects(plugin.tools(never), /not approved/);
    await (await plugin.connection(never)).call("grow", {}, never);
    assert.equal((await plugin.tools(never)).at(-1).name, "fix__grown");
    assert.equal(seen.length, 3);
    assert.deepEqual(seen[0], await listServerTools(server, never));
  } finally {
    await plugin.close();
  }
});

Deno.test("closing ends children and grandchildren", async () => {
  await using agent = setUp({ fix: stdio() });
  const { pids } = (await agent.plugin("fix").call("spawn")).data;
  assert.deepEqual(pids.map(isRunning), [true, true, true]);
  await agent.close();
  assert.deepEqual(pids.filter(isRunning), []);
});

Deno.test("nothing outlives a kill -9", async () => {
  using folder = tempFolder({
    "config.json": JSON.stringify({ mcpServers: { fix: stdio() } }),
    "task.ts": `const fix = agent.plugin("fix");
      console.log((await fix.call("spawn")).data.pids.join(" "), "end");
      await fix.call("hang");`,
  });
  const child = spawnAgent(["--config", "config.json", "--allow-plugin=fix", "task.ts"], {
    cwd: folder.path,
  });
  const pids = (await readUntil(child.stdout, "end")).match(/\d+/g).map(Number);
  assert.deepEqual(pids.map(isRunning), [true, true, true]);
  child.kill("SIGKILL");
  await Promise.all([child.status, child.stdout.cancel(), child.stderr.cancel()]);
  await waitUntil("see them end", () => !pids.some(isRunning));
});

Deno.test("agent tools and agent call reach plugins with no display, and calls are journaled", async () => {
  const config = { mcpServers: { fix: { ...stdio(), autoApprove: ["wipe"] } } };
  using home = tempFolder({ "config.json": JSON.stringify(config) });
  const run = (...args) =>
    runAgent(args, { home: home.path, env: { DISPLAY: "", DBUS_SESSION_BUS_ADDRESS: "" } });
  assert.match((await run("tools")).stderr, /Not listed without --allow-plugin: "fix"/);
  assert.match((await run("tools", "--allow-plugin")).stdout, /^fix__echo +Does echo\.$/m);
  assert.match((await run("tools", "fix__echo", "--allow-plugin")).stdout, /word\? +string/);
  const { stdout, stderr } = await run("call", "fix__count", "--allow-plugin=fix");
  assert.equal(stdout, "1\n");
  assert.match(stderr, /no effect: autoApprove/);
  assert.match((await run("history", "last")).stdout, /call "count" of the plugin "fix"/);
});

Deno.test("npm's impostors are warned of and never started", async () => {
  const warns = (command, ...args) => Boolean(typosquatWarning(serversOf({ a: { command, args } })[0]));
  assert.ok(warns("npx", "-y", "mcp-server-git@latest"));
  assert.ok(warns("cmd", "/c", "npx mcp-server-fetch"));
  assert.ok(warns("deno", "run", "npm:mcp-server-postgres"));
  assert.ok(!warns("uvx", "mcp-server-git"));
  assert.ok(!warns("npx", "@scope/mcp-server-github"));
  // There is no such npx, so nothing could be installed even if the refusal failed.
  const config = { mcpServers: { git: { command: "./npx", args: ["mcp-server-git"] } } };
  using home = tempFolder({ "config.json": JSON.stringify(config) });
  assert.match((await runAgent(["tools"], { home: home.path })).stderr, /reported as malicious/);
  assert.equal((await runAgent(["call", "git__log", "--allow-plugin"], { home: home.path })).code, 3);
});

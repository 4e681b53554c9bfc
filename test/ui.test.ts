// What the page's server answers, and what it does to the config. test/gui/ui.test.ts drives the page itself.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { homedir } from "node:os";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { describeCall } from "../frontends/report/wording.ts";
import { Draft } from "../frontends/ui/draft.ts";
import { hideKeys, restoreKeys } from "../frontends/ui/keys.ts";
import { sessionTools } from "../session/tools.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { call, refuse, scriptedModel } from "./support/model.ts";
import { startUi } from "./support/page.ts";

const CONFIG = "home/config.json";
const MODEL = { provider: "", name: "new", baseUrl: "http://127.0.0.1:9/v1", apiKeyEnv: "MY_KEY" };

const FLAT = `// My settings 设置
{
  "model_provider": "openai", // for now
  "model_name": "gpt-4o",
  /* never the key itself */
  "api_key_env": "AI_AGENT_API_KEY",
  "base_url": "https://api.openai.com/v1",
  "max_turns": 40,
  "permissions": {
    "allow_read": [
      "./a", // first
      "./b" // second
    ]
  },
  "mcp_servers": [
    { "name": "filesystem", "command": "npx", "args": ["-y", "./workspace"] }
  ]
}
`;
const NESTED = `{
	"model": { "endpoint": "http://localhost:11434", "name": "qwen2.5-vl:7b" }, // local
	"mcp_servers": {
		"filesystem": { "command": "mcp-server-filesystem", "args": ["-y", "./workspace"] }
	}
}`;

/** Saves on each page. Every change names the revision that the one before gave. */
async function changeAll({ ask }) {
  await ask("model/save", { model: MODEL, revision: (await ask("model")).revision });
  const rules = await ask("permissions");
  rules.allow.read = ["./b", "~/文件"];
  rules.deny.clipboard = true;
  const revision = await ask("permissions/save", rules);
  await ask("plugins/set-up", { name: "filesystem", revision, args: ["-y", "./other"] });
}

Deno.test("the server wants its token, its own Host and its own Origin", async () => {
  await using ui = await startUi();
  const { authorization, origin } = ui;
  const status = (method, path, headers, body = "{}") =>
    new Promise((resolve, reject) => {
      request(`${origin}/${path}`, { method, headers, agent: false }, (response) => {
        response.resume().on("end", () => resolve(response.statusCode));
      }).on("error", reject).end(method === "GET" ? undefined : body);
    });
  assert.match(origin, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.equal(await status("POST", "model", { authorization, origin }), 200);
  assert.equal(await status("POST", "model", {}), 401);
  assert.equal(await status("POST", "model", { authorization: `${authorization}0` }), 401);
  assert.equal(await status("POST", "model", { authorization, origin: "http://other.test" }), 403);
  assert.equal(await status("POST", "model", { authorization, origin: "null" }), 403);
  assert.equal(await status("GET", "", { host: `other.test:${new URL(origin).port}` }), 403);
  assert.equal(await status("GET", "model", {}), 404);
  assert.equal(await status("GET", "..%2Fserver.ts", {}), 404);
  assert.equal(await status("POST", "model", { authorization }, "{"), 400);
  assert.equal(await status("POST", "model/save", { authorization }), 422);

  await runAgent(["call", "fs_read", '{"path":"none"}'], ui.place);
  const report = await ui.ask("runs/report", { id: "last" });
  assert.deepEqual([await status("GET", report, {}), await status("GET", report, {})], [200, 404]);

  const second = await runAgent(["ui", "--port", new URL(origin).port]);
  assert.match(second.stderr, /another program uses it/);
});

Deno.test("a save keeps the comments, spelling, line ends and encoding, and the link to the file", async () => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  await using ui = await startUi({ "设置 dir/real.json": saved(FLAT), "home/other": "" });
  const real = ui.folder.at("设置 dir/real.json");
  ui.folder.link(CONFIG, real);
  Deno.chmodSync(real, 0o640);
  const before = Deno.statSync(real);
  await ui.ask("permissions/save", await ui.ask("permissions"));
  assert.equal(ui.folder.read(CONFIG), saved(FLAT));
  // A new file took its place, so no reader saw half of it.
  assert.notEqual(Deno.statSync(real).ino, before.ino);

  await changeAll(ui);
  const expected = `// My settings 设置
{
  // for now
  "model_name": "new",
  /* never the key itself */
  "api_key_env": "MY_KEY",
  "base_url": "http://127.0.0.1:9/v1",
  "max_turns": 40,
  "permissions": {
    "allow_read": [
      // first
      "./b", // second
      "~/文件"
    ],
    "deny_clipboard": true
  },
  "mcp_servers": [
    { "name": "filesystem", "command": "npx", "args": ["-y", "./other"] }
  ]
}
`;
  assert.equal(ui.folder.read("设置 dir/real.json"), saved(expected));
  assert.equal(Deno.statSync(real).mode, before.mode);
  assert.deepEqual(readdirSync(ui.folder.at("设置 dir")), ["real.json"]);

  Deno.writeFileSync(real, Buffer.from(`\uFEFF${NESTED}`, "utf16le"));
  await changeAll(ui);
  assert.equal(
    Buffer.from(Deno.readFileSync(real)).toString("utf16le"),
    `\uFEFF{
	"model": { "endpoint": "http://127.0.0.1:9/v1", "name": "new", "api_key_env": "MY_KEY" }, // local
	"mcp_servers": {
		"filesystem": { "command": "mcp-server-filesystem", "args": ["-y", "./other"] }
	},
	"permissions": {
		"allow": {
			"read": ["./b", "~/文件"]
		},
		"deny": {
			"clipboard": true
		}
	}
}`,
  );
});

Deno.test("a bad value, a config that changed meanwhile and a dry run leave the file alone", async () => {
  await using ui = await startUi({ [CONFIG]: NESTED });
  const { revision } = await ui.ask("model");
  const save = (change) => ui.ask("model/save", { model: { ...MODEL, ...change }, revision });
  await assert.rejects(save({ baseUrl: "localhost" }), /Cannot use these settings: .*http:\/\//);
  await assert.rejects(save({ apiKeyEnv: "sk-pasted" }), ({ message }) => !message.includes("sk-pasted"));
  assert.equal(ui.folder.read(CONFIG), NESTED);
  Deno.writeTextFileSync(ui.folder.at(CONFIG), FLAT);
  await assert.rejects(save(), /has changed since this page read it/);
  assert.equal(ui.folder.read(CONFIG), FLAT);
  Deno.writeTextFileSync(ui.folder.at(CONFIG), "{\n oops");
  await assert.rejects(ui.ask("model"), /line 2/);

  await using dry = await startUi({ [CONFIG]: NESTED }, { args: ["--dry-run"] });
  await assert.rejects(changeAll(dry), /dry run/);
  assert.equal(dry.folder.read(CONFIG), NESTED);
});

Deno.test("no key reaches the page, and each survives a change to its server", async () => {
  await using model = scriptedModel([], { key: "another" });
  const local = { command: "server", args: ["--api-key", "sk-argument"], env: { TOKEN: "sk-variable" } };
  const remote = { url: "http://127.0.0.1:9/sk-path", headers: { authorization: "Bearer sk-header" } };
  const config = JSON.stringify({ mcpServers: { local, remote } });
  await using ui = await startUi({ [CONFIG]: config }, { env: { MY_KEY: "sk-of-the-model" } });
  const refusal = await ui.ask("model/test", { model: { ...MODEL, baseUrl: model.url } }).catch(String);
  assert.match(refusal, /Incorrect API key/);
  const answers = await Promise.all(["plugins", "model", "permissions"].map((name) => ui.ask(name)));
  assert.doesNotMatch(JSON.stringify([refusal, answers]), /\bsk-/);

  const [{ installed: [{ settings }], revision }] = answers;
  const [args, variables] = [["-v", ...settings.args], [...settings.variables, "MORE"]];
  await ui.ask("plugins/set-up", { name: "local", revision, args, variables });
  assert.deepEqual(JSON.parse(ui.folder.read(CONFIG)).mcpServers, {
    local: { ...local, args: ["-v", ...local.args], env: { ...local.env, MORE: "${MORE}" } },
    remote,
  });
});

Deno.test("a refusal names each field that is wrong, and no key of the config", async () => {
  await using model = scriptedModel([], { key: "sk-right" });
  await using ui = await startUi();
  const { revision } = await ui.ask("model");
  const wrongFields = (action, body) =>
    ui.ask(action, { ...body, revision }).then(assert.fail, ({ message, fields }) => {
      assert.doesNotMatch(message, /base_url|api_key_env|sk-/);
      return Object.keys(fields);
    });
  for (const action of ["model/save", "model/test"]) {
    const wrong = (change) => wrongFields(action, { model: { ...MODEL, ...change } });
    assert.deepEqual(await wrong({ name: " ", baseUrl: "" }), ["name", "baseUrl"]);
    assert.deepEqual(await wrong({ provider: "azure", baseUrl: "" }), ["baseUrl"]);
    assert.deepEqual(await wrong({ baseUrl: "localhost:9" }), ["baseUrl"]);
    assert.deepEqual(await wrong({ baseUrl: "http://127.0.0.1:9/?key=sk-1" }), ["baseUrl"]);
    assert.deepEqual(await wrong({ apiKeyEnv: "sk-pasted" }), ["apiKeyEnv"]);
  }
  const rules = { allow: { net: ["a/b"] }, deny: { read: ["*.pem"] } };
  assert.deepEqual(await wrongFields("permissions/save", rules), ["allow.net", "deny.read"]);
  assert.deepEqual(await wrongFields("plugins/set-up", { name: "filesystem", args: ["none"] }), ["args"]);
  assert.deepEqual(await wrongFields("plugins/set-up", { name: "git", variables: ["A=sk-1"] }), [
    "variables",
  ]);
  const keyless = { ...MODEL, baseUrl: model.url, apiKeyEnv: "" };
  await assert.rejects(ui.ask("model/test", { model: keyless }), /under Key variable/);
  await ui.ask("model/save", { model: { ...MODEL, provider: "LM Studio", baseUrl: "" }, revision });
});

Deno.test("a denial that names nothing is saved with a warning, wherever its path lies", async () => {
  await using ui = await startUi({ "there/a": "", [CONFIG]: NESTED }, {
    env: { DISPLAY: "", WAYLAND_DISPLAY: "" },
  });
  const warningsFor = async (deny) => {
    await ui.ask("permissions/save", { ...await ui.ask("permissions"), deny });
    return await ui.ask("permissions/warnings");
  };
  const right = { read: ["../THERE"], write: ["../there"], app: ["sh"], run: ["sh"], plugin: ["filesystem"] };
  assert.deepEqual(await warningsFor(right), {});
  const wrong = Object.keys(right).map((
    kind,
  ) => [kind, [["read", "write"].includes(kind) ? "/no-such" : "no-such"]]);
  const warnings = await warningsFor(Object.fromEntries(wrong));
  for (const kind of Object.keys(right)) {
    assert.match(warnings[`deny.${kind}`], /^Warning: the denied .*no-such/);
  }
});

Deno.test("a folder may be typed with ~, a variable or quotes", async () => {
  using home = tempFolder({ "my work/a": "" });
  const config = JSON.stringify({ mcpServers: { own: { command: "server", args: ["~/old"] } } });
  // The program's own modules are cached below the real home folder.
  const DENO_DIR = Deno.env.get("DENO_DIR") ?? `${homedir()}/.cache/deno`;
  await using ui = await startUi({ [CONFIG]: config }, { env: { HOME: home.path, DENO_DIR } });
  const { revision } = await ui.ask("plugins");
  for (const typed of ["~/my work", "~/my work/", "$HOME/my work", '"~/my work"']) {
    const { ask } = await ui.ask("plugins/set-up", { name: "filesystem", revision, args: [typed] });
    assert.ok(ask.details.includes(`runs with "${home.at("my work")}"`), ask.details.join("\n"));
  }
  await ui.ask("plugins/set-up", { name: "own", revision, args: ["~/old", "~/new", "~x"] });
  assert.deepEqual(JSON.parse(ui.folder.read(CONFIG)).mcpServers.own.args, ["~/old", home.at("new"), "~x"]);
});

Deno.test("a plugin's grant goes with the plugin, by the page and by the command", async () => {
  const permissions = { allow: { plugin: ["git", "other", "own"] }, allow_plugin: "git", deny_plugin: ["x"] };
  const config = JSON.stringify({ permissions, mcpServers: { own: { command: "server" } } });
  await using ui = await startUi({ [CONFIG]: config });
  const agent = (...args) => runAgent(["plugin", ...args], ui.place);
  const change = async (verb, name) =>
    ui.ask(`plugins/${verb}`, { name, revision: (await ui.ask("plugins")).revision });
  const granted = async () => (await ui.ask("permissions")).allow.plugin;
  assert.match(await change("remove", "own"), /no longer allows/);
  assert.deepEqual(await granted(), ["git", "other"]);
  await agent("install", "git", "--yes");
  await change("remove", "git");
  assert.deepEqual(await granted(), ["other"]);

  await agent("install", "git", "--yes");
  await change("allow", "git");
  await agent("remove", "git", "--dry-run");
  assert.deepEqual(await granted(), ["other", "git"]);
  assert.equal((await agent("remove", "git")).stdout, "Removed git. The config no longer allows it.\n");
  assert.deepEqual([await granted(), (await ui.ask("permissions")).deny.plugin], [["other"], ["x"]]);

  Deno.writeTextFileSync(ui.folder.at(CONFIG), '{ "permissions": { "allow_plugin": true } }');
  await agent("install", "git", "--yes");
  assert.match((await agent("remove", "git")).stdout, /allows all plugins/);
});

Deno.test("the list of runs, the report and history agree on the calls, the time and the words", async () => {
  const env = { TZ: "Asia/Kolkata", DISPLAY: "", WAYLAND_DISPLAY: "" };
  await using model = scriptedModel([call("fs_read", { path: "none" }), refuse(400, "No.")]);
  const script = `await agent.step("try", async () => {
    await agent.app("editor").getByRole("button", { name: "Save" }).click().catch(() => {});
    await agent.fs.move("a", "b").catch(() => {});
    await agent.fs.readText("none");
  });`;
  await using ui = await startUi({ "task.ts": script }, { env });
  const agent = (...args) => runAgent(args, { ...ui.place, env });
  async function check(calls, failures) {
    const [run] = await ui.ask("runs");
    const report = await (await fetch(`${ui.origin}/${await ui.ask("runs/report", run)}`)).text();
    const { stdout: history } = await agent("history", "last");
    const time = new Date(Date.parse(run.started) + 330 * 60_000).toISOString().slice(0, 19).replace(
      "T",
      " ",
    );
    assert.deepEqual([run.toolCalls, run.localTime], [calls, time]);
    assert.ok(report.includes(`${time} UTC+05:30`));
    assert.ok(
      report.includes(`Calls</dt><dd>${calls}</dd></div><div><dt>Failed calls</dt><dd>${failures.length}<`),
    );
    assert.match(history, new RegExp(`${time} +${run.status} +${calls} `));
    for (const phrase of failures) {
      assert.ok(history.includes(`${phrase} => Cannot`), history);
      assert.ok(report.includes(`<span class="what">${phrase.replaceAll('"', "&#34;")}</span>`), phrase);
    }
    assert.doesNotMatch(history, /\{"/);
  }
  await agent("run", "task.ts");
  await check(3, ['click button "Save" in editor', 'move "a" to "b"', 'read "none"']);
  await agent("do", "read it", ...model.flags, "--allow-read=.");
  // A task begins by listing the granted folder.
  await check(2, ['read "none"']);
});

Deno.test("every tool has words for a call of it, whatever its arguments are", () => {
  for (const { name: tool } of sessionTools({ timeout: 1 })) {
    for (const args of [null, "text", { path: {}, role: 1, within: "x", keys: [null] }]) {
      assert.doesNotMatch(describeCall({ tool, arguments: args }), /^call |[{[\]_]|undefined/, tool);
    }
  }
  assert.equal(describeCall({ tool: "git__status" }), 'call "status" of the plugin "git"');
});

Deno.test("keys are found in the usual forms of an argument", () => {
  const args = [
    "--token=a",
    "-e",
    "API_KEY=b",
    "Authorization: Bearer c",
    "db://me:d@host/x",
    "--key",
    "${K}",
  ];
  const { masked, keys } = hideKeys(args);
  assert.deepEqual(keys, ["a", "b", "Bearer c", "me:d"]);
  assert.deepEqual(restoreKeys(masked, args), args);
});

Deno.test("any edit of any layout gives the wanted data, with every comment", () => {
  const gaps = fc.array(fc.constantFrom("", " ", "\n  ", "\r\n", " /* #, */", " // #]\n"), { minLength: 7 });
  const list = fc.array(fc.constantFrom("a", "b", "//", "*/"), { maxLength: 3 });
  const key = fc.constantFrom("x", "y", "z");
  const edits = fc.array(fc.tuple(key, fc.option(fc.oneof(list, fc.boolean()))), { maxLength: 4 });
  const data = fc.dictionary(key, fc.oneof(list, fc.boolean()), { noNullPrototype: true });
  const comments = (text) => text.match(/#\d+/g) ?? [];
  const property = fc.property(data, edits, gaps, fc.boolean(), (start, edits, gaps, trailing) => {
    let count = 0;
    const gap = () => gaps[count % gaps.length].replace("#", `#${count++}`);
    const json = JSON.stringify(start).replace(/(?<![[{])[\]}]/g, trailing ? ",$&" : "$&");
    const text = json.replace(/[[\]{}:,]/g, (sign) => gap() + sign + gap());
    const [draft, wanted, errors] = [new Draft(text), { ...start }, []];
    for (const [name, value] of edits) {
      if (value === null) draft.remove([name]);
      else Array.isArray(value) ? draft.setList([name], value) : draft.set([name], value);
      value === null ? delete wanted[name] : wanted[name] = value;
    }
    assert.deepEqual([parse(draft.text, errors, { allowTrailingComma: true }), errors], [wanted, []]);
    assert.deepEqual(comments(draft.text), comments(text));
  });
  fc.assert(property, { seed: 8, numRuns: 1000 });
});

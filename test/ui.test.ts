// What the page's server answers, and what it does to the config. test/gui/ui.test.ts drives the page itself.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { Draft } from "../frontends/ui/draft.ts";
import { hideKeys, restoreKeys } from "../frontends/ui/keys.ts";
import { runAgent } from "./support/cli.ts";
import { scriptedModel } from "./support/model.ts";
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

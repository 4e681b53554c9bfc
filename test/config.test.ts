import assert from "node:assert/strict";
import { loadConfig } from "../runtime/config/config.ts";
import { parseConfig } from "../runtime/config/parse.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";

const parse = (data) =>
  parseConfig(typeof data === "string" ? data : JSON.stringify(data), "/etc/x/config.json");

Deno.test("config: the flat, nested and pasted spellings come to one shape", () => {
  const server = { command: "./bin/files", args: ["./workspace"] };
  const url = "http://localhost:1/v1";
  const flat = parse({
    model_name: "m",
    base_url: url,
    api_key_env: "MY_KEY",
    mcp_servers: [{ name: "files", ...server }],
  });
  for (const key of ["mcp_servers", "mcpServers", "servers"]) {
    assert.deepEqual(
      parse({ model: { name: "m", endpoint: url, api_key_env: "MY_KEY" }, [key]: { files: server } }),
      flat,
    );
  }
  assert.deepEqual([flat.model.name, flat.model.baseUrl, flat.model.apiKeyEnv], ["m", url, "MY_KEY"]);
  assert.deepEqual(flat.mcpServers, [
    {
      name: "files",
      disabled: false,
      type: "stdio",
      command: "/etc/x/bin/files",
      args: ["./workspace"],
      env: {},
      cwd: "/etc/x",
    },
  ]);
  assert.deepEqual(
    parse({ inputs: [], servers: { web: { type: "http", url, headers: { A: "b" } } } }).mcpServers,
    [
      { name: "web", disabled: false, type: "http", url, headers: { A: "b" } },
    ],
  );
});

Deno.test("config: permissions and limits are read in their units", () => {
  const rules = { allow: { read: ["/etc/x/in"], app: true }, deny: { run: ["rm"] } };
  for (
    const permissions of [
      { allow: { read: ["in"], app: true, net: false }, deny: { run: ["rm"] } },
      { read: "in", allow_app: true, deny_run: ["rm"], net: [] },
    ]
  ) assert.deepEqual(parse({ permissions }).permissions, rules);
  const { pace, journalBytes, limits } = parse({
    pace: "safe",
    journal: { max_mb: 2 },
    script_limits: { memory_mb: 64 },
  });
  assert.deepEqual([pace, journalBytes, limits], [300, 2 * 1024 * 1024, { memoryMb: 64 }]);
});

Deno.test("config: a fault is named with its line, and a key is never repeated", () => {
  const cases = [
    ['{\r\n"permisions": {}}', /line 2: .*"permisions". The nearest is "permissions"/],
    ['{"mcpServers": {"a": {\n\n"comand": "x"}}}', /line 3: .*The nearest is "command"/],
    ['{"model": {"nme": "x"}}', /The nearest is "name"/],
    ['{"permissions": {"deny": {"raed": true}}}', /The nearest is "read"/],
    ['{"pace": 1,\n"pace": 2}', /line 2: .*twice/],
    ['{"pace": "slow"}', /"safe", "fast"/],
    ['{"pace": 1\n"timeout": 2}', /line 2: comma expected/],
    ['{"version": 2, "new": 1}', /Update Deskhand/],
    ['{"model": "a", "model_name": "b"}', /Keep one/],
    ['{"servers": {"a": {}}}', /"a" has no "command"/],
    ["null", /an object/],
    ["[".repeat(100_000), /nests deeper/],
    ['{"api_key": "SECRET"}', /api_key_env/],
    ['{"model": {"apiKey": "SECRET"}}', /api_key_env/],
    ['{"api_key_env": "sk-SECRET"}', /never the key itself/],
    ['{"model": {"api_key_env": "gsk_SECRET0123456789abcdefghij"}}', /never the key itself/],
    ['{"base_url": "http://me:SECRET@localhost"}', /api_key_env/],
    ['{"api_key": SECRET}', /not JSON/],
  ];
  for (const [text, message] of cases) {
    assert.throws(() => parse(text), (error) => {
      assert.match(error.message, message);
      return error.code === "usage" && !error.message.includes("SECRET");
    });
  }
});

Deno.test("config: files load as editors save them, within a size limit", async () => {
  using folder = tempFolder({
    bom: '\ufeff// note\r\n{"pace": 7, /* x */}\r\n',
    empty: "",
    big: " ".repeat(2 ** 21),
  });
  assert.equal((await loadConfig(folder.at("bom"))).pace, 7);
  assert.deepEqual((await loadConfig(folder.at("empty"))).permissions, {});
  for (
    const [name, message] of [["big", /larger than/], ["none", /no such file/], [".", /not a regular file/]]
  ) {
    await assert.rejects(loadConfig(folder.at(name)), { code: "usage", message });
  }
});

Deno.test("config: it comes from AGENT_HOME or --config, never the working folder, and stays as it is", async () => {
  const grant = '{"permissions": {"read": ["."]}}';
  using folder = tempFolder({
    "config.json": grant,
    a: "hi",
    "home/config.json": grant.replace(".", ".."),
    bad: "{",
  });
  const read = ["call", "fs_read", '{"path": "a"}'];
  const agent = (args, home) => runAgent(args, { cwd: folder.path, home });
  assert.equal((await agent(read)).code, 3);
  assert.equal((await agent(read, folder.at("home"))).stdout, "hi\n");
  assert.equal((await agent([...read, "--config", "config.json"])).stdout, "hi\n");
  assert.equal((await agent([...read, "--config=config.json", "--deny-read=a"])).code, 3);
  assert.equal((await agent([...read, "--config=bad"])).code, 2);
  const write = [
    "-A",
    "--yes",
    "--config=config.json",
    "call",
    "fs_write",
    '{"path": "config.json", "content": ""}',
  ];
  assert.equal((await agent(write)).code, 3);
  assert.equal(folder.read("config.json"), grant);
});

import assert from "node:assert/strict";
import { request } from "node:http";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { agentCommand, runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { httpServer, stdioClient, TOKEN } from "./support/mcp.ts";

const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

test("the tool list is small, annotated, and only what the grants make usable", async () => {
  await using all = await stdioClient(["-A"]);
  const { tools } = await all.client.listTools();
  assert.ok(JSON.stringify(tools).length < 16_000, `${JSON.stringify(tools).length} bytes`);
  assert.equal(tools.length, 25);
  for (const { name, annotations, inputSchema } of tools) {
    assert.equal(annotations.readOnlyHint, !("dry_run" in inputSchema.properties), name);
    assert.equal(
      annotations.readOnlyHint,
      /^(gui_(windows|snapshot|screenshot|read|wait)|fs_(read|list|search))$/.test(name),
      name,
    );
  }
  const checkArguments = (path, { properties = {}, items }) => {
    for (const [name, schema] of Object.entries({ ...items?.properties, ...properties })) {
      assert.ok(typeof schema.type === "string" && schema.description, `${path}.${name}`);
      checkArguments(`${path}.${name}`, schema);
    }
  };
  for (const { name, inputSchema } of tools) checkArguments(name, inputSchema);
  await using reader = await stdioClient(["--allow-read=."]);
  assert.deepEqual(await names(reader), ["fs_read", "fs_list", "fs_search", "run_script"]);
  const refused = await reader.call("fs_write", { path: "a", content: "" });
  assert.deepEqual([refused.isError, refused.structuredContent.error, /--allow-write/.test(refused.text)], [
    true,
    "denied",
    true,
  ]);
  await assert.rejects(reader.call("fs_reed", {}), /Did you mean fs_read/);
});

for (const [kind, modern] of [["stdio"], ["http"], ["sse"], ["stdio", true], ["http", true]]) {
  test(`${kind}${modern ? ", 2026-07-28" : ""}: calls, dry runs and confirmations`, async () => {
    using folder = tempFolder({ "old.txt": "old" });
    const flags = ["--allow-read=.", "--allow-write=.", "--allow-run=touch"];
    await using server = kind === "stdio" ? undefined : await httpServer(flags, { cwd: folder.path });
    const connect = (approve) =>
      server?.connect(kind, { approve, modern }) ?? stdioClient(flags, { cwd: folder.path, approve, modern });
    const exists = (name) => [...Deno.readDirSync(folder.path)].some((entry) => entry.name === name);

    await using mute = await connect();
    const written = await mute.call("fs_write", { path: "新 a.txt", content: "héllo" });
    assert.equal(folder.read("新 a.txt"), "héllo");
    assert.match(written.structuredContent.run_id, /^\w{8}$/);
    assert.match(
      (await mute.call("fs_remove", { path: "old.txt", dry_run: true })).text,
      /\[DRY-RUN\] .*old\.txt/,
    );
    assert.match(
      (await mute.call("run_script", { code: `await agent.fs.remove("old.txt")`, dry_run: true })).text,
      /DRY-RUN/,
    );
    assert.match((await mute.call("fs_remove", { path: "old.txt" })).text, /cannot be asked.*--yes=delete\./);
    assert.ok((await mute.call("run_script", { code: `await agent.run("touch", ["made"])` })).isError);
    assert.deepEqual([exists("old.txt"), exists("made")], [true, false]);

    const questions = [];
    await using asked = await connect((question) => questions.push(question) > 1);
    assert.match((await asked.call("fs_remove", { path: "old.txt" })).text, /not confirmed/);
    assert.ok(exists("old.txt"));
    await asked.call("shell_run", { command: "touch", args: ["made"] });
    assert.ok(exists("made"));
    assert.match(questions[1], /run "touch" "made"/);

    // A script that is asked about twice goes on where it was, and does not start anew.
    const code = `await agent.fs.writeText("log", "x", { append: true });
      await Promise.all(["a", "b"].map((name) => agent.run("touch", [name])));`;
    assert.ok(!(await asked.call("run_script", { code })).isError);
    assert.deepEqual([folder.read("log"), exists("a"), exists("b"), questions.length], ["x", true, true, 4]);

    for (
      const [action, message] of [["decline", /not confirmed.*--yes=delete/], [
        "cancel",
        /no answer.*--yes=delete/,
      ]]
    ) {
      await using host = await connect(() => ({ action }));
      assert.match((await host.call("fs_remove", { path: "old.txt" })).text, message);
    }
    assert.ok(exists("old.txt"));
  });
}

test("a runaway script or a huge result leaves the server working", async () => {
  using folder = tempFolder({
    "config.json": `{"script_limits": {"busy_seconds": 1}}`,
    "big.txt": "line\n".repeat(3_000_000),
  });
  await using peer = await stdioClient(["--config=config.json", "--allow-read=."], { cwd: folder.path });
  assert.match((await peer.call("run_script", { code: "for (;;);" })).text, /busy_seconds/);
  assert.match(
    (await peer.call("fs_read", { path: "big.txt" })).text.slice(-100),
    /more characters are left out/,
  );
  const { structuredContent } = await peer.call("run_script", {
    code: `console.log("hi"); (await agent.fs.list()).length`,
  });
  assert.deepEqual(structuredContent.result, { output: "hi\n", value: 2 });
});

test("standard output carries only the protocol, and the server ends with its input", async () => {
  const initialize = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  };
  const stdin = `${
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: initialize })
  }\nnoise\n`;
  const { code, stdout } = await spawnAgent(["serve"], { stdin, env: { DISPLAY: "" } }).output();
  assert.equal(code, 0);
  assert.equal(JSON.parse(new TextDecoder().decode(stdout)).result.serverInfo.name, "deskhand");
});

test("HTTP wants its token, its own Host and Origin, and a small body", async () => {
  await using server = await httpServer([]);
  const { port, hostname } = server.url;
  const status = (headers, body = "{}") =>
    new Promise((resolve, reject) => {
      const all = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers };
      request(
        server.url,
        { method: "POST", headers: all },
        (response) => resolve(response.resume().statusCode),
      ).on("error", reject).end(body);
    });
  assert.equal(hostname, "127.0.0.1");
  assert.equal(await status({ origin: `http://localhost:${port}` }), 400);
  assert.equal(await status({ authorization: "Bearer wrong" }), 401);
  assert.equal(await status({ host: `rebound.example:${port}` }), 403);
  assert.equal(await status({ host: "127.0.0.1:1" }), 403);
  for (const origin of ["http://localhost:1", "https://page.example", "null"]) {
    assert.equal(await status({ origin }), 403);
  }
  assert.equal(await status({ "content-length": 5 << 20 }), 413);
  assert.equal(await status({ "mcp-session-id": "unknown" }), 404);
  const second = await runAgent(["serve", "--http", `--port=${port}`]);
  assert.deepEqual([
    second.code,
    second.stderr.includes(`port ${port} of 127.0.0.1: another program uses it`),
  ], [1, true]);
});

test("the printed config starts a server with the same grants, from any folder", async () => {
  using folder = tempFolder({ "in/a.txt": "found" });
  const { stdout } = await runAgent(["serve", "--print-config=vscode", "--allow-read=in"], {
    cwd: folder.path,
  });
  const { command, args } = JSON.parse(stdout).servers.deskhand;
  assert.deepEqual(args.slice(-3), ["serve", `--allow-read=${folder.at("in")}`, "--profile=model"]);
  assert.equal(
    (await runAgent(["--version"], { command: [command, ...args.slice(0, -3)], cwd: "/" })).code,
    0,
  );
  assert.ok(JSON.parse((await runAgent(["serve", "--print-config"])).stdout).mcpServers.deskhand.command);
  assert.equal((await runAgent(["serve", "--print-config=other"])).code, 2);
});

test("the config for Codex is TOML, and one that Claude Desktop would skip is not given for it", async () => {
  const parseToml = async (...flags) => {
    const { stdout } = await runAgent(["serve", "--print-config=codex", ...flags]);
    const code = "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.argv[1])))";
    const parsed = new Deno.Command("/usr/bin/python3", { args: ["-c", code, stdout] }).outputSync().stdout;
    return JSON.parse(new TextDecoder().decode(parsed)).mcp_servers.deskhand;
  };
  const grant = '--allow-app=a "b" \\ 李';
  assert.deepEqual((await parseToml(grant, "--profile=program")).args.slice(-3), [
    "serve",
    grant,
    "--profile=program",
  ]);
  assert.equal((await parseToml("--http")).bearer_token_env_var, "AGENT_TOKEN");
  assert.match((await runAgent(["serve", "--print-config", "--http"])).stderr, /for Claude Code/);
  assert.equal((await runAgent(["serve", "--print-config=claude-desktop", "--http"])).code, 2);
});

test("an answer counts only for the call that it was asked about, and only once", async () => {
  using folder = tempFolder({ a: "", b: "" });
  await using peer = await stdioClient(["--allow-write=."], {
    cwd: folder.path,
    modern: true,
    approve: () => false,
  });
  const remove = (path, retry) =>
    peer.client.callTool({ name: "fs_remove", arguments: { path }, ...retry }, { allowInputRequired: true });
  const inputResponses = { confirm: { action: "accept", content: { approve: true } } };
  await remove("a");
  // The call that was given up above must not hold up this one.
  const { requestState } = await remove("a", { inputResponses });
  await assert.rejects(remove("b", { requestState, inputResponses }), /no such call/);
  await assert.rejects(remove("a", { requestState: "guess", inputResponses }), /no such call/);
  assert.equal([...Deno.readDirSync(folder.path)].length, 2);
  await remove("a", { requestState, inputResponses });
  await assert.rejects(remove("a", { requestState, inputResponses }), /no such call/);
  assert.deepEqual([...Deno.readDirSync(folder.path)].map(({ name }) => name), ["b"]);
});

test("a client on the SDK's 1.x package calls tools and is asked", async () => {
  using folder = tempFolder({ "old.txt": "old" });
  const [command, ...args] = [...agentCommand(), "serve", "--allow-write=."];
  const client = new OldClient({ name: "old", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { approve: true } }));
  const env = { ...Deno.env.toObject(), AGENT_HOME: folder.at("home") };
  await client.connect(new OldStdioTransport({ command, args, env, cwd: folder.path, stderr: "ignore" }));
  try {
    await client.callTool({ name: "fs_write", arguments: { path: "old.txt", content: "new" } });
    assert.equal(folder.read("old.txt"), "new");
  } finally {
    await client.close();
  }
});

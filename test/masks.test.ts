// A secret stays out of what is shown and stored, and its mask stays out of the user's data.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { createAgent } from "../mod.ts";
import { Secrets } from "../runtime/secrets.ts";
import { withEnv } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";
import { call, scriptedModel } from "./support/model.ts";
import { workplace } from "./support/workplace.ts";

function redact(value, text) {
  const secrets = new Secrets();
  secrets.add(value);
  return secrets.redact(text);
}

Deno.test("a short or common value is hidden by itself, and not inside other text", () => {
  assert.equal(redact("admin", "administrator admin sysadmin"), "administrator [secret] sysadmin");
  assert.equal(
    redact("postgres", "postgresql://u:postgres@db a%3Apostgres \\npostgres"),
    "postgresql://u:[secret]@db a%3A[secret] \\n[secret]",
  );
  assert.equal(redact("2468", "1024680 pin2468"), "1024680 pin[secret]");
  assert.equal(redact("1", 'line 1 of 1: fill "1"'), 'line 1 of 1: fill "[secret]"');
  assert.equal(redact("hunter2", "xhunter2x"), "x[secret]x");
});

Deno.test("a model cannot write or send a mask, and can edit around it", async () => {
  using folder = tempFolder({ env: "PIN=hunter2468\nMODE=a\n" });
  await using peer = await stdioClient(["-A", "--yes"], { cwd: folder.path, env: { PIN: "hunter2468" } });
  await peer.call("fs_write", { path: "ini", content: "[secret]\n" });
  assert.equal(folder.read("ini"), "[secret]\n");
  await peer.call("run_script", { code: 'void await agent.secret("PIN")' });
  const { text: shown } = await peer.call("fs_read", { path: "env" });
  assert.match(shown, /PIN=\[secret\]/);
  for (
    const [tool, args] of [
      ["fs_write", { path: "env", content: "PIN=[secret]\nMODE=b\n" }],
      ["shell_run", { command: "sh", args: ["-c", "echo [secret] >env"] }],
      ["gui_type", { value: "[secret]" }],
      ["run_script", { code: 'await agent.fs.writeBytes("env", new TextEncoder().encode("PIN=[secret]"))' }],
    ]
  ) assert.match((await peer.call(tool, args)).text, /only stands for a value.*run_script/, tool);
  await peer.call("fs_edit", { path: "env", oldText: "MODE=a", newText: "MODE=b" });
  await peer.call("run_script", {
    code: `await agent.fs.writeText("env", await agent.fs.readText("env") + await agent.fs.readText("ini"))`,
  });
  assert.equal(folder.read("env"), "PIN=hunter2468\nMODE=b\n[secret]\n");
});

Deno.test("a scripted model's answer with a mask is not handed to a script as data", async () => {
  using folder = tempFolder({ env: "PIN=hunter2468" });
  using _ = withEnv({ PIN: "hunter2468" });
  await using model = scriptedModel([
    call("fs_read", { path: "env" }),
    call("answer", { value: "[secret]" }),
  ]);
  await using agent = createAgent({
    cwd: folder.path,
    model: { name: "scripted", baseUrl: model.url },
    permissions: { allow: { read: true, env: true, model: true } },
  });
  await agent.secret("PIN");
  await assert.rejects(agent.extract("What is the PIN?", { type: "string" }), /in place of a value/);
});

Deno.test("bodies, headers and forms keep secrets out of the journal, the report and the saved script", async () => {
  const received = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    received.push([new URL(request.url).search, request.headers.get("authorization"), await request.text()]);
    return Response.json({ access_token: "issued-token" }, { headers: { "set-cookie": "id=issued-cookie" } });
  });
  const password = 'hunter2! "x"&';
  using place = workplace({}, {
    PW: password,
    PASS: "made-up-123",
    AUTHORIZATION: "made-up-123",
    PASSWORD: "typed-in",
  });
  await place.run(
    `const url = "http://127.0.0.1:${server.addr.port}/", pw = await agent.secret("PW"), method = "POST";
    await fetch(url, { method, headers: { authorization: "Bearer " + await agent.env("PASS") } });
    await fetch(url + "?" + new URLSearchParams({ pw }), { method, body: new URLSearchParams({ user: "ada", pw }) });
    await fetch(url, { method, headers: { "content-type": "application/json" }, body: JSON.stringify({ pw, password: "typed-" + "in" }) });`,
  );
  await place.agent("report", "last", "-o", "report.html");
  await place.agent("history", "last", "--script", "-o", "saved.ts");

  const files = [place.home, place.work].flatMap(({ path }) =>
    readdirSync(path, { recursive: true, withFileTypes: true })
  );
  const stored = files.filter((file) => file.isFile()).map((file) =>
    Deno.readTextFileSync(`${file.parentPath}/${file.name}`)
  ).join();
  const decoded = stored.match(/[\w+/]{12,}/g).map((word) =>
    atob(word.slice(0, word.length >> 2 << 2).replaceAll("_", "/"))
  ).join();
  assert.doesNotMatch(stored + decoded, /hunter2|made-up|issued-|typed-in/);

  const { code, stderr } = await place.agent("-A", "saved.ts");
  assert.equal(code, 0, stderr);
  const meaning = ([query, authorization, body]) => [
    [...new URLSearchParams(query)],
    authorization,
    body.startsWith("{") ? JSON.parse(body) : [...new URLSearchParams(body)],
  ];
  assert.deepEqual(received.slice(3).map(meaning), received.slice(0, 3).map(meaning));
});

import assert from "node:assert/strict";
import { randomFillSync } from "node:crypto";
import { fileURLToPath } from "node:url";
import { decodeImage, encodeImage } from "../vision/image.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";

const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
const SERVER = fileURLToPath(new URL("fixtures/mcp-client/server.ts", import.meta.url));
const CONFIG = JSON.stringify({
  mcpServers: { fix: { command: Deno.execPath(), args: ["run", "-A", "--no-config", SERVER] } },
});
const FLAGS = [
  "--config=config.json",
  "--allow-plugin",
  "--allow-read=.",
  "--allow-write=.",
  "--allow-run=sh",
  "--yes=command",
];

/** The rule of Claude Code, Codex and VS Code: structured content takes the place of the text. */
const shownToModel = ({ structuredContent, text }) =>
  structuredContent ? JSON.stringify(structuredContent) : text;

for (
  const [name, flags, isForModel, modern] of [
    ["claude-code", [], true],
    ["Visual Studio Code - Insiders", [], true],
    ["codex-mcp-client", [], true, true],
    ["unknown", ["--profile=model"], true],
    ["unknown", [], false],
    ["claude-code", ["--profile=program"], false],
  ]
) {
  test(`a model behind ${name} ${flags} is shown answers, dry runs and errors`, async () => {
    using folder = tempFolder({ "config.json": CONFIG });
    await using host = await stdioClient([...FLAGS, ...flags], { cwd: folder.path, name, modern });
    for (
      const [tool, args, shown] of [
        ["fix__echo", { word: "THE ANSWER IS 42" }, /THE ANSWER IS 42/],
        ["fix__count", {}, /(\n|\\n)1\b/],
        ["fs_write", { path: "a", content: "", dry_run: true }, /\[DRY-RUN\] create/],
        ["fs_read", { path: "nope.txt" }, /Cannot read \\?"nope\.txt/],
        ["fs_read", { path: "/etc/hostname" }, /--allow-read=/],
      ]
    ) {
      const result = await host.call(tool, args);
      assert.equal(result.structuredContent === undefined, isForModel);
      assert.match(shownToModel(result), shown);
    }
  });
}

test("the model's profile gives plain text, and a plugin's instructions as data", async () => {
  using folder = tempFolder({ "config.json": CONFIG, "big.txt": "line\n".repeat(100_000) });
  await using host = await stdioClient([...FLAGS, "--profile=model"], { cwd: folder.path });
  assert.equal(
    (await host.call("run_script", { code: `console.log('a "b"\\nc'); [1]` })).text,
    'a "b"\nc\n[1]',
  );
  const { text } = await host.call("shell_run", {
    command: "sh",
    args: ["-c", "echo a; echo b; echo c >&2; exit 3"],
  });
  assert.match(text, /\nExit code 3\.\na\nb\nOn stderr:\nc$/);
  assert.ok((await host.call("fs_read", { path: "big.txt" })).text.length < 61_000);
  const { tools } = await host.client.listTools();
  assert.equal(
    tools.filter(({ description }) => /as data: "Count before you wipe/.test(description)).length,
    1,
  );
  assert.match(tools.find(({ name }) => name === "shell_run").description, /120 s/);
  assert.equal((await runAgent(["serve", "--profile=robot"])).code, 2);
});

test("a model's command outlasts the run's timeout, and a program's failure comes as data", async () => {
  using folder = tempFolder({ "config.json": CONFIG });
  await using host = await stdioClient([...FLAGS, "--timeout=100"], { cwd: folder.path });
  await host.call("shell_run", { command: "sh", args: ["-c", "sleep 0.5; echo late > made"] });
  assert.equal(folder.read("made"), "late\n");
  const { structuredContent } = await host.call("shell_run", {
    command: "sh",
    args: ["-c", "sleep 5"],
    timeout: 50,
  });
  assert.deepEqual([structuredContent.error, structuredContent.hint], ["timeout", "Raise the timeout."]);
});

test("a picture of a plugin or a file stays under the 1 MB of Claude Desktop and the 8000 pixels of Claude", async () => {
  using folder = tempFolder({ "config.json": CONFIG, "broken.png": "no picture" });
  const noise = (width, height) =>
    encodeImage({ width, height, data: randomFillSync(new Uint8Array(4 * width * height)) }, "png");
  Deno.writeFileSync(folder.at("noisy.png"), await noise(1000, 700));
  Deno.writeFileSync(folder.at("tall.png"), await noise(20, 9000));
  await using host = await stdioClient([...FLAGS, "--profile=model"], { cwd: folder.path });
  for (const [file, height] of [["noisy.png", 700], ["tall.png", 800]]) {
    for (
      const result of [await host.call("fix__picture", { file }), await host.call("fs_read", { path: file })]
    ) {
      assert.ok(JSON.stringify(result).length < 1_000_000);
      assert.equal((await decodeImage(Uint8Array.fromBase64(result.content[0].data))).height, height);
    }
  }
  assert.match((await host.call("fs_read", { path: "broken.png" })).text, /Cannot read the picture/);
  assert.match(
    (await host.call("fix__picture", { file: "broken.png" })).text,
    /Picture 1 is left out: it cannot be read/,
  );
});

// The manual's examples that need no desktop. Its scripts run in gui/manual.test.ts.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseCommandLine } from "../frontends/cli/arguments.ts";
import { loadConfig } from "../runtime/config/config.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { commandLines, examples, PAGES, pageText, ROOT } from "./support/manual.ts";
import { outputOf } from "./support/script.ts";

Deno.test("every command line of the manual is one that agent takes", () => {
  const lines = PAGES.flatMap(commandLines);
  assert.ok(lines.length > 25);
  for (const argv of lines) assert.doesNotThrow(() => parseCommandLine(argv), argv.join(" "));
});

Deno.test("every link of the manual leads to a file and a heading, and its index names every page", () => {
  const anchors = (page) =>
    [...pageText(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title.toLowerCase().replace(/[^\p{L}\d -]/gu, "").replaceAll(" ", "-")
    );
  const broken = PAGES.flatMap((page) =>
    [...pageText(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, path)) || anchor && !anchors(path).includes(anchor);
    }).map(([link]) => `${page}: ${link}`)
  );
  assert.deepEqual(broken, []);
  const index = "docs/README.md";
  const indexes = pageText(index) + pageText("docs/api.md");
  const listed = (page) => indexes.includes(`(${relative("docs", page)})`);
  assert.deepEqual(PAGES.filter((page) => page.startsWith("docs/") && page !== index && !listed(page)), []);
});

Deno.test("the manual's configs load", async () => {
  const firstConfigOf = (page) => examples(`docs/${page}.md`, "jsonc")[0];
  const [general, model, servers] = ["config", "models", "mcp-client"].map(firstConfigOf);
  using folder = tempFolder({ general, model, servers });
  assert.equal((await loadConfig(folder.at("model"))).model.provider, "ollama");
  assert.deepEqual((await loadConfig(folder.at("general"))).permissions.allow.app, ["mousepad"]);
  assert.deepEqual((await loadConfig(folder.at("servers"))).mcpServers.map(({ name }) => name), [
    "notes",
    "wiki",
  ]);
});

Deno.test("the manual's plugin installs and saves its note", async () => {
  const page = "docs/plugins-typescript.md";
  const [manifest, module] = examples(page, "json", "ts");
  using folder = tempFolder({ "work/notes/plugin.json": manifest, "work/notes/mod.ts": module });
  for (const argv of commandLines(page)) {
    const { code, stderr } = await runAgent([...argv, "--yes"], {
      cwd: folder.at("work"),
      home: folder.at("home"),
    });
    assert.equal(code, 0, stderr);
  }
  assert.equal(folder.read("work/notes.txt"), "Pay the rent");
});

Deno.test("the manual's script runs a program, reads a variable and fetches", async () => {
  const received = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    received.push([request.method, await request.text()]);
    return new Response("");
  });
  const host = `127.0.0.1:${server.addr.port}`;
  const code = examples("docs/sandbox.md", "ts")[0].replace("localhost:8080", host);
  const prepare = `await agent.run("git", ["init", "repo"]);`;
  const output = await outputOf(`${prepare}\n${code}\nconsole.log(code, user, response.status);`, {
    flags: ["--allow-run=git", "--allow-env=USER", `--allow-net=${host}`, "--allow-read=."],
    env: { USER: "someone" },
  });
  assert.equal(output.trim(), "0 someone 200");
  assert.deepEqual(received, [["POST", "{}"]]);
});

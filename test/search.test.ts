import assert from "node:assert/strict";
import { createAgent } from "../mod.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";
import { waitUntil } from "./support/processes.ts";

function setUp(files) {
  const folder = tempFolder(files);
  const notices = [];
  const agent = createAgent({
    cwd: folder.path,
    permissions: { allow: { read: ["."] } },
    onNotice: (line) => notices.push(line),
  });
  return {
    fs: agent.fs,
    notices,
    [Symbol.asyncDispose]: () => agent.close().then(() => folder[Symbol.dispose]()),
  };
}

const each = (names, text) => Object.fromEntries(names.map((name) => [name, text]));

Deno.test("search and glob heed .gitignore on request, and leave out what is excluded", async () => {
  await using here = setUp({
    ".gitignore": "\uFEFF# built\r\n*.log\r\n/dist/\r\n",
    ".git/info/exclude": "mine.txt\n",
    "src/.gitignore": "!keep.log\n生成/\n",
    ...each([".git/x.txt", "a.log", "mine.txt", "dist/a.txt", "src/a.log", "src/keep.log"], "needle"),
    ...each(["src/dist/a.txt", "src/生成/a.txt", "src/node_modules/a.txt"], "needle"),
  });
  const found = async (options) => (await here.fs.search("needle", options)).matches.map(({ path }) => path);
  assert.equal((await found()).length, 9);
  const kept = ["src/dist/a.txt", "src/keep.log", "src/node_modules/a.txt"];
  assert.deepEqual(await found({ gitignore: true }), kept);
  assert.deepEqual(
    await found({ gitignore: true, path: "src", exclude: ["node_modules/"] }),
    kept.slice(0, 2),
  );
  assert.deepEqual(
    await here.fs.glob("src/**/*.{txt,log}", { gitignore: true, exclude: ["src/dist"] }),
    kept.slice(1),
  );
});

Deno.test("glob finds names with brackets", async () => {
  await using here = setUp(each(["Program (x86)/a.txt", "[2024] tax/b (1).txt", "c1.txt"], ""));
  assert.deepEqual(await here.fs.glob("Program (x86)/*.txt"), ["Program (x86)/a.txt"]);
  assert.deepEqual(await here.fs.glob("[2024] tax/* (1).txt"), ["[2024] tax/b (1).txt"]);
  assert.deepEqual(await here.fs.glob("c[0-9].txt"), ["c1.txt"]);
});

Deno.test("at the deadline a search gives what it has found, and says so", async () => {
  // Each long line takes the pattern a few milliseconds, and all of them take minutes.
  await using here = setUp({ a: `aaa\n${`${"a".repeat(18)}!\n`.repeat(100_000)}` });
  const { matches, truncated, timedOut } = await here.fs.search(/^(a+)+$/, { timeout: 1000 });
  assert.deepEqual([matches, truncated, timedOut], [[{ path: "a", line: 1, text: "aaa" }], true, true]);
  assert.match(here.notices.join(), /The time ran out, so the result is partial/);
});

Deno.test("at the deadline a glob fails, unless a partial result is asked for", async () => {
  await using here = setUp(each(Array.from({ length: 3000 }, (_, index) => `${index}/a`), ""));
  await assert.rejects(here.fs.glob("**", { timeout: 1 }), { code: "timeout" });
  assert.partialDeepStrictEqual(await here.fs.glob("**", { timeout: 1, partial: true }), {
    truncated: true,
    timedOut: true,
  });
});

Deno.test("the server answers while a slow pattern runs, and a hopeless one is named", async () => {
  using folder = tempFolder({
    slow: `${"a".repeat(18)}!\n`.repeat(100_000),
    ["a".repeat(200)]: `${"a".repeat(80)}!`,
  });
  await using peer = await stdioClient(["--allow-read=."], { cwd: folder.path });
  const search = (args, options) =>
    peer.call("fs_search", { pattern: "^(a+)+$", regex: true, timeout: 600_000, ...args }, options);
  const stopper = new AbortController();
  const slow = search({ path: "slow" }, { signal: stopper.signal }).catch(() => "cancelled");
  for (let count = 0; count < 3; count++) await peer.client.ping();
  stopper.abort();
  assert.equal(await slow, "cancelled");
  assert.match((await search({ path: "a".repeat(200) })).text, /Cannot match line 1 of .*takes too long/);
  assert.match(
    (await search({ glob: `${"*a".repeat(12)}b` })).text,
    /Cannot match the path .*takes too long/,
  );
});

Deno.test("a ninth script at once is refused", async () => {
  using folder = tempFolder();
  await using peer = await stdioClient(["-A"], { cwd: folder.path });
  const code =
    `while (!(await agent.fs.glob("go")).length) await new Promise((wake) => setTimeout(wake, 100));`;
  const endings = [];
  const calls = Array.from(
    { length: 9 },
    () => peer.call("run_script", { code }).then(({ text }) => endings.push(text)),
  );
  await waitUntil("refuse one", () => endings.length > 0);
  Deno.writeTextFileSync(folder.at("go"), "");
  await Promise.all(calls);
  assert.deepEqual(endings.map((text) => /8 scripts are running/.test(text)), [
    true,
    ...Array(8).fill(false),
  ]);
});

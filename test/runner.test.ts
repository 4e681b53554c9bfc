// The runner behind scripts/test and `deno task test:unit`.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isUnitTest, NEEDS, needsOf, packagesFor } from "./needs.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const command = [Deno.execPath(), "run", "-A", join(ROOT, "scripts/run-tests.ts")];
const IMPORT = `import { skipIf } from "${import.meta.resolve("./support/skip.ts")}";`;
const FILES = {
  "passes.test.ts": `Deno.test("a", () => {}); Deno.test(skipIf(false, "b"), () => {}); ${IMPORT}`,
  "fails.test.ts": `Deno.test("a", () => {}); Deno.test("b", () => { throw new Error("on purpose"); });`,
  "broken.test.ts": "this does not parse",
  "skips.test.ts": `${IMPORT}
    for (const name of ["a", "b"]) Deno.test(skipIf("No moon. Wait for it.", name), () => {});
    Deno.test.ignore("c", () => {});
    Deno.test("d", (t) => t.step({ ...skipIf("No sun.", "e"), fn() {} }));`,
};

async function run(...args) {
  using folder = tempFolder(FILES);
  const { code, stdout, stderr } = await runAgent(args, { command, cwd: folder.path });
  // The summary follows the last empty line.
  const summary = stdout.trimEnd().split("\n\n").at(-1).replace(/\S*\/(?=\w+\.test\.ts)/g, "");
  return { code, summary: summary.split("\n"), stderr };
}

Deno.test("runner: the summary counts every outcome, and groups skips by their reason", async () => {
  const { code, summary } = await run(".");
  assert.deepEqual(summary, [
    "Skipped 2 tests in skips.test.ts",
    "  No moon. Wait for it.",
    "Skipped 1 test in skips.test.ts",
    "  They give no reason. Skip them with `skipIf` from test/support/skip.ts.",
    "Skipped 1 step in skips.test.ts",
    "  No sun.",
    "Failed: broken.test.ts",
    "Failed: fails.test.ts",
    "4 passed, 2 failed, 3 skipped",
  ]);
  assert.equal(code, 1);
});

Deno.test("runner: only the named files run, and skips do not fail the run", async () => {
  const { code, summary } = await run("passes.test.ts", "skips.test.ts");
  assert.deepEqual([code, summary.at(-1)], [0, "3 passed, 0 failed, 3 skipped"]);
});

Deno.test("runner: a further check that fails makes the run fail", async () => {
  const { code, summary } = await run("--also=missing-check", "passes.test.ts");
  assert.deepEqual([code, ...summary], [1, "Failed: missing-check", "2 passed, 1 failed, 0 skipped"]);
});

Deno.test("runner: a file that does not exist is an error, and nothing runs", async () => {
  assert.deepEqual(await run("passes.test.ts", "nope.test.ts"), {
    code: 2,
    summary: [""],
    stderr: "Cannot run nope.test.ts: there is no such file.\n",
  });
});

Deno.test("needs: a file gets its own packages, and an unlisted file gets all", () => {
  assert.deepEqual(packagesFor(["test/repl.test.ts", "test/keys.test.ts", "test/unit/a.test.ts"]), ["tmux"]);
  assert.ok(packagesFor(["test/new.test.ts"]).includes("chromium"));
  assert.deepEqual(["test/unit/deep/a.test.ts", "test/new.test.ts"].map(isUnitTest), [true, false]);
});

const filesLike = (pattern) => globSync(pattern, { cwd: ROOT }).map((file) => file.replaceAll("\\", "/"));

Deno.test("needs: test/needs.ts lists every test file outside test/unit/, and no other", () => {
  const files = filesLike("test/**/*.test.ts");
  const unlisted = files.filter((file) => !needsOf(file));
  const gone = Object.keys(NEEDS).filter((name) => !files.includes(`test/${name}.test.ts`));
  assert.deepEqual({ unlisted, gone }, { unlisted: [], gone: [] });
});

Deno.test("every skip goes through skipIf, so that it has a reason", () => {
  const bareSkip = /[{,]\s*ignore\s*[:,}]|test\.ignore\(/;
  const offenders = filesLike("test/**/*.ts")
    .filter((file) => !["test/support/skip.ts", "test/runner.test.ts"].includes(file))
    .filter((file) => bareSkip.test(Deno.readTextFileSync(join(ROOT, file))));
  assert.deepEqual(offenders, []);
});

/** The GitHub workflow cannot run here, so it is checked as far as it can be read. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { skipIf } from "./support/skip.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const WORKFLOW = read(".github/workflows/build.yml");
const NEEDS_ACTIONLINT = spawnSync("actionlint", ["--version"]).status !== 0 &&
  "They need actionlint. Put it on the PATH, or install micromamba, with which scripts/test fetches it.";

const lint = (input) => spawnSync("actionlint", ["-no-color", "-"], { input, cwd: ROOT, encoding: "utf8" });

Deno.test(skipIf(NEEDS_ACTIONLINT, "actionlint finds nothing in any workflow"), () => {
  for (const file of globSync(".github/workflows/*", { cwd: ROOT })) {
    const { status, stdout, stderr } = lint(read(file));
    assert.equal(status, 0, `${file}\n${stdout}${stderr}`);
  }
});

Deno.test(skipIf(NEEDS_ACTIONLINT, "actionlint refuses a broken workflow"), () => {
  for (
    const [right, wrong, complaint] of [
      ["runner: macos-26 ", "runner: macos-62 ", /label "macos-62" is unknown/],
      ["steps.compile.outcome", "steps.compiled.outcome", /property "compiled" is not defined/],
      ["needs: [suite, system]", "needs: [suite, systems]", /needs job "systems" which does not exist/],
    ]
  ) {
    const { status, stdout } = lint(WORKFLOW.replace(right, wrong));
    assert.equal(status, 1, wrong);
    assert.match(stdout, complaint);
  }
});

Deno.test("the files and tasks that the workflow names exist", () => {
  const paths = WORKFLOW.match(/(?<=\s)(test|scripts)\/[\w/.,{}-]+/g).flatMap((path) => {
    const [before, choices = "", after = ""] = path.split(/[{}]/);
    return choices.split(",").map((choice) => before + choice + after);
  });
  assert.ok(paths.includes("test/system/contracts.test.ts") && paths.includes("test/keys.test.ts"));
  assert.deepEqual(paths.filter((path) => !existsSync(join(ROOT, path))), []);
  const { tasks } = JSON.parse(read("deno.json"));
  assert.deepEqual(WORKFLOW.match(/(?<=deno task )\S+/g).filter((task) => !(task in tasks)), []);
});

Deno.test("the workflow uses the Deno that scripts/setup pins", () => {
  assert.equal(/deno-version: (\S+)/.exec(WORKFLOW)[1], /deno_version=(\S+)/.exec(read("scripts/setup"))[1]);
});

// Checks the Python package, installs it as docs/install.md says, and runs docs/python.md and its own tests.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createAgent } from "../../mod.ts";
import { agentScript } from "../support/cli.ts";
import { fixture } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { programsOf, ROOT, steps } from "../support/manual.ts";
import {
  assertNoProcessLeft,
  CLIENT_TOOLS,
  freshClone,
  installCommand,
  OFFLINE_ENV,
  packageTest,
  shell,
} from "../support/packages.ts";
import { NEEDS_CLIENT_TOOLS } from "../support/skip.ts";
import { assertShown } from "../support/walkthrough.ts";

const PAGE = "docs/python.md";
const SOURCE = join(ROOT, "clients/python");

/** A folder with the page's programs and a virtual environment, whose shell has `agent` on the PATH. */
async function newProject(...commands) {
  const folder = tempFolder({
    ...programsOf(PAGE, "python"),
    "bin/agent": agentScript(),
  });
  Deno.chmodSync(folder.at("bin/agent"), 0o755);
  const PATH = [folder.at("venv/bin"), folder.at("bin"), fixture(""), OFFLINE_ENV.PATH].join(":");
  const run = (script, options) =>
    shell(script, { cwd: folder.path, ...options, env: { PATH, ...options?.env } });
  await run(["python3 -m venv venv", "hash -r", ...commands].join("\n"));
  return { ...folder, run };
}

let clone, project;
Deno.test.beforeAll(async () => {
  if (NEEDS_CLIENT_TOOLS) return;
  clone = freshClone();
  project = await newProject("pip install pytest");
  await project.run(installCommand("pip wheel", clone), { cwd: clone.path });
  await project.run(installCommand(".whl", clone));
});
Deno.test.afterEach(assertNoProcessLeft);
Deno.test.afterAll(() => [clone, project].forEach((each) => each?.[Symbol.dispose]()));

packageTest("ruff finds nothing in the package and its tests, and mypy nothing in its source", async () => {
  const env = { PATH: `${join(CLIENT_TOOLS, "venv/bin")}:${OFFLINE_ENV.PATH}` };
  const checks = "ruff format --check --no-cache; ruff check --no-cache; mypy --cache-dir=/dev/null src";
  assert.match(await shell(checks, { cwd: SOURCE, env }), /Success: no issues found/);
});

packageTest("from a wheel: the manual's programs and its test run", async () => {
  const [multiply, denied, pytest] = steps(PAGE, "sh");
  assert.match(await project.run(multiply.code), /^209,?236\n$/);
  assertShown(await project.run(denied.code), denied.shown);
  assert.match(await project.run("python notes.py; python notes.py"), /2 done$[^]*2 done earlier$/m);
  assert.equal(project.read("notes/Grace.txt"), "Hello");
  assert.match(await project.run(pytest.code), /1 passed/);
});

packageTest("from a git URL: the calculator job runs with the agent that DESKHAND_BIN names", async () => {
  using other = await newProject(installCommand("#subdirectory", clone), "mv bin/agent 'my agent'");
  const env = { DESKHAND_BIN: other.at("my agent") };
  assert.match(await other.run("python multiply.py", { env }), /^209,?236\n$/);
});

packageTest("the client has every method of the TypeScript API", async () => {
  await using agent = createAgent();
  const app = agent.app("x");
  const locator = app.getByRole("table");
  const objects = {
    "agent": agent,
    "app": app,
    "app.window()": app.window(),
    "locator": locator,
    "locator.range('A1:B2')": locator.range("A1:B2"),
    "agent.expect(locator)": agent.expect(locator),
    "agent.plugin('x')": agent.plugin("x"),
  };
  for (const [name, value] of Object.entries(agent)) {
    if (typeof value === "object" && !Array.isArray(value)) objects[`agent.${name}`] = value;
  }
  const snakeCase = (name) =>
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replace(/^or$/, "or_");
  const members = Object.entries(objects).flatMap(([owner, object]) =>
    Object.keys(object).flatMap((name) =>
      (name === "not"
        ? Object.keys(object.not).filter((key) => key !== "not").map((key) => `not_${key}`)
        : [name])
        .map((name) => `${owner}.${snakeCase(name)}`)
    )
  );
  assert.ok(members.length > 170);
  Deno.writeTextFileSync(
    project.at("members.py"),
    `from deskhand import Agent
with Agent() as agent:
    app = agent.app("x")
    locator = app.get_by_role("table")
    for member in ${JSON.stringify(members)}:
        owner, name = member.rsplit(".", 1)
        if not hasattr(eval(owner), name):
            print(member)`,
  );
  // Python has pytest and sys.argv for these two.
  assert.deepEqual((await project.run("python members.py")).trim().split("\n"), ["agent.test", "agent.args"]);
});

packageTest("the client's own tests pass", async () => {
  cpSync(join(SOURCE, "tests"), project.at("tests"), { recursive: true });
  assert.match(
    await project.run("pytest -q -W error -p pytester --deskhand-virtual tests"),
    /^\d\d passed in/m,
  );
});

packageTest("a program that exits or is killed without closing its agent leaves no process", async () => {
  const start = `import os, deskhand
agent = deskhand.Agent(allow_app="gnome-calculator", virtual=True)
agent.launch("gnome-calculator")`;
  await project.run(`python -c '${start}'`);
  await assertNoProcessLeft();
  await project.run(`python -c '${start}; os.kill(os.getpid(), 9)'`, { status: 137 });
});

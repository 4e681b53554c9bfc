// Installs the npm package as docs/install.md says, and runs the programs of docs/library.md with it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { spawnAgent } from "../support/cli.ts";
import { fixture } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { examples, programsOf, ROOT } from "../support/manual.ts";
import {
  assertNoProcessLeft,
  freshClone,
  installCommand,
  OFFLINE_ENV,
  packageTest,
  processesLeft,
  shell,
} from "../support/packages.ts";
import { readUntil } from "../support/processes.ts";
import { NEEDS_CLIENT_TOOLS } from "../support/skip.ts";
import { openTerminal } from "../support/terminal.ts";

const PAGE = "docs/library.md";
const readJson = (path) => JSON.parse(Deno.readTextFileSync(join(ROOT, path)));
const { devDependencies: tools } = readJson("test/clients/package.json");
const pageCommand = (text) => examples(PAGE, "sh").find((code) => code.includes(text));

let clone, folder, project;
const inProject = (script, options) => shell(script, { cwd: project, ...options });
const write = (name, text) => Deno.writeTextFileSync(join(project, name), text);
const agentBin = () => join(project, "node_modules/.bin/agent");

Deno.test.beforeAll(async () => {
  if (NEEDS_CLIENT_TOOLS) return;
  clone = freshClone();
  folder = tempFolder({ "我的 project/package.json": "{}" });
  project = folder.at("我的 project");
  for (const [name, code] of Object.entries(programsOf(PAGE, "js", "ts"))) write(name, code);
  await shell(installCommand("npm pack", clone), { cwd: clone.path });
  const runners = ["@playwright/test", "@types/node", "typescript", "vite", "vitest"];
  await inProject(installCommand(".tgz", clone), { env: { npm_config_ignore_scripts: "true" } });
  await inProject(
    `npm install --ignore-scripts ${runners.map((name) => `${name}@${tools[name]}`).join(" ")}`,
  );
});
Deno.test.afterEach(assertNoProcessLeft);
Deno.test.afterAll(() => [clone, folder].forEach((each) => each?.[Symbol.dispose]()));

Deno.test("the packages have the versions of deno.json and of scripts/setup", () => {
  const [npm, deno] = [readJson("package.json"), readJson("deno.json")];
  const text = (path) => Deno.readTextFileSync(join(ROOT, path));
  assert.equal(npm.version, deno.version);
  assert.equal(/^version = "(.*)"/m.exec(text("clients/python/pyproject.toml"))[1], deno.version);
  assert.equal(`npm:sharp@${npm.optionalDependencies.sharp}`, deno.imports.sharp);
  assert.equal(npm.optionalDependencies.deno, /^deno_version=(.*)/m.exec(text("scripts/setup"))[1]);
  assert.deepEqual(npm.optionalDependencies, { deno: tools.deno, sharp: tools.sharp });
});

packageTest(
  "from a file: the library runs the calculator job, and has ended its processes on close",
  async () => {
    assert.match(await inProject(pageCommand("node multiply")), /^209,?236\n$/);
    assert.deepEqual(processesLeft().filter((line) => /deno|Xvfb|calculator/.test(line)), []);
  },
);

packageTest("from a git URL: the library and the command run the calculator job", async () => {
  using other = tempFolder({ "package.json": "{}", ...programsOf(PAGE, "js") });
  const inOther = (script) => shell(script, { cwd: other.path });
  await inOther(installCommand("--save-dev git+", clone));
  assert.match(await inOther(pageCommand("node multiply")), /^209,?236\n$/);
  cpSync(join(ROOT, "examples/tests"), other.at("tests"), { recursive: true });
  assert.match(await inOther("npx agent test --virtual --allow-app=gnome-calculator tests"), /^2 passed/m);
});

packageTest("the README's two commands install agent and run its script", async () => {
  using prefix = tempFolder();
  const homes = ["CONFIG", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, prefix.at(kind)]);
  const env = {
    ...Object.fromEntries(homes),
    npm_config_prefix: prefix.path,
    PATH: `${prefix.at("bin")}:${OFFLINE_ENV.PATH}`,
  };
  const commands = examples("README.md", "sh")[0].replace(/^agent /m, "agent --virtual ");
  assert.match(await shell(commands, { cwd: clone.path, env }), /Mousepad[^]*textbox.*: 209,?236/);
});

packageTest("the library works in Playwright Test and in Vitest", async () => {
  assert.match(await inProject(pageCommand("playwright test")), /1 passed/);
  assert.match(await inProject(pageCommand("vitest")), /Tests +1 passed/);
});

packageTest("the types accept the manual's tests, and refuse a wrong call", async () => {
  write(
    "typed.mts",
    `import { AgentError, createAgent, type Locator } from "deskhand";
    await using agent = createAgent({ yes: ["delete"] });
    const field: Locator = agent.app("x").getByRole("textbox");
    await field.fill("a").catch((error) => error instanceof AgentError && error.log.join(error.hint));
    // @ts-expect-error
    await field.fill(1);
    // @ts-expect-error
    agent.app("x").getByRole("no such role");`,
  );
  const tsc = "npx tsc --noEmit --strict --module nodenext --target es2022";
  assert.equal(await inProject(`${tsc} --types node typed.mts`), "");
  assert.equal(await inProject(`${tsc} --skipLibCheck calculator.spec.ts calculator.test.ts`), "");
});

packageTest("the library's calls, callbacks and errors cross to its child process", async () => {
  cpSync(fixture("node-client/client.test.mjs"), join(project, "client.test.mjs"));
  assert.match(await inProject("node --test --test-reporter=tap client.test.mjs"), /^# pass 10$/m);
});

packageTest("a program that exits or is killed without closing its agent leaves no process", async () => {
  const start = `import { createAgent } from "deskhand";
    const agent = createAgent({ permissions: { allow: { app: ["gnome-calculator"] } }, virtual: true });
    await agent.launch("gnome-calculator");`;
  write("forgets.mjs", start);
  write("killed.mjs", `${start} process.kill(process.pid, "SIGKILL");`);
  await inProject("node forgets.mjs");
  await assertNoProcessLeft();
  await inProject("node killed.mjs", { status: 137 });
});

packageTest("a module that NODE_OPTIONS preloads runs in Node, and not in agent", async () => {
  write("hook.cjs", `console.log(typeof Deno);`);
  const env = { NODE_OPTIONS: "--require ./hook.cjs" };
  const library = `node -e 'require("deskhand").createAgent().close()'`;
  assert.match(
    await inProject(`${library}; node_modules/.bin/agent -V`, { env }),
    /^undefined\nundefined\nagent /,
  );
});

packageTest("Deno imports the package in the same project", async () => {
  assert.match(await inProject("npx deno run -A multiply.mjs"), /^209,?236\n$/);
});

packageTest(
  "the command reads text and takes screenshots, and leaves the project's Deno config alone",
  async () => {
    using work = tempFolder({ "deno.json": "not JSON" });
    cpSync(join(ROOT, "examples"), work.at("examples"), { recursive: true });
    const flags = "--virtual --allow-app=examples/programs/old-installer";
    await shell(`"${agentBin()}" ${flags} examples/blind-installer.ts "$PWD/old" 0`, { cwd: work.path });
    assert.match(work.read("old/receipt.txt"), /early clicks 0/);
  },
);

packageTest("the command's script is confined, and its exit status comes through", async () => {
  write("reads.ts", `console.log(typeof Deno); await agent.fs.readText("package.json");`);
  assert.match(await inProject("npx agent reads.ts", { status: 3 }), /^undefined\nCannot read/);
});

packageTest("the printed MCP config and a named session start the package's own agent", async () => {
  const { command, args } =
    JSON.parse(await inProject("npx agent serve --print-config 2>/dev/null")).mcpServers.deskhand;
  const words = args.slice(0, args.indexOf("serve")).map((word) => `"${word}"`).join(" ");
  assert.match(await shell(`"${command}" ${words} --version`, { cwd: "/" }), /^agent \d/);
  const session = `npx agent call gui_windows --allow-app --virtual --session=one; npx agent session end one`;
  assert.equal(await inProject(session), "[]\n");
});

for (const [signal, outcome] of [["SIGINT", 130], ["SIGTERM", 130], ["SIGKILL", 137]]) {
  packageTest(`${signal} to the command stops its script`, async () => {
    write("waits.ts", `await agent.windows(); console.log("ready"); await agent.sleep(1_000_000);`);
    const options = { command: [agentBin()], cwd: project, env: OFFLINE_ENV };
    const child = spawnAgent(["--virtual", "--allow-app", "waits.ts"], options);
    await readUntil(child.stdout, "ready");
    child.kill(signal);
    assert.equal((await child.status).code, outcome);
    assert.match(await new Response(child.stderr).text(), /Stopped by SIG/);
  });
}

packageTest("one Ctrl+C in a terminal counts once, although Node passes it on too", async () => {
  using work = tempFolder({ "waits.ts": `console.log("ready"); await agent.sleep(1_000_000);` });
  using terminal = openTerminal(work, ["waits.ts"], [agentBin()]);
  await terminal.sees(/ready/);
  terminal.keys("C-c");
  await terminal.sees(/Stopped by SIGINT\.\nstatus 130/);
});

import assert from "node:assert/strict";
import { isUnfinished } from "../frontends/cli/repl/unfinished.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { openTerminal } from "./support/terminal.ts";

const piped = (folder, lines, flags = [], env = {}) =>
  runAgent([...flags, "repl"], { cwd: folder.path, stdin: lines.join("\n"), env });

Deno.test("repl: bindings persist and can be declared again, and .save gives a script that does the same", async () => {
  using folder = tempFolder({ "lib.ts": "export const a = 'lib'; export default 7;", "out/.keep": "" });
  const { code, stdout, stderr } = await piped(folder, [
    "const a: number = await Promise.resolve(1), { b, c: [d = 4] } = { b: 2, c: [] }",
    "function f(): string {",
    "  return `${a}",
    "${b}`;",
    "}",
    "const g = async <T,>(x: T): Promise<T> => {",
    "  return x;",
    "} // a comment",
    "[1].length",
    "class K { n = d }",
    "let b",
    "console.log(f(), new K().n, f.name)",
    "import seven, { a } from './lib.ts'",
    "function f() { return a + seven }",
    "class K { n = 5 }",
    "misspelt",
    "let probed = 1; void typeof probed",
    "{ x: 1,",
    "  y: 2 }",
    "g(_.y + 1)",
    "console.log(f(), new K().n, _)",
    ".save out/job.ts",
    ".save out/job.ts",
    ".exit",
    "console.log('never')",
  ]);
  assert.equal(stdout, "1\n1\nundefined 4 f\n{ x: 1, y: 2 }\n3\nlib7 5 3\n", stderr);
  assert.match(stderr, /^ReferenceError: misspelt is not defined\n[^]*Saved .*\nCannot save .*: it exists/);
  assert.equal(code, 1);
  const again = await runAgent(["--allow-read=.", "out/job.ts"], { cwd: folder.path });
  assert.deepEqual(again, { code: 0, stdout: "1\nundefined 4 f\nlib7 5 3\n", stderr: "" });
});

Deno.test("repl: an entry continues only while more lines could mend it", () => {
  const unfinished = [
    "const f = (a: number) => {",
    "list.map(async (x) => {\n  if (x) {}",
    "const f = () =>",
    "const f = (a) => a +",
    "const f = () => `a",
    "{ a: 1,\n  b: 2",
    "try {}",
    "if (a)",
    "/* a",
    "app.",
  ];
  assert.deepEqual(unfinished.filter((text) => !isUnfinished(text)), []);
  assert.deepEqual(["", "a!", "'{'", "/[(]/", "a // {", "f(]", "const = 1", "f('a"].filter(isUnfinished), []);
});

Deno.test("repl: locators and text of several lines are readable, and escapes are not passed on", async () => {
  using folder = tempFolder();
  const { stdout } = await piped(folder, [
    "const ok = agent.app('calc').getByRole('button', { name: 'OK' })",
    "String(ok)",
    "ok",
    "({ all: [ok] })",
    "console.log(ok)",
    "'- window\\n  - button \\x1b[2J'",
  ]);
  const [quoted, ...rest] = stdout.split("\n");
  const label = quoted.slice(1, -1);
  assert.match(label, /^<.*OK.*>$/);
  assert.deepEqual(rest, [label, `{ all: [ ${label} ] }`, label, "- window", "  - button \\u001b[2J", ""]);
});

Deno.test("repl: mistakes and limits end the entry, not the REPL", async () => {
  using folder = tempFolder({ "config.json": '{ "script_limits": { "busy_seconds": 1 } }' });
  const { code, stdout, stderr } = await piped(folder, [
    "const kept = 1",
    "const = 2",
    ".sav x",
    "void Promise.reject(new Error('loose')); await agent.sleep(1)",
    "kept",
    "for (;;);",
    "typeof kept",
    "[1,",
  ], ["--config", "config.json"]);
  assert.deepEqual([code, stdout], [1, "1\n'undefined'\n"]);
  assert.match(
    stderr,
    /^SyntaxError[^]*nearest is .save[^]*loose[^]*busy_seconds.*\n.*bindings are lost.\nSyntaxError/,
  );
});

Deno.test("repl: piped input ends with the status of its first failure", async () => {
  using folder = tempFolder({ "a.txt": "a" });
  const denied = "await agent.fs.readText('a.txt')";
  for (
    const [lines, status] of [[["1"], 0], [[denied, "nope", "1"], 3], [["nope", denied, "1", ".exit"], 1]]
  ) {
    const { code, stdout, stderr } = await piped(folder, lines);
    assert.deepEqual([code, stdout], [status, "1\n"], stderr);
  }
});

Deno.test("repl: a secret is neither printed nor thrown", async () => {
  using folder = tempFolder();
  const lines = ["const s = await agent.secret('PIN')", "s", "console.log('is', s)", "throw new Error(s)"];
  const { stdout, stderr } = await piped(folder, lines, ["--allow-env=PIN"], { PIN: "hunter2-secret" });
  assert.match(stdout, /^'.+'\nis .+\n$/, stderr);
  assert.doesNotMatch(stdout + stderr, /hunter2/);
});

/** `agent repl` in a tmux server of its own. */
async function inTerminal(folder, flags = []) {
  const terminal = openTerminal(folder, [...flags, "repl"]);
  await terminal.sees(/\n>$/).catch((error) => {
    terminal[Symbol.dispose]();
    throw error;
  });
  return terminal;
}

Deno.test("repl in a terminal: Ctrl+C ends the running entry only", async () => {
  using folder = tempFolder();
  using terminal = await inTerminal(folder);
  terminal.enter(
    "let n = 0; for (;;) try { await agent.sleep(1); if (++n === 3) console.log('go' + n) } catch {}",
  );
  await terminal.sees(/go3$/);
  terminal.keys("C-c");
  await terminal.sees(/Interrupted.\n>$/);
  terminal.enter("const m = n; await agent.sleep(50); [m >= 3, m === n]");
  await terminal.sees(/\[ true, true \]\n>$/);
  terminal.enter("[1,");
  await terminal.sees(/\n\.\.\.$/);
  terminal.keys("dropped", "C-c");
  await terminal.sees(/dropped\^C\n>$/);
  terminal.enter("console.log('spin' + 1); for (;;) {}");
  await terminal.sees(/spin1$/);
  terminal.keys("C-c");
  await terminal.sees(/never waits.\n.*bindings are lost.\n>$/);
  terminal.enter("typeof n");
  await terminal.sees(/'undefined'\n>$/);
  terminal.keys("C-d");
  await terminal.sees(/status 0$/);
});

Deno.test("repl in a terminal: Tab completes, and the history outlasts the REPL", async () => {
  using folder = tempFolder();
  {
    using terminal = await inTerminal(folder);
    terminal.enter("const basket = { apples: 41, get trap() { console.log('ran' + 1) } }; 'set'");
    await terminal.sees(/'set'\n>$/);
    for (
      const [typed, line] of [["bask", /> basket$/], [".app", /> basket.apples$/], [
        " + agent.fs.readTe",
        /readText$/,
      ]]
    ) {
      terminal.keys(typed);
      terminal.keys("Tab");
      await terminal.sees(line);
    }
    terminal.enter(".length * 0 + 1");
    await terminal.sees(/^(?![^]*ran1)[^]*\n42\n>$/);
    terminal.enter(".exit");
    await terminal.sees(/status 0$/);
  }
  assert.equal(Deno.statSync(folder.at("home/data/repl-history")).mode & 0o777, 0o600);
  using terminal = await inTerminal(folder);
  terminal.keys("Up");
  await terminal.sees(/> basket.apples \+ agent.*1$/);
  // A REPL that is ended with its terminal would still write its journal while the folder is removed.
  terminal.keys("C-u");
  terminal.enter(".exit");
  await terminal.sees(/status 0$/);
});

Deno.test("repl in a terminal: questions are answered at the prompt, and Ctrl+C withdraws one", async () => {
  using folder = tempFolder({ "a.txt": "inside", "job.ts": "old" });
  using terminal = await inTerminal(folder);
  terminal.enter("await agent.fs.readText('a.txt')");
  await terminal.sees(/\[y\/N\]$/);
  terminal.keys("C-c");
  await terminal.sees(/Interrupted.\n>$/);
  terminal.keys("Up", "Enter");
  await terminal.sees(/\[y\/N\]$/);
  terminal.enter("y");
  await terminal.sees(/'inside'\n>$/);
  terminal.enter(".save job.ts");
  await terminal.sees(/overwrite.*\n.*\[y\/N\]$/);
  terminal.enter("y");
  await terminal.sees(/Saved "job.ts".\n>$/);
  assert.equal(folder.read("job.ts"), "await agent.fs.readText('a.txt');\n");
});

Deno.test("repl in a terminal: a stopped session exits with 130", async () => {
  using folder = tempFolder();
  using terminal = await inTerminal(folder, ["--allow-run=sh", "--allow-write=."]);
  terminal.enter("await agent.run('sh', ['-c', 'echo $PPID > pid']); 'written'");
  await terminal.sees(/'written'\n>$/);
  Deno.kill(Number(folder.read("pid")), "SIGTERM");
  await terminal.sees(/Stopped by SIGTERM.\nstatus 130$/);
});

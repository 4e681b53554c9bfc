/** `agent doctor --self-test` on a desktop where the user has work open. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { runAgent, spawnAgent } from "../support/cli.ts";
import {
  command,
  endProcess,
  guiTest,
  onVirtualDesktop,
  trustingAgent,
  withEnv,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { isRunning, PATIENCE_MS, waitUntil } from "../support/processes.ts";

onVirtualDesktop();

/** What the user has typed into the calculator, in either script and with any grouping. */
const NUMBER = /90\D?417|٩٠.?٤١٧/;
const STEPS = ["editor", "sight", "saving", "closing", "calculator", "cleanup"];
const SELF_TEST = ["doctor", "--self-test", `--timeout=${PATIENCE_MS}`];

/**
 * A user's home, with a temporary folder inside it as on Windows. `programs` are all that is on the user's PATH:
 * each is a shell script, or `true` for the real program.
 */
function userWith(programs) {
  const scripts = Object.entries(programs).map(([name, script]) => [
    `bin/${name}`,
    `#!/bin/sh\nPATH=/usr/bin:/bin\n${script === true ? `exec ${name} "$@"` : script}\n`,
  ]);
  const home = tempFolder({ ...Object.fromEntries(scripts), "tmp/.keep": "", "diary-of-Zelda.txt": "" });
  for (const [path] of scripts) Deno.chmodSync(home.at(path), 0o755);
  return {
    ...home,
    env: { PATH: home.at("bin"), TMPDIR: home.at("tmp"), USER: "zelda" },
    leftovers: () => readdirSync(home.at("tmp")).filter((name) => name.startsWith("deskhand-")),
  };
}

function assertPrivate({ stdout, stderr }, user) {
  const output = stdout + stderr;
  assert.doesNotMatch(output, /zelda|diary|salary|90417/i);
  assert.ok(!output.includes(user.path), output);
  assert.doesNotMatch(output, new RegExp(`\\b(${userInfo().username}|${RegExp.escape(hostname())})\\b`));
}

const outcomes = (findings) => findings.filter(({ log }) => log).map(({ subject, ok }) => [subject, ok]);

for (
  const [language, fileMenu, editor, calculator] of [
    ["de_DE", /^Datei/, "mousepad", "gnome-calculator"],
    ["ar_EG", /^ملف/, "kate", "kcalc"],
  ]
) {
  guiTest(`in ${language}, the user's own ${editor} and ${calculator} stay as they were`, async () => {
    using user = userWith({ [editor]: true, [calculator]: true });
    command("localedef", "-i", language, "-f", "UTF-8", user.at(`${language}.UTF-8`));
    const LANG = `${language}.UTF-8`;
    using _language = withEnv({ LOCPATH: user.path, LANG, LC_ALL: LANG, LANGUAGE: language });
    // GNOME's calculator must not download exchange rates.
    const settings = `${Deno.env.get("XDG_CONFIG_HOME")}/glib-2.0/settings`;
    Deno.mkdirSync(settings, { recursive: true });
    Deno.writeTextFileSync(`${settings}/keyfile`, "[org/gnome/calculator]\nrefresh-interval=0\n");
    using _settings = withEnv({ GSETTINGS_BACKEND: "keyfile" });
    await using agent = trustingAgent();
    await using started = new AsyncDisposableStack();
    async function open(command, args) {
      const { app, pid } = await agent.call("gui_launch", { command, args });
      started.defer(() => endProcess(pid));
      return agent.app(app);
    }
    const pad = await open(editor, [user.at("diary-of-Zelda.txt")]);
    const text = pad.getByRole("textbox").first();
    await text.type("Salary 90417");
    if (fileMenu) await pad.getByRole("menubar").getByText(fileMenu).first().waitFor();
    const sums = await open(calculator, []);
    for (const digit of (90417).toLocaleString(language.replace("_", "-"), { useGrouping: false })) {
      await sums.getByRole("button", { name: digit }).click();
    }
    await waitUntil("see the number", async () => NUMBER.test(await sums.snapshot()));
    await agent.clipboard.write("salary on the clipboard");
    const windows = async () => (await agent.windows()).map(({ pid, title }) => `${pid} ${title}`).sort();
    const before = await windows();

    const run = await runAgent([...SELF_TEST, "--json"], { env: user.env });

    assert.equal(run.code, 0, run.stdout + run.stderr);
    const findings = JSON.parse(run.stdout);
    assert.deepEqual(outcomes(findings), STEPS.map((step) => [step, true]));
    assert.ok(findings.every(({ detail, skipped }) => detail && !skipped));
    const detailOf = (wanted) => findings.find(({ subject }) => subject === wanted).detail;
    assert.match(detailOf("language"), new RegExp(language));
    assert.equal(detailOf("editor"), `${editor} shows "Q7x 24680 K9z 你好"`);
    assert.ok(detailOf("calculator").startsWith(calculator));
    assertPrivate(run, user);
    assert.deepEqual(await windows(), before);
    assert.equal(await text.value(), "Salary 90417");
    assert.equal(user.read("diary-of-Zelda.txt"), "");
    assert.match(await sums.snapshot(), NUMBER);
    assert.equal(await agent.clipboard.read(), "salary on the clipboard");
    assert.deepEqual(user.leftovers(), []);
  });
}

guiTest("an editor that hands the file to the user's copy is neither typed into nor closed", async () => {
  using user = userWith({ mousepad: 'exec mousepad "$2"' });
  await using agent = trustingAgent();
  const pad = await agent.launch("mousepad", [user.at("diary-of-Zelda.txt")]);
  await using _end = { [Symbol.asyncDispose]: () => pad.kill() };
  await pad.getByRole("textbox").type("Salary 90417");
  const run = await runAgent(["doctor", "--self-test", "--timeout=3000"], { env: user.env });
  assert.equal(run.code, 1);
  assert.match(run.stdout, /FAIL +editor +Cannot start a new copy of mousepad: no new process shows/);
  assert.match(run.stdout, /FAIL +calculator +Cannot find any of gnome-calculator.*Install one/);
  assertPrivate(run, user);
  assert.equal(await pad.window(/deskhand-self-test/).getByRole("textbox").value(), "");
  await pad.window().press("Alt+1");
  assert.equal(await pad.window(/diary/).getByRole("textbox").value(), "Salary 90417");
});

/** A window that stays above all others and takes every click. */
const COVER = `import tkinter
window = tkinter.Tk(className="salary-planner")
window.title("Diary of Zelda")
window.geometry("1920x1080+0+0")
window.attributes("-topmost", True)
tkinter.Label(window, text="Salary 90417").pack()
window.mainloop()`;

guiTest("a step that fails under the user's window tells why, without naming that window", async () => {
  using user = userWith({ "gnome-calculator": true });
  await using agent = trustingAgent();
  // A program is named after its script, which here is all of that text.
  const cover = await agent.launch("/usr/bin/python3", ["-c", COVER]);
  await using _end = { [Symbol.asyncDispose]: () => cover.kill() };
  // With this grant, errors name the window.
  const run = await runAgent(["doctor", "--self-test", "--allow-app", "--timeout=6000"], { env: user.env });
  assert.equal(run.code, 1);
  assert.match(run.stdout, /FAIL +calculator +Cannot click.*covered by window "…" of <program>.*\(\d+ ms\)/);
  assert.match(run.stdout, /Call log of calculator:[^]*- not yet: .*covered/);
  assertPrivate(run, user);
  assert.deepEqual((await agent.windows()).map(({ title }) => title), ["Diary of Zelda"]);
  assert.deepEqual(user.leftovers(), []);
});

guiTest("a stop ends a program that has shown no window yet, and removes the files", async () => {
  using user = userWith({ mousepad: 'echo $$ >"${0%/*}/../pid"; exec sleep 600' });
  Deno.writeTextFileSync(user.at("pid"), "");
  const run = spawnAgent(SELF_TEST, { env: user.env });
  await waitUntil("see the editor start", () => user.read("pid").endsWith("\n"));
  run.kill("SIGINT");
  assert.equal((await run.output()).code, 130);
  assert.deepEqual([isRunning(Number(user.read("pid"))), user.leftovers()], [false, []]);
});

guiTest("a denied program, and any program in a dry run, is not started", async () => {
  using user = userWith({ mousepad: 'touch "${0%/*}/../started"' });
  const denied = await runAgent([...SELF_TEST, "--deny-app=mousepad"], { env: user.env });
  assert.match(denied.stdout, /FAIL +editor +.*--deny-app=mousepad forbids it/);
  const dry = await runAgent([...SELF_TEST, "--dry-run"], { env: user.env });
  assert.match(dry.stdout, /skip +programs +a dry run starts none/);
  assert.ok(!readdirSync(user.path).includes("started"));
});

guiTest("the self-test passes on a desktop of its own", async () => {
  const { code, stdout } = await runAgent([...SELF_TEST, "--virtual"]);
  assert.equal(code, 0, stdout);
  assert.match(
    stdout,
    /ok +editor +mousepad[^]*ok +sight[^]*ok +calculator[^]*Call log of saving:[^]*press "Control\+s"/,
  );
});

import assert from "node:assert/strict";
import { shellWord } from "../../core/text.ts";
import { agentCommand, runAgent } from "../support/cli.ts";
import { fixture, guiTest } from "../support/desktop.ts";
import { isRunning, waitUntil } from "../support/processes.ts";
import { openTerminal } from "../support/terminal.ts";
import { workplace } from "../support/workplace.ts";

/** A place with no display, whose session "s" is ended afterwards. */
function placeWithSession(files, env = {}) {
  const place = workplace(files, { DISPLAY: "", WAYLAND_DISPLAY: "", PYTHONDONTWRITEBYTECODE: "1", ...env });
  return {
    ...place,
    call: (tool, args, ...flags) => place.agent("call", "--session=s", tool, JSON.stringify(args), ...flags),
    running: async () => JSON.parse((await place.agent("session", "--json")).stdout),
    async [Symbol.asyncDispose]() {
      await place.agent("session", "end", "s");
      place[Symbol.dispose]();
    },
  };
}

guiTest(
  "a session keeps refs and its virtual desktop, and each command has only its own grants",
  async () => {
    await using place = placeWithSession({ log: "" });
    const command = fixture("gtk3-form");
    const launched = await place.call(
      "gui_launch",
      { command, args: [place.work.at("log")] },
      "--virtual",
      `--allow-app=${command}`,
    );
    const { pid } = JSON.parse(launched.stdout);
    const { stdout } = await place.agent("snapshot", "--session=s", "gtk3-form", "--find=two");
    const [, ref] = /button "Two" \[ref=(\w+)/.exec(stdout);
    assert.equal((await place.call("gui_click", { ref })).code, 3);
    const clicked = await place.call("gui_click", { ref }, "--allow-app=gtk3-form", "--profile=model");
    assert.match(clicked.stdout, /^Sent, and not read back\.\nOn screen:/);
    await waitUntil("get the click", () => place.work.read("log") === '["click", "Two"]\n');
    assert.equal(
      (await place.agent("screenshot", "--session=s", "gtk3-form", "-o", "图 1.png")).stdout,
      `${place.work.at("图 1.png")}\n`,
    );
    const part = await place.agent("screenshot", "--session=s", "gtk3-form", "--region=0,0,80,40", "--json");
    const { width, height, scale } = JSON.parse(part.stdout);
    assert.deepEqual([width, height, scale > 1], [80, 40, true]);
    assert.deepEqual(await place.running(), [{ name: "s", virtual: true }]);
    assert.equal((await place.history()).length, 6);
    await place.agent("session", "end", "s");
    await waitUntil("see the program end", () => !isRunning(pid));
  },
);

guiTest(
  "an idle session ends by itself, and the next command does not fall onto the real desktop",
  async () => {
    await using place = placeWithSession({ a: "text" }, { AGENT_SESSION_IDLE_SECONDS: "3" });
    const read = (...flags) => place.call("fs_read", { path: "a" }, "--allow-read=.", ...flags);
    const first = await Promise.all([read("--virtual"), read("--virtual")]);
    assert.deepEqual(first.map(({ stdout }) => stdout), ["text\n", "text\n"]);
    await waitUntil("see it end", async () => (await place.running()).length === 0);
    const { code, stderr } = await place.call("gui_windows", {}, "--allow-app");
    assert.deepEqual([code, /had ended, so its refs are gone/.test(stderr)], [0, true]);
  },
);

guiTest("only the user reaches a session, and a session on the real desktop refuses --virtual", async () => {
  await using place = placeWithSession({ big: "字\n".repeat(2_000_000) });
  assert.equal(
    (await place.call("fs_read", { path: "big" }, "--allow-read=.")).stdout,
    place.work.read("big"),
  );
  assert.equal((await place.call("fs_list", {}, "--virtual")).code, 2);
  assert.equal((await place.agent("call", "--session=../x", "fs_list")).code, 2);
  const path = place.home.at("data/credentials/sessions/s.json");
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  assert.match((await place.call("fs_read", { path }, "-A")).stderr, /no grant covers/);

  // A stranger who finds the port repeats the session's own proof.
  const connection = await Deno.connect({
    hostname: "127.0.0.1",
    port: JSON.parse(Deno.readTextFileSync(path)).port,
  });
  const send = (message) => connection.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
  const pieces = connection.readable.pipeThrough(new TextDecoderStream()).values();
  await send({ challenge: "x" });
  const { proof } = JSON.parse((await pieces.next()).value.split("\n")[0]);
  const argv = ["call", "-A", "fs_write", '{"path": "made", "content": ""}'];
  await send({ proof, command: { argv, cwd: place.work.path, env: {} } });
  assert.doesNotMatch((await Array.fromAsync(pieces)).join(""), /status/);
  assert.throws(() => place.work.read("made"));
});

guiTest("a command in a session asks at its own terminal", async () => {
  using place = workplace({ old: "" });
  using terminal = openTerminal(place.work, [
    "call",
    "--session=s",
    "--allow-write=old",
    "fs_remove",
    '{"path": "old"}',
  ]);
  try {
    await terminal.sees(/remove .*old"\n.*\nAllow\? \[y\/N\]$/);
    terminal.enter("y");
    await terminal.sees(/status 0$/);
    assert.throws(() => place.work.read("old"));
  } finally {
    await runAgent(["session", "end", "s"], { home: place.work.at("home") });
  }
});

guiTest("the skill is installed, is not written over an edited one, and its example works", async () => {
  await using place = placeWithSession();
  const { stdout: skill } = await place.agent("skill");
  assert.match(skill, /^---\nname: deskhand\ndescription: .+\n---\n/);
  await place.agent("skill", "install");
  assert.deepEqual(
    [".claude", ".agents"].map((folder) => place.work.read(`${folder}/skills/deskhand/SKILL.md`)),
    [skill, skill],
  );
  Deno.writeTextFileSync(place.work.at(".claude/skills/deskhand/SKILL.md"), "mine");
  assert.equal((await place.agent("skill", "install")).code, 3);

  const example = /```sh\n([^]*?)```/.exec(skill)[1].replace(/\bwork\b/g, "s");
  const script = `set -e; agent() { ${agentCommand().map(shellWord).join(" ")} "$@"; }\n${example}`;
  const folders = Object.fromEntries(
    ["CONFIG", "DATA"].map((kind) => [`XDG_${kind}_HOME`, place.home.at(kind)]),
  );
  const options = {
    ...place.options,
    env: { ...place.options.env, ...folders },
    command: ["sh", "-c", script],
  };
  const { code, stderr } = await runAgent([], options);
  assert.equal(code, 0, stderr);
  assert.equal(place.work.read("hello.txt").trim(), "Hello");
});

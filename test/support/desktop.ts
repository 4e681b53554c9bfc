import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { chromiumArguments } from "../../bench/browsers.ts";
import { startVirtualDesktop } from "../../ffi/linux/virtual.ts";
import { createAgent } from "../../mod.ts";
import { allGrants } from "../../runtime/permissions.ts";
import { tempFolder } from "./folder.ts";
import { isRunning, PATIENCE_MS, waitUntil } from "./processes.ts";

export { chromiumArguments };

export const TOOLKITS = ["gtk3", "gtk4", "qt", "web"];
/** For an action that is meant to time out. Its error names the cause only if one look fits in. */
export const BRIEF = { timeout: 1500 };

export function fixture(name) {
  return fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
}

/** Sets variables of this process until disposed. */
export function withEnv(variables) {
  const before = Deno.env.toObject();
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
  return {
    [Symbol.dispose]() {
      for (const name of Object.keys(variables)) {
        name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
      }
    },
  };
}

/** Puts the tests of the calling file, and the programs that they start, on a virtual desktop. */
export function onVirtualDesktop() {
  let desktop, env, home;
  Deno.test.beforeAll(async () => {
    home = tempFolder();
    const folders = Object.fromEntries(
      ["CONFIG", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, home.at(kind)]),
    );
    env = new DisposableStack();
    env.use(
      withEnv({
        ...folders,
        AGENT_HOME: home.at("agent"),
        PYTHONDONTWRITEBYTECODE: "1",
        WAYLAND_DISPLAY: "",
      }),
    );
    desktop = await startVirtualDesktop();
    env.use(withEnv(desktop.env));
  });
  Deno.test.afterAll(async () => {
    await desktop.close();
    env.dispose();
    home[Symbol.dispose]();
  });
}

export function guiTest(name, fn) {
  // Launched programs outlive their agent on purpose.
  Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
}

export function trustingAgent(options = {}) {
  return createAgent({ permissions: { allow: allGrants() }, timeout: PATIENCE_MS, yes: true, ...options });
}

export function command(program, ...args) {
  const { success, stdout, stderr } = new Deno.Command(program, { args }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

export async function endProcess(pid) {
  if (isRunning(pid)) Deno.kill(pid, "SIGKILL");
  await waitUntil("end the program", () => !isRunning(pid));
}

/** Starts the Tk window, which has no elements and is red all over. */
export async function openBlind(agent) {
  const folder = tempFolder({ log: "" });
  const { pid } = await agent.call("gui_launch", { command: fixture("blind"), args: [folder.at("log")] });
  return {
    app: agent.app("blind"),
    pid,
    events: () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line)),
    async [Symbol.asyncDispose]() {
      await endProcess(pid);
      folder[Symbol.dispose]();
    },
  };
}

/** The keys and buttons that are down, Caps Lock, and the keyboard's map, as the X server has them. */
export function inputState() {
  return JSON.parse(command("/usr/bin/python3", fixture("input-state")));
}

/** Starts the test form of a toolkit. What the form received is read from its own log. */
export async function openForm(
  toolkit,
  { program = `${toolkit}-form`, scale = 1, args = [], page = "form.html", first = "One", options = {} } = {},
) {
  const held = new AsyncDisposableStack();
  const folder = tempFolder({
    log: "",
    "profile/Default/Preferences": '{"credentials_enable_service": false}',
  });
  held.defer(() => command("rm", "-rf", folder.path));
  const actions = [];
  const agent = held.use(trustingAgent({ ...options, onAction: (line) => actions.push(line) }));
  let launch = [fixture(program), [folder.at("log"), ...args]];
  if (toolkit === "web") {
    const server = held.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      if (request.method === "POST") {
        Deno.writeTextFileSync(folder.at("log"), `${await request.text()}\n`, { append: true });
      }
      return new Response(Deno.readFileSync(fixture(page)), {
        headers: { "content-type": "text/html" },
      });
    }));
    const shown = [`--app=http://127.0.0.1:${server.addr.port}/`, `--force-device-scale-factor=${scale}`];
    launch = ["chromium", [...chromiumArguments(folder.at("profile")), ...shown]];
  }
  using _scale = withEnv({
    GDK_SCALE: String(toolkit === "web" ? 1 : scale),
    QT_SCALE_FACTOR: String(scale),
  });
  const { app: name, pid } = await agent.call("gui_launch", {
    command: launch[0],
    args: launch[1],
    timeout: 60_000,
  });
  held.defer(async () => {
    // The program leads its own group, which holds Chromium's helpers too.
    if (isRunning(pid)) Deno.kill(-pid, "SIGKILL");
    await endProcess(pid);
  });
  const app = agent.app(name);
  const button = (text) => app.getByRole("button", { name: text });
  await button(first).waitFor({ timeout: 60_000 });
  const events = () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line));
  const received = (event) => events().filter(([kind]) => kind === event).map(([, value]) => value);
  /** Waits until `pick` of the values logged for an event equals `expected`. */
  const awaits = (pick) => async (event, expected) => {
    const same = () => JSON.stringify(pick(received(event))) === JSON.stringify(expected);
    await waitUntil(`receive ${event}`, same).catch(() => assert.deepEqual(pick(received(event)), expected));
  };
  return {
    agent,
    app,
    name,
    pid,
    actions,
    button,
    events,
    received,
    gets: awaits((values) => values),
    endsWith: awaits((values) => values.at(-1)),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

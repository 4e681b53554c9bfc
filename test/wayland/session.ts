/** Headless Wayland sessions, each with buses of its own. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { findAccessibilityBus } from "../../ffi/dbus/buses.ts";
import { decodeImage } from "../../vision/image.ts";
import { withEnv } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { PATIENCE_MS, waitUntil } from "../support/processes.ts";
import { NEEDS_LINUX, skipIf } from "../support/skip.ts";

const NOBODY = 65534;
const X_SOCKETS = "/tmp/.X11-unix";

const bus = (services) =>
  `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><servicedir>${services}</servicedir>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

/** A compositor tells its children where it is. */
const REPORT = "cd $XDG_RUNTIME_DIR && env > env.new && mv env.new env";

const SWAY = `output * resolution 1280x900 position 0 0
default_floating_border normal
for_window [title=".*"] floating enable
xwayland force
exec "xhost +si:localuser:root; ${REPORT}"
`;

class Session {
  #children = [];
  folder = tempFolder({ "bus.xml": "", "sway.conf": SWAY, "services/.keep": "", "run/.keep": "" });
  env = {
    XDG_RUNTIME_DIR: this.folder.at("run"),
    XDG_SESSION_TYPE: "wayland",
    XDG_CURRENT_DESKTOP: "GNOME",
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.folder.at("run/bus")}`,
    ...Object.fromEntries(
      ["CONFIG", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, this.folder.at("run", kind)]),
    ),
    AGENT_HOME: this.folder.at("agent"),
    WAYLAND_DISPLAY: "wayland-0",
    GDK_BACKEND: "wayland",
    QT_QPA_PLATFORM: "wayland",
    GSK_RENDERER: "cairo",
    GSETTINGS_BACKEND: "memory",
    GTK_USE_PORTAL: "0",
    PYTHONDONTWRITEBYTECODE: "1",
    // Only Qt 5 has its Wayland plugin among the packages of test/needs.ts.
    TEST_PYQT: "PyQt5",
    // Nothing may lead to the desktop of whoever runs the tests.
    ...{ DISPLAY: "", XAUTHORITY: "", SWAYSOCK: "", AT_SPI_BUS_ADDRESS: "" },
  };

  /** Starts a program of the session, and waits for the file in the runtime folder that it makes. */
  async start([program, ...args], { makes, env, ...options } = {}) {
    const all = Object.entries({
      PATH: Deno.env.get("PATH"),
      HOME: this.folder.at("run"),
      ...this.env,
      ...env,
    });
    const child = new Deno.Command(program, {
      args,
      env: Object.fromEntries(all.filter(([, value]) => value)),
      clearEnv: true,
      cwd: "/",
      detached: true,
      stdin: "null",
      stdout: "null",
      stderr: Deno.env.get("TEST_VERBOSE") ? "inherit" : "null",
      ...options,
    }).spawn();
    this.#children.unshift(child);
    if (makes) await waitUntil(`start ${program}`, () => existsSync(this.folder.at("run", makes)));
    return child;
  }

  /** The bus starts the accessibility bus and nothing else, so a portal runs only where a test starts one. */
  async startBuses() {
    const { folder, env } = this;
    Deno.chmodSync(env.XDG_RUNTIME_DIR, 0o700);
    folder.link("services/org.a11y.Bus.service", "/usr/share/dbus-1/services/org.a11y.Bus.service");
    Deno.writeTextFileSync(folder.at("bus.xml"), bus(folder.at("services")));
    const flags = [`--config-file=${folder.at("bus.xml")}`, `--address=${env.DBUS_SESSION_BUS_ADDRESS}`];
    await this.start(["dbus-daemon", "--nofork", ...flags], { makes: "bus" });
    env.AT_SPI_BUS_ADDRESS = await findAccessibilityBus(new Deadline(20_000), env);
  }

  /** Waits until a name is on the session bus. */
  async owned(name) {
    const { success } = await (await this.start(["gdbus", "wait", "--session", "--timeout=20", name])).status;
    if (!success) throw new Error(`${name} did not come onto the bus`);
  }

  async end(child) {
    // While it ends, sway may restart XWayland, and that one is deaf to the first signal.
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      try {
        Deno.kill(-child.pid, signal);
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
      }
      await child.status;
    }
  }

  async close() {
    for (const child of this.#children) await this.end(child);
    await new Deno.Command("rm", { args: ["-rf", this.folder.path] }).output();
  }
}

async function sway(session) {
  const { folder, env } = session;
  // sway refuses to run as root.
  const user = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) {
    // X servers of root would refuse this folder if sway's user made it.
    if (!existsSync(X_SOCKETS)) Deno.mkdirSync(X_SOCKETS), Deno.chmodSync(X_SOCKETS, 0o1777);
    Deno.chmodSync(folder.path, 0o755);
    Deno.chownSync(env.XDG_RUNTIME_DIR, NOBODY, NOBODY);
  }
  await session.start(["sway", "--unsupported-gpu", "--config", folder.at("sway.conf")], {
    ...user,
    makes: "env",
    env: {
      WLR_BACKENDS: "headless",
      WLR_RENDERER: "pixman",
      WLR_LIBINPUT_NO_DEVICES: "1",
      WAYLAND_DISPLAY: "",
    },
  });
  for (const [, name, value] of folder.read("run/env").matchAll(/^(SWAYSOCK|(?:WAYLAND_)?DISPLAY)=(.*)/gm)) {
    env[name] = value;
  }
}

async function mutter(session) {
  await session.start(["pipewire"], { makes: "pipewire-0" });
  await session.start(["wireplumber"]);
  const screen = ["--headless", "--wayland", "--virtual-monitor", "1280x900", "--sm-disable"];
  await session.start(["mutter", ...screen, "--", "sh", "-c", `${REPORT}; exec sleep 600`], {
    makes: "env",
    env: { WAYLAND_DISPLAY: "" },
  });
  for (
    const [, name, value] of session.folder.read("run/env").matchAll(
      /^(XAUTHORITY|(?:WAYLAND_)?DISPLAY)=(.*)/gm,
    )
  ) {
    session.env[name] = value;
  }
  await session.owned("org.gnome.Mutter.RemoteDesktop");
  await session.start([fileURLToPath(new URL("keyboard", import.meta.url))], { makes: "keyboard" });
}

async function portal(session) {
  await mutter(session);
  for (
    const [program, name] of [
      ["xdg-permission-store", "impl.portal.PermissionStore"],
      ["xdg-desktop-portal-gnome", "impl.portal.desktop.gnome"],
      ["xdg-desktop-portal", "portal.Desktop"],
    ]
  ) {
    await session.start([`/usr/libexec/${program}`]);
    await session.owned(`org.freedesktop.${name}`);
  }
}

export async function startSession(compositor) {
  const session = new Session();
  try {
    await session.startBuses();
    await { sway, mutter, portal }[compositor](session);
  } catch (error) {
    await session.close();
    throw error;
  }
  return session;
}

/** Puts the tests of the calling file, and the programs that they start, in a session. Gives a way to reach it. */
export function onWayland(compositor) {
  let session, env;
  if (NEEDS_LINUX) return;
  Deno.test.beforeAll(async () => {
    session = await startSession(compositor);
    env = withEnv(session.env);
  });
  Deno.test.afterAll(async () => {
    env?.[Symbol.dispose]();
    await session?.close();
  });
  return () => session;
}

export function waylandTest(name, fn) {
  Deno.test({ ...skipIf(NEEDS_LINUX, name), fn, sanitizeOps: false, sanitizeResources: false });
}

/** Waits until a picture of the screen shows the red of the blind window. */
export function seesRed(agent) {
  return until(new Deadline(PATIENCE_MS), { goal: "see the red window" }, async () => {
    const { data } = await decodeImage((await agent.call("gui_screenshot", {})).bytes);
    const red = new Uint32Array(Uint8Array.from(data).buffer).filter((pixel) => pixel === 0xff0000ff).length;
    return red > 50_000 && red <= 300 * 200 ? undefined : new NotYet(`${red} pixels are red`);
  });
}

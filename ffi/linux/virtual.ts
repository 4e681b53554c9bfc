/** A private headless desktop: an X server, a window manager, and the session and accessibility buses. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { findAccessibilityBus } from "../dbus/buses.ts";

export interface VirtualDesktop {
  /** The complete environment for a program on this desktop. */
  env: Record<string, string>;
  /** Ends every process on the desktop and removes its files. */
  close(): Promise<void>;
}

const START_TIMEOUT_MS = 20_000;

/** Variables that would lead a program back to the user's own desktop. */
const HOST_DESKTOP_VARIABLES =
  /^(WAYLAND_DISPLAY|SWAYSOCK|AT_SPI_BUS_ADDRESS|DBUS_.*|SESSION_MANAGER|NO_AT_BRIDGE|GTK_A11Y|XMODIFIERS|(GTK|QT)_IM_MODULE|XDG_(CURRENT|SESSION)_DESKTOP|DESKTOP_SESSION)$/;

/**
 * The supervisor is a shell that starts the desktop, and ends it when the shell's standard input closes. That
 * also happens when this process is killed. Every process on the desktop, including those that the bus
 * starts, inherits DESKHAND_DESKTOP, by which the supervisor finds it.
 */
const SUPERVISOR_SCRIPT = `
dir=$XDG_RUNTIME_DIR
for need in Xvfb:xvfb openbox:openbox dbus-daemon:dbus; do
  command -v "\${need%:*}" >/dev/null || { echo "missing $need"; rm -rf "$dir"; exit; }
done
trap '' PIPE
(
  export DESKHAND_DESKTOP="$dir"
  trap - PIPE
  number=$({ Xvfb -displayfd 3 -screen 0 1920x1080x24 -dpi 96 -noreset -nolisten tcp -auth "$XAUTHORITY" 3>&1 >&2 & } | head -n 1)
  [ -n "$number" ] || exit
  export DISPLAY=":$number"
  { dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS" --print-address=3 3>&1 >&2 & } | read -r _ || exit
  XDG_CACHE_HOME=$dir exec openbox --sm-disable --config-file "$dir/openbox.xml" --startup "echo ready $DISPLAY"
) </dev/null 2>"$dir/log" &
exec >&-
read -r _
members() { grep -lszxF "DESKHAND_DESKTOP=$dir" /proc/[0-9]*/environ | cut -d/ -f3; }
round=0
while pids=$(members); [ -n "$pids" ] && [ $round -lt 300 ]; do
  if [ $round = 0 ]; then kill $pids; kill -CONT $pids; elif [ $round -gt 30 ]; then kill -KILL $pids; fi
  round=$((round + 1))
  sleep 0.01
done
rm -rf "$dir"
`;

/** The window manager has no key bindings, so that every chord reaches the program. */
const OPENBOX_CONFIG = `<openbox_config xmlns="http://openbox.org/3.4/rc">
<focus><focusNew>yes</focusNew></focus>
<theme><animateIconify>no</animateIconify></theme>
<desktops><number>1</number></desktops>
<keyboard><rebindOnMappingNotify>no</rebindOnMappingNotify></keyboard>
<mouse><context name="Client"><mousebind button="Left" action="Press">
<action name="Focus"/><action name="Raise"/>
</mousebind></context></mouse>
</openbox_config>`;

/** An Xauthority file with one random cookie for any display, which keeps other users out. */
function createXauthority(): Uint8Array {
  const scheme = new TextEncoder().encode("MIT-MAGIC-COOKIE-1");
  const cookie = crypto.getRandomValues(new Uint8Array(16));
  return new Uint8Array([255, 255, 0, 0, 0, 0, 0, scheme.length, ...scheme, 0, cookie.length, ...cookie]);
}

/**
 * Returns the words of the supervisor's status line, "ready :DISPLAY" or "missing PROGRAM:PACKAGE". The
 * window manager may print other lines to the same stream.
 */
async function readStatus(output: ReadableStream<BufferSource>): Promise<string[] | undefined> {
  let printed = "";
  for await (const text of output.pipeThrough(new TextDecoderStream())) {
    printed += text;
    const line = /^((?:ready|missing) .*)\n/m.exec(printed);
    if (line) return line[1].split(/[ :]+/);
  }
  return undefined;
}

export async function startVirtualDesktop(
  inherited: Record<string, string> = Deno.env.toObject(),
): Promise<VirtualDesktop> {
  if (Deno.build.os !== "linux") {
    throw new AgentError({
      goal: "start a virtual desktop",
      found: "it needs Linux",
      hint: "Leave out --virtual.",
      code: "usage",
    });
  }
  const dir = await Deno.makeTempDir({ prefix: "deskhand-" });
  const env: Record<string, string> = {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !HOST_DESKTOP_VARIABLES.test(name))),
    XDG_RUNTIME_DIR: dir,
    XDG_SESSION_TYPE: "x11",
    XAUTHORITY: `${dir}/Xauthority`,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${encodeURI(dir)}/bus`,
    GDK_BACKEND: "x11",
    QT_QPA_PLATFORM: "xcb",
    // Without a graphics card GTK 4 draws much faster this way than through emulated OpenGL.
    GSK_RENDERER: "cairo",
    // GVFS and the portal would mount file systems in the runtime folder.
    GVFS_DISABLE_FUSE: "1",
    GTK_USE_PORTAL: "0",
    // This keeps the accessibility switch, and what programs remember, out of the user's own settings.
    GSETTINGS_BACKEND: "memory",
  };
  delete env.DISPLAY;
  delete env.DESKHAND_DESKTOP;
  await Deno.writeFile(env.XAUTHORITY, createXauthority());
  await Deno.writeTextFile(`${dir}/openbox.xml`, OPENBOX_CONFIG);
  const supervisor = new Deno.Command("/bin/sh", {
    args: ["-c", SUPERVISOR_SCRIPT],
    env,
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  async function stopSupervisor(): Promise<void> {
    supervisor.ref();
    await supervisor.stdin.close().catch(() => {});
    await supervisor.status;
  }
  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    closing ??= stopSupervisor();
    return closing;
  }

  const deadline = new Deadline(START_TIMEOUT_MS);
  try {
    const [state, ...words] = await deadline.race(readStatus(supervisor.stdout)) ?? [];
    if (state === "missing") {
      const [program, debianPackage] = words;
      throw new AgentError({
        goal: "start a virtual desktop",
        found: `${program} is not installed`,
        hint: `Install it (Debian, Ubuntu: ${debianPackage}).`,
      });
    }
    if (state !== "ready") {
      const log = await Deno.readTextFile(`${dir}/log`);
      throw new AgentError({
        goal: "start a virtual desktop",
        found: "its programs did not come up",
        details: log.slice(-1000),
      });
    }
    env.DISPLAY = `:${words[0]}`;
    env.DESKHAND_DESKTOP = dir;
    // This starts the accessibility bus, which Qt looks for only at its own start. The address is not put in
    // AT_SPI_BUS_ADDRESS, because Qt 6 shows no tree if that variable is set.
    await findAccessibilityBus(deadline, env);
  } catch (error) {
    await close();
    throw error;
  }
  supervisor.unref();
  return { env, close };
}

/** Picks the driver for this system, and connects a session to the desktop. */
import type { Driver } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { hotkeyListener, type Hotkeys } from "./hotkeys.ts";
import { Pause, type PauseOptions } from "./pause.ts";
import { SharedDesktop } from "./shared.ts";
import { Vision, type VisionOptions } from "./vision/vision.ts";

export interface DesktopOptions extends PauseOptions {
  env: Record<string, string>;
  hotkeys?: Hotkeys;
  vision?: VisionOptions;
  /** Called when a person presses the stop hotkey. */
  stop(reason: string): void;
}

/** The calls of Windows and macOS block and can crash, so those drivers run in processes of their own. */
async function driverFor(env: Record<string, string>): Promise<Driver> {
  if (Deno.build.os === "linux") return await systemDriver(env);
  const { programs } = Deno.build.os === "windows"
    ? await import("../ffi/windows/programs.ts")
    : await import("../ffi/macos/programs.ts");
  const { isolatedDriver } = await import("./isolated/proxy.ts");
  return isolatedDriver(env, programs);
}

/** Returns this system's driver, running in this process. `env` says where the desktop is. */
export async function systemDriver(env: Record<string, string>): Promise<Driver> {
  const { os } = Deno.build;
  if (os === "linux" && env.WAYLAND_DISPLAY) {
    return (await import("../ffi/wayland/driver.ts")).waylandDriver(env);
  }
  if (os === "linux") return (await import("../ffi/x11/driver.ts")).x11Driver(env);
  if (os === "windows") return (await import("../ffi/windows/driver.ts")).windowsDriver(env);
  if (os === "darwin") return (await import("../ffi/macos/driver.ts")).macosDriver(env);
  throw new AgentError({ goal: "work the desktop", found: `there is no driver for ${os}` });
}

export async function openDesktop(options: DesktopOptions): Promise<SharedDesktop> {
  const { env, hotkeys, vision, stop, onNotice } = options;
  const desktop = new SharedDesktop(await driverFor(env), new Vision(vision), new Pause(options));
  desktop.inputListeners.add(hotkeyListener(desktop.pause, hotkeys, stop));
  desktop.driver.watchInput(
    (input) => desktop.inputListeners.forEach((listener) => listener(input)),
    onNotice,
  );
  return desktop;
}

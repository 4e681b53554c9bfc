import type { Driver } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { type AppGrants, Desktop } from "./desktop.ts";
import { type Hotkeys, overseer } from "./hotkeys.ts";
import { Sight, type SightOptions } from "./vision/vision.ts";

export interface DesktopOptions {
  env: Record<string, string>;
  permissions: AppGrants;
  hotkeys?: Hotkeys;
  sight?: SightOptions;
  stop(reason: string): void;
  onNotice?(line: string): void;
}

/** The calls of Windows and macOS block and can crash, so those drivers run in processes of their own. */
async function driverFor(env: Record<string, string>): Promise<Driver> {
  if (Deno.build.os === "linux") return await systemDriver(env);
  const { programs } =
    await (Deno.build.os === "windows"
      ? import("../ffi/windows/programs.ts")
      : import("../ffi/macos/programs.ts"));
  return (await import("./isolated/proxy.ts")).isolatedDriver(env, programs);
}

/** This system's driver, in this process. `env` says where the desktop is. */
export async function systemDriver(env: Record<string, string>): Promise<Driver> {
  const { os } = Deno.build;
  if (os === "linux" && env.WAYLAND_DISPLAY) {
    return (await import("../ffi/wayland/driver.ts")).waylandDriver(env);
  }
  if (os === "linux") return (await import("../ffi/x11/driver.ts")).linuxDriver(env);
  if (os === "windows") return (await import("../ffi/windows/driver.ts")).windowsDriver(env);
  if (os === "darwin") return (await import("../ffi/macos/driver.ts")).macosDriver(env);
  throw new AgentError(`Cannot work the desktop: there is no driver for ${os}.`);
}

export async function openDesktop(
  { env, permissions, hotkeys, sight, stop, onNotice }: DesktopOptions,
): Promise<Desktop> {
  const desktop = new Desktop(await driverFor(env), permissions, new Sight(sight));
  desktop.pause.onNotice = onNotice;
  desktop.watchers.add(overseer(desktop.pause, hotkeys, stop));
  desktop.driver.watchInput((input) => desktop.watchers.forEach((watcher) => watcher(input)));
  return desktop;
}

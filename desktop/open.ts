import { AgentError } from "../base/errors.ts";
import { type AppGrants, Desktop } from "./desktop.ts";
import { type Hotkeys, overseer } from "./hotkeys.ts";
import { Sight, type SightOptions } from "./sight/sight.ts";

export interface DesktopOptions {
  env: Record<string, string>;
  permissions: AppGrants;
  hotkeys?: Hotkeys;
  sight?: SightOptions;
  stop(reason: string): void;
  onNotice?(line: string): void;
}

/** Picks this system's driver. `env` says where the desktop is. */
export async function openDesktop(
  { env, permissions, hotkeys, sight, stop, onNotice }: DesktopOptions,
): Promise<Desktop> {
  if (Deno.build.os !== "linux") {
    throw new AgentError(`Cannot work the desktop: there is no driver for ${Deno.build.os}.`);
  }
  const { linuxDriver } = await import("../ffi/linux/driver.ts");
  const desktop = new Desktop(linuxDriver(env), permissions, new Sight(sight));
  desktop.pause.onNotice = onNotice;
  desktop.driver.watchInput(overseer(desktop.pause, hotkeys, stop));
  return desktop;
}

/**
 * Both contracts on the real driver of the system that runs this file. On Linux the form opens on a virtual
 * desktop. Elsewhere the tests take the real mouse, keyboard and clipboard, so TEST_REAL_DESKTOP must allow them.
 */
import { systemDriver } from "../../desktop/open.ts";
import { isolatedDriver } from "../../desktop/isolated/proxy.ts";
import { actionContract } from "../support/action-contract.ts";
import { driverContract } from "../support/contract.ts";
import { needsPyQt, openForActions, openForDriver } from "../support/contract-form.ts";
import { onVirtualDesktop } from "../support/desktop.ts";

const { os } = Deno.build;
const isAllowed = os === "linux" || Boolean(Deno.env.get("TEST_REAL_DESKTOP"));
const missing = isAllowed
  ? needsPyQt()
  : "They take the mouse, the keyboard and the clipboard. Set TEST_REAL_DESKTOP=1 to allow that.";
// A run that has asked for these tests must not pass by skipping them.
if (missing && Deno.env.get("TEST_REAL_DESKTOP")) throw new Error(`Cannot run the contracts. ${missing}`);

if (os === "linux" && !missing) onVirtualDesktop();

async function programs(env) {
  if (os === "windows") return (await import("../../ffi/windows/programs.ts")).programs;
  if (os === "darwin") return (await import("../../ffi/macos/programs.ts")).programs;
  const { launch, isRunning, opener } = await systemDriver(env);
  return { launch, isRunning, opener };
}

const openIsolated = () => openForDriver(async (env) => isolatedDriver(env, await programs(env)));

driverContract(`${os}, in processes of its own`, openIsolated, { skip: missing });
actionContract(os, openForActions, { skip: missing });

import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { NoAnswer } from "../../core/errors.ts";
import { isolatedDriver } from "../../desktop/isolated/proxy.ts";
import { x11Driver } from "../../ffi/x11/driver.ts";
import { driverContract } from "../support/contract.ts";
import { command, guiTest, inputState, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const soon = () => new Deadline(20_000);

/** The proxy that Windows and macOS use, here around the real Linux driver. */
function isolated(env) {
  const { launch, isRunning, opener } = x11Driver(env);
  return isolatedDriver(env, { launch, isRunning, opener });
}

driverContract("Linux", async () => {
  const form = await openForm("gtk3");
  const driver = x11Driver(Deno.env.toObject());
  const close = () => driver.close().then(form[Symbol.asyncDispose]);
  return { driver, title: "GTK 3 form", events: form.events, close };
});

function driverProcesses() {
  return command("ps", "--ppid", String(Deno.pid), "-ww", "-o", "pid=,args=").split("\n")
    .filter((line) => line.includes("isolated/main.ts")).map((line) => parseInt(line));
}

guiTest("a driver that crashes or hangs gives an error and a fresh one, with no key left down", async () => {
  await using form = await openForm("gtk3");
  const driver = isolated(Deno.env.toObject());
  try {
    const [window] = await driver.windows(soon());
    const [input] = driverProcesses();
    await driver.tree(soon(), window);
    const elements = driverProcesses().find((pid) => pid !== input);

    Deno.kill(elements, "SIGSTOP");
    const hung = driver.tree(new Deadline(100), window);
    assert.equal((await driver.windows(soon()))[0].id, window.id);
    await assert.rejects(hung, NoAnswer);
    assert.equal((await driver.tree(soon(), window)).name, "GTK 3 form");

    await driver.input(soon(), [{ kind: "key", key: "Shift", down: true }]);
    assert.equal(inputState().keys.length, 1);
    Deno.kill(input, "SIGSTOP");
    const lost = driver.type(soon(), "x", window.id);
    Deno.kill(input, "SIGABRT");
    Deno.kill(input, "SIGCONT");
    await assert.rejects(lost, /crashed \(SIGABRT.*Look before you repeat/s);
    await driver.release();
    await waitUntil("see the key released", () => inputState().keys.length === 0);
    assert.deepEqual(form.received("Name"), []);
  } finally {
    await driver.close();
  }
  assert.deepEqual(driverProcesses(), []);
});

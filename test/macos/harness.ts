/** Declares tests that work the double of macOS, through the driver or through `agent`. */
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { createAgent } from "../../mod.ts";
import { withEnv } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { openDouble } from "./double.ts";

// The driver keeps its libraries open.
export const UNSANITIZED = { sanitizeOps: false, sanitizeResources: false };
export const soon = () => new Deadline(20_000);

export function macTest(name, fn, options) {
  Deno.test(`macOS double: ${name}`, UNSANITIZED, async () => {
    await using mac = openDouble(options);
    const window = async () => (await mac.driver.windows(soon())).find(({ title }) => title === "Form");
    const all = async () => descendants(await mac.driver.tree(soon(), await window()));
    const element = async (role, name) => (await all()).find((one) => one.role === role && one.name === name);
    await fn({ ...mac, window, all, element });
  });
}

/** An agent that may use `apps`, and read and write `folder`. Its driver runs in processes of its own. */
export function openAgent({ env }, { apps = ["Test Form"], ...options } = {}) {
  const held = new AsyncDisposableStack();
  const [home, folder] = [held.use(tempFolder()), held.use(tempFolder())];
  held.use(withEnv({ AGENT_HOME: home.path, TMPDIR: env.TMPDIR }));
  const allow = { app: apps, read: [folder.path], write: [folder.path] };
  const agent = held.use(createAgent({ permissions: { allow }, yes: true, ...options }));
  return { agent, app: agent.app(apps[0]), folder, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

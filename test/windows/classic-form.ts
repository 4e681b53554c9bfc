/** Starts a form of classic controls through `agent`. This runs inside Windows or Wine. */
import { createAgent } from "../../mod.ts";
import { allGrants } from "../../runtime/permissions.ts";
import { PATIENCE_MS } from "../support/processes.ts";

function isUnderWine() {
  const ntdll = Deno.dlopen("ntdll.dll", {
    wine_get_version: { parameters: [], result: "pointer", optional: true },
  });
  const { wine_get_version: found } = ntdll.symbols;
  ntdll.close();
  return found !== null;
}

export const UNDER_WINE = isUnderWine();

/** The form logs to the file that is its first argument. `folder` is empty. */
export async function launchForm(command, options = {}) {
  const agent = createAgent({
    permissions: { allow: allGrants() },
    timeout: PATIENCE_MS,
    yes: true,
    ...options,
  });
  // The temporary folder may have a short name, which a file dialog would give back in full.
  const folder = Deno.realPathSync(Deno.makeTempDirSync());
  const log = Deno.makeTempFileSync();
  const { app: name, pid } = await agent.call("gui_launch", { command, args: [log] });
  const events = () => Deno.readTextFileSync(log).split("\n").slice(0, -1).map((line) => JSON.parse(line));
  async function close() {
    Deno.kill(pid, "SIGKILL");
    await agent.close();
  }
  return { agent, app: agent.app(name), events, folder, close, [Symbol.asyncDispose]: close };
}

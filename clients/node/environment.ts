import process from "node:process";

/** The environment of an `agent` process. */
export function agentEnvironment(): Record<string, string | undefined> {
  // Deno would run the modules that this variable preloads, such as a debugger's hook, which are meant for Node.
  const { NODE_OPTIONS: _, ...variables } = process.env;
  // The version of Deno is pinned, so Deno need not ask its makers' site for a newer one.
  return { ...variables, DENO_NO_UPDATE_CHECK: "1" };
}

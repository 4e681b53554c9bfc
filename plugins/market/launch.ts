/** Turns an installed package into the command that runs it under its permissions. */
import { join } from "node:path";
import type { McpServer } from "../../runtime/config/config.ts";
import { type Denials, permissionFlags, type Rights, type ServerFolders } from "./confine.ts";
import { denoPath } from "./runtime-path.ts";

export interface Launch {
  /** The module to run, relative to the package's folder. */
  main: string;
  args: string[];
  env: Record<string, string>;
  /** The user's variables that the server gets, where they are set. */
  passEnv: string[];
  /** What the server may do besides reading its own code, and reading and writing its data folder. */
  rights: Rights;
}

/**
 * Returns the settings that start the server. `offline` passes none of the user's variables, and denies a
 * confined server the network. A server with all rights keeps the network, because any denial also closes
 * /proc to it, and Playwright does not start without /proc.
 */
export function serverOf(
  name: string,
  launch: Launch,
  folders: ServerFolders,
  { offline = false, ...denials }: Denials & { offline?: boolean } = {},
): McpServer {
  const passed = launch.passEnv.flatMap((variable) => {
    const value = Deno.env.get(variable);
    const { env: denied = [] } = denials.deny ?? {};
    const isKept = offline || denied === true || denied.includes(variable);
    return value === undefined || isKept ? [] : [[variable, value]];
  });
  return {
    name,
    disabled: false,
    type: "stdio",
    command: denoPath(),
    args: [
      "run",
      ...["--quiet", "--no-prompt", "--no-config", "--no-lock", "--no-remote", "--cached-only"],
      "--node-modules-dir=manual",
      ...permissionFlags(launch.rights, folders, denials),
      ...offline && launch.rights !== "all" ? ["--deny-net"] : [],
      join(folders.code, launch.main),
      ...launch.args,
    ],
    env: {
      ...launch.env,
      ...Object.fromEntries(passed),
      DENO_NO_UPDATE_CHECK: "1",
      // Deno's cache is outside the data folder, or the server could plant compiled code for its next start.
      DENO_DIR: join(folders.code, ".deno"),
      NO_COLOR: "1",
    },
    cwd: folders.data,
  };
}

/** Turns an installed package into the command that runs it under its permissions. */
import { join } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { ownPaths } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { denoPath } from "./runtime-path.ts";

/** Deno's permission classes. */
export const RIGHTS = ["read", "write", "net", "env", "sys", "run", "ffi"] as const;
export type Rights = "all" | Partial<Record<typeof RIGHTS[number], true | string[]>>;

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

export interface ServerFolders {
  code: string;
  data: string;
}

/** Joins values for a flag. A value with a comma is refused, as Deno would split it and grant other paths. */
function commaList(values: string[]): string {
  const withComma = values.find((value) => value.includes(","));
  if (withComma === undefined) return values.join(",");
  throw new AgentError({
    goal: `confine a server with ${quote(withComma)}`,
    found: "Deno's permissions cannot hold a comma",
    hint: "Use another name.",
    code: "usage",
  });
}

export function permissionFlags(rights: Rights, { code, data }: ServerFolders): string[] {
  if (rights === "all") return ["--allow-all"];
  const ownFolders: Rights = { read: [code, data], write: [data] };
  const allowed = RIGHTS.flatMap((right) => {
    const granted = rights[right] ?? [];
    if (granted === true) return [`--allow-${right}`];
    const values = [...ownFolders[right] as string[] ?? [], ...granted];
    return values.length > 0 ? [`--allow-${right}=${commaList(values)}`] : [];
  });
  // A server that is granted the home folder must not be able to widen its own rights. It can still write its
  // data folder, because Deno lets the deeper path win.
  return [...allowed, `--deny-write=${commaList(ownPaths())}`];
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
  { offline = false } = {},
): McpServer {
  const passed = launch.passEnv.flatMap((variable) => {
    const value = Deno.env.get(variable);
    return value === undefined || offline ? [] : [[variable, value]];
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
      ...permissionFlags(launch.rights, folders),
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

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
  /** The module to run, from the package's folder. */
  main: string;
  args: string[];
  env: Record<string, string>;
  /** The user's variables that the server gets, where they are set. */
  passEnv: string[];
  /** Besides reading its own code, and reading and writing its data folder. */
  rights: Rights;
}

export interface Places {
  code: string;
  data: string;
}

/** Deno splits at every comma, which would grant other paths than those shown. */
function list(values: string[]): string {
  const split = values.find((value) => value.includes(","));
  if (split === undefined) return values.join(",");
  throw new AgentError({
    goal: `confine a server with ${quote(split)}`,
    found: "Deno's permissions cannot hold a comma",
    hint: "Use another name.",
    code: "usage",
  });
}

export function permissionFlags(rights: Rights, { code, data }: Places): string[] {
  if (rights === "all") return ["--allow-all"];
  const own: Rights = { read: [code, data], write: [data] };
  const allowed = RIGHTS.flatMap((right) => {
    const granted = rights[right] ?? [];
    if (granted === true) return [`--allow-${right}`];
    const values = [...own[right] as string[] ?? [], ...granted];
    return values.length > 0 ? [`--allow-${right}=${list(values)}`] : [];
  });
  // A server that is given the home folder must not widen its own rights. Its data folder, being deeper, wins.
  return [...allowed, `--deny-write=${list(ownPaths())}`];
}

/**
 * `offline` passes none of the user's variables, and denies a confined server the network. One with all
 * rights keeps it: any denial also closes /proc to it, without which Playwright does not start.
 */
export function serverOf(name: string, launch: Launch, places: Places, { offline = false } = {}): McpServer {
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
      ...permissionFlags(launch.rights, places),
      ...offline && launch.rights !== "all" ? ["--deny-net"] : [],
      join(places.code, launch.main),
      ...launch.args,
    ],
    env: {
      ...launch.env,
      ...Object.fromEntries(passed),
      DENO_NO_UPDATE_CHECK: "1",
      // Outside the data folder, or the server could plant compiled code for its next start.
      DENO_DIR: join(places.code, ".deno"),
      NO_COLOR: "1",
    },
    cwd: places.data,
  };
}

/** Installs an MCP server from npm: one of the catalogue, or any other as unvetted. */
import { posix, resolve } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { isTyposquat } from "../../runtime/config/typosquats.ts";
import type { Grants } from "../../runtime/permissions.ts";
import { type Installed, type InstalledPackage, readInstalled } from "../installed.ts";
import { type Catalogue, type Entry, META, PACKAGE_NAME, specOf } from "./catalogue.ts";
import { differences, hashAll } from "./definitions.ts";
import { describeLaunch } from "./describe.ts";
import { dataOf, placesOf } from "./install-paths.ts";
import type { Job } from "./job.ts";
import { permissionFlags } from "./launch.ts";
import { layOut, type Wanted } from "./packages.ts";
import { listOffline, passing, type Plan, planOf, requiredVariables } from "./plan.ts";
import { checkNameIsFree, installStaged } from "./staging.ts";

export type Typed = Pick<InstalledPackage, "args" | "typedIn" | "catalogue">;

interface Order {
  name: string;
  origin: string;
  wanted: Wanted;
  plan: Plan;
  required: string[];
  /** The hash of its tools when it was vetted. */
  toolsHash?: string;
  /** Whether the user's arguments may rightly change its tools. */
  mayDiffer: boolean;
}

async function install(order: Order, typed: Typed, job: Job): Promise<Installed | undefined> {
  const { name, origin, wanted, plan, toolsHash } = order;
  if (isTyposquat(wanted.identifier)) {
    throw new AgentError({
      goal: `install ${quote(wanted.identifier)}`,
      found: "it is reported as malicious",
      hint: 'See "agent plugin search".',
      code: "denied",
    });
  }
  checkNameIsFree(name, origin, job);
  // Rights that Deno cannot express are refused before anything is fetched.
  permissionFlags(plan.rights, placesOf({ name, folder: name }));
  const details = [
    toolsHash ? "vetted" : "UNVETTED: no catalogue vouches for its code or its tools",
    ...plan.args.length > 0 ? [`runs with ${plan.args.map((arg) => quote(arg, Infinity)).join(" ")}`] : [],
    ...describeLaunch(plan),
  ];
  if (!await job.consent(`install ${quote(name)} (${wanted.identifier}@${wanted.version})`, details)) return;
  return installStaged(name, job, async (folder, code) => {
    const { main, version } = await layOut(code, wanted, job);
    const [launch, data] = [{ ...plan, main }, dataOf(name)];
    job.progress("Listing its tools");
    await Deno.mkdir(data, { recursive: true, mode: 0o700 });
    const tools = await listOffline(name, launch, { code, data }, order.required, job.signal);
    const vetted = hashAll(tools) === toolsHash;
    if (toolsHash && !vetted && !order.mayDiffer) {
      throw new AgentError({
        goal: `install ${quote(name)}`,
        found: `its tools have the hash ${hashAll(tools)}, and the catalogue has ${toolsHash}`,
        hint: "Vet the catalogue again.",
      });
    }
    const before = readInstalled().find((plugin) => plugin.name === name);
    const changes = before?.kind === "npm" && differences(before.tools, tools);
    if (changes) await job.consent(`accept the changed tools of ${quote(name)}`, [changes]);
    else if (toolsHash && !vetted) {
      const why = "UNVETTED: with your arguments they differ from the vetted ones";
      await job.consent(`accept the tools of ${quote(name)}`, [why, differences({}, tools)]);
    }
    return { kind: "npm", name, version, vetted, origin, folder, ...typed, launch, tools };
  });
}

export function installEntry(
  { locks }: Catalogue,
  entry: Entry,
  typed: Typed,
  job: Job,
  variables: string[] = [],
): Promise<Installed | undefined> {
  const { name, bin, tools, vetted, paths } = entry._meta[META];
  const [{ identifier, version }] = entry.packages;
  const lock = locks[specOf(entry)];
  const order = {
    name,
    origin: name,
    wanted: { identifier, version, lock, bin },
    plan: passing(planOf(entry, typed.args, typed.typedIn, dataOf(name)), variables),
    required: requiredVariables(entry),
    toolsHash: lock && vetted && tools?.hash,
    mayDiffer: !paths && typed.args.length > 0,
  };
  return install(order, typed, job);
}

/** The plan for a package outside the catalogue, from the `--allow-…` flags of its install. */
export function planFromGrants(
  { read, write, net = [], run = [], env }: Grants,
  { args, typedIn }: Typed,
): Plan {
  const located = (paths: true | string[] = []): true | string[] =>
    paths === true || paths.map((path) => resolve(typedIn, path));
  const everything = [read, write, net, run].every((granted) => granted === true);
  return {
    args,
    env: {},
    passEnv: Array.isArray(env) ? env : [],
    rights: everything
      ? "all"
      : { read: located(read), write: located(write), net, run, env: true, sys: true },
  };
}

/** `origin` is `npm:PACKAGE` or `npm:PACKAGE@VERSION`. */
export function installOutside(
  origin: string,
  plan: Plan,
  typed: Typed,
  job: Job,
): Promise<Installed | undefined> {
  const [, identifier = "", version = "latest"] = origin.match(/^npm:(@?[^@]+)(?:@(\w[\w.-]*))?$/) ?? [];
  if (!PACKAGE_NAME.test(identifier)) {
    throw new AgentError({
      goal: `install ${quote(origin)}`,
      found: "it is no package",
      hint: "Write npm:NAME@VERSION.",
      code: "usage",
    });
  }
  const name = posix.basename(identifier).replace(/[^a-z\d]+/gi, "-").slice(0, 32).replace(/-$/, "");
  const wanted = { identifier, version };
  const order = { name, origin: `npm:${identifier}`, wanted, plan, required: plan.passEnv, mayDiffer: true };
  return install(order, typed, job);
}

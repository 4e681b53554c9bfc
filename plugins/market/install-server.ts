/** Installs an MCP server from npm: one of the catalogue, or any other as unvetted. */
import { posix } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { isTyposquat } from "../../runtime/config/typosquats.ts";
import type { Grants } from "../../runtime/permissions.ts";
import { type Installed, type InstalledPackage, readInstalled } from "../installed.ts";
import { type Catalogue, type Entry, META, PACKAGE_NAME, specOf } from "./catalogue.ts";
import { describeChanges, hashAll } from "./definitions.ts";
import { describeLaunch } from "./describe.ts";
import { dataFolderOf, serverFoldersOf } from "./install-paths.ts";
import type { Job } from "./job.ts";
import { permissionFlags } from "./confine.ts";
import { type PackageSpec, unpackServer } from "./packages.ts";
import {
  listToolsOffline,
  type Plan,
  planOf,
  requiredVariables,
  typedPath,
  withPassedVariables,
} from "./plan.ts";
import { checkNameIsFree, installStaged } from "./staging.ts";

/** What the user gave to `install`. It is stored, so that an update can repeat it. */
export type InstallArgs = Pick<InstalledPackage, "args" | "typedIn" | "catalogue">;

interface InstallRequest {
  name: string;
  origin: string;
  spec: PackageSpec;
  plan: Plan;
  requiredVariables: string[];
  /** The hash that the server's tools had when it was vetted. */
  toolsHash?: string;
  /** Whether the user's arguments may rightly change the server's tools. */
  toolsMayDiffer: boolean;
}

async function install(
  request: InstallRequest,
  typed: InstallArgs,
  job: Job,
): Promise<Installed | undefined> {
  const { name, origin, spec, plan, toolsHash } = request;
  if (isTyposquat(spec.identifier)) {
    throw new AgentError({
      goal: `install ${quote(spec.identifier)}`,
      found: "it is reported as malicious",
      hint: 'See "agent plugin search".',
      code: "denied",
    });
  }
  checkNameIsFree(name, origin, job);
  // Rights that Deno cannot express are refused before anything is fetched.
  permissionFlags(plan.rights, serverFoldersOf({ name, folder: name }));
  const details = [
    toolsHash ? "vetted" : "UNVETTED: no catalogue vouches for its code or its tools",
    ...plan.args.length > 0 ? [`runs with ${plan.args.map((arg) => quote(arg, Infinity)).join(" ")}`] : [],
    ...describeLaunch(plan),
  ];
  if (!await job.consent(`install ${quote(name)} (${spec.identifier}@${spec.version})`, details)) return;
  return installStaged(name, job, async (folder, code) => {
    const { main, version } = await unpackServer(code, spec, job);
    const launch = { ...plan, main };
    const data = dataFolderOf(name);
    job.progress("Listing its tools");
    await Deno.mkdir(data, { recursive: true, mode: 0o700 });
    const tools = await listToolsOffline(name, launch, { code, data }, request.requiredVariables, job.signal);
    const vetted = hashAll(tools) === toolsHash;
    if (toolsHash && !vetted && !request.toolsMayDiffer) {
      throw new AgentError({
        goal: `install ${quote(name)}`,
        found: `its tools have the hash ${hashAll(tools)}, and the catalogue has ${toolsHash}`,
        hint: "Vet the catalogue again.",
      });
    }
    const before = readInstalled().find((plugin) => plugin.name === name);
    const changes = before?.kind === "npm" ? describeChanges(before.tools, tools) : "";
    if (changes) await job.consent(`accept the changed tools of ${quote(name)}`, [changes]);
    else if (toolsHash && !vetted) {
      const why = "UNVETTED: with your arguments they differ from the vetted ones";
      await job.consent(`accept the tools of ${quote(name)}`, [why, describeChanges({}, tools)]);
    }
    return { kind: "npm", name, version, vetted, origin, folder, ...typed, launch, tools };
  });
}

export function installEntry(
  { locks }: Catalogue,
  entry: Entry,
  typed: InstallArgs,
  job: Job,
  variables: string[] = [],
): Promise<Installed | undefined> {
  const { name, bin, tools, vetted, paths } = entry._meta[META];
  const [{ identifier, version }] = entry.packages;
  const lock = locks[specOf(entry)];
  const request: InstallRequest = {
    name,
    origin: name,
    spec: { identifier, version, lock, bin },
    plan: withPassedVariables(planOf(entry, typed.args, typed.typedIn, dataFolderOf(name)), variables),
    requiredVariables: requiredVariables(entry),
    toolsHash: lock && vetted ? tools?.hash : undefined,
    toolsMayDiffer: !paths && typed.args.length > 0,
  };
  return install(request, typed, job);
}

/** Returns the plan for a package outside the catalogue, from the `--allow-…` flags of its install. */
export function planFromGrants(
  { read, write, net = [], run = [], env }: Grants,
  { args, typedIn }: InstallArgs,
): Plan {
  const resolvePaths = (paths: true | string[] = []): true | string[] =>
    paths === true ? true : paths.map((path) => typedPath(path, typedIn));
  const everything = [read, write, net, run].every((granted) => granted === true);
  return {
    args,
    env: {},
    passEnv: Array.isArray(env) ? env : [],
    rights: everything
      ? "all"
      : { read: resolvePaths(read), write: resolvePaths(write), net, run, env: true, sys: true },
  };
}

/** `origin` is `npm:PACKAGE` or `npm:PACKAGE@VERSION`. */
export function installFromNpm(
  origin: string,
  plan: Plan,
  typed: InstallArgs,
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
  const spec = { identifier, version };
  const request: InstallRequest = {
    name,
    origin: `npm:${identifier}`,
    spec,
    plan,
    requiredVariables: plan.passEnv,
    toolsMayDiffer: true,
  };
  return install(request, typed, job);
}

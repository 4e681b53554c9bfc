/** `agent plugin`: searches, installs, imports, lists, updates and removes plugins, and signs in to them. */
import { AgentError, messageOf } from "../../core/errors.ts";
import { entryInfo, isPath } from "../../core/paths.ts";
import { approves } from "../../core/risk.ts";
import { nearest, quote } from "../../core/text.ts";
import { BUNDLED } from "../../plugins/bundled/index.ts";
import { type Installed, readInstalled } from "../../plugins/installed.ts";
import {
  catalogueFile,
  findEntry,
  findRemoteEntry,
  loadCatalogue,
  META,
} from "../../plugins/market/catalogue.ts";
import type { Job } from "../../plugins/market/job.ts";
import { removeInstalled } from "../../plugins/market/staging.ts";
import { catalogueSummaries, type PluginSummary, summaryOf } from "../../plugins/market/summaries.ts";
import { parseCommandLine } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

type Verb = (words: string[], invocation: Invocation) => Promise<void> | void;

function createJob({ session, options, config }: Invocation): Job {
  const isApproved = approves(options.yes, "plugin");
  return {
    signal: session.signal,
    progress: note,
    configuredNames: config.mcpServers.map(({ name }) => name),
    async consent(action, details): Promise<boolean> {
      const detailLines = details.map((line) => `  ${line.replace(/\s*\n\s*/g, " ")}`);
      const question = [`${action}:`, ...detailLines].join("\n");
      if (options.dryRun || isApproved || !options.ask) {
        note(`${options.dryRun ? "Would" : "About to"} ${question}`);
      }
      if (options.dryRun) return false;
      if (isApproved || await options.ask?.(question)) return true;
      throw new AgentError({
        goal: action,
        found: "it was not approved",
        hint: "Say yes in a terminal, or add --yes.",
        code: "denied",
      });
    },
  };
}

function unknownPluginError(action: string, name: string, known: string[], where: string): AgentError {
  const [near] = nearest(name, known);
  return new AgentError({
    goal: `${action} ${quote(name)}`,
    found: `no plugin of that name is ${where}`,
    hint: near ? `The nearest is "${near}".` : `See "agent plugin search".`,
    code: "usage",
  });
}

function findInstalled(action: string, names: string[]): Installed[] {
  const plugins = readInstalled();
  return names.map((name) => {
    const plugin = plugins.find((other) => other.name === name);
    if (!plugin) throw unknownPluginError(action, name, plugins.map((other) => other.name), "installed");
    return plugin;
  });
}

function printTable(rows: PluginSummary[], json: boolean | undefined, emptyMessage: string): void {
  if (json) return printJson(rows);
  if (rows.length === 0) return note(emptyMessage);
  const cells = rows.map(({ name, version, vetted, description, origin }) => [
    name,
    version ?? "-",
    vetted ? "vetted" : "unvetted",
    description ?? origin,
  ]);
  print(columns(cells));
}

function printInstalled(plugins: (Installed | undefined)[], { flags }: Invocation): void {
  const done = plugins.filter((plugin) => plugin !== undefined).map(summaryOf);
  if (flags.json) return printJson(done);
  for (const { name, version, vetted } of done) {
    const label = version ? `${name} ${version}` : name;
    print(`Installed ${label}${vetted ? "" : " (unvetted)"}. Use it with --allow-plugin=${name}.`);
  }
}

async function listCatalogue({ flags }: Invocation): Promise<PluginSummary[]> {
  return catalogueSummaries(await loadCatalogue(catalogueFile(flags.catalogue)));
}

const search: Verb = async (words, invocation) => {
  const found = (await listCatalogue(invocation)).filter(({ name, origin, description, keywords = [] }) => {
    const text = [name, origin, description, ...keywords].join(" ").toLowerCase();
    return words.every((word) => text.includes(word.toLowerCase()));
  });
  printTable(found, invocation.flags.json, `Nothing matches. "agent plugin search" alone lists all.`);
};

function infoCell(value: string | boolean): string {
  if (value === true) return "yes";
  return value || "no";
}

const info: Verb = async ([name], invocation) => {
  const allListed = await listCatalogue(invocation);
  const allInstalled = readInstalled().map(summaryOf);
  const listed = allListed.find((plugin) => plugin.name === name);
  const installed = allInstalled.find((plugin) => plugin.name === name);
  if (!listed && !installed) {
    const known = [...allListed, ...allInstalled].map((plugin) => plugin.name);
    throw unknownPluginError("show", name, known, "installed or in the catalogue");
  }
  // The catalogue's entry says nothing of another plugin by that name, or of another version.
  const entryApplies = !installed || (installed.vetted && installed.version === listed?.version);
  const facts = { ...(entryApplies ? listed : {}), ...installed, installed: installed !== undefined };
  if (invocation.flags.json) return printJson(facts);
  // A list takes one row for each item, with the key in the first row only.
  const rows = Object.entries(facts).flatMap(([key, value]) =>
    [value ?? []].flat().map((item, index) => [index === 0 ? key : "", infoCell(item)])
  );
  print(columns(rows));
};

async function installByName(
  [name, ...args]: string[],
  invocation: Invocation,
): Promise<Installed | undefined> {
  const job = createJob(invocation);
  const typed = {
    args,
    typedIn: invocation.session.cwd,
    catalogue: catalogueFile(invocation.flags.catalogue),
  };
  const importServerInstaller = () => import("../../plugins/market/install-server.ts");
  if (name.startsWith("npm:")) {
    const { installFromNpm: installOutside, planFromGrants } = await importServerInstaller();
    // Only the flags count: what the config grants to scripts is not meant for a stranger's server.
    const { allow, deny } = parseCommandLine(Deno.args).permissions;
    if (Object.keys(deny).length > 0) {
      throw new AgentError({
        goal: `install ${quote(name)}`,
        found: "--deny-… does not apply",
        hint: "Grant less.",
        code: "usage",
      });
    }
    return installOutside(name, planFromGrants(allow, typed), typed, job);
  }
  const bundled = Object.hasOwn(BUNDLED, name);
  if (!bundled && !isPath(name)) {
    const catalogue = await loadCatalogue(typed.catalogue);
    const entry = findEntry(catalogue, name);
    if (entry) {
      const { installEntry } = await importServerInstaller();
      return installEntry(catalogue, entry, typed, job);
    }
    const remote = findRemoteEntry(catalogue, name);
    if (remote && args.length === 0) {
      return (await import("../../plugins/market/import.ts")).installRemote(remote, job);
    }
    if (!remote && !entryInfo(name)) {
      const known = [
        ...[...catalogue.servers, ...catalogue.remoteServers].map((server) => server._meta[META].name),
        ...Object.keys(BUNDLED),
      ];
      throw unknownPluginError("install", name, known, "in the catalogue");
    }
  }
  if (args.length > 0) {
    throw new AgentError({
      goal: `install ${quote(name)}`,
      found: "only servers that run on this machine take arguments",
      hint: "Leave them out.",
      code: "usage",
    });
  }
  const { installBundled, installFolder } = await import("../../plugins/market/install-module.ts");
  return bundled ? installBundled(name, job) : installFolder(name, job);
}

const importFile: Verb = async ([file, ...only], invocation) => {
  const { importServers } = await import("../../plugins/market/import.ts");
  printInstalled(await importServers(file, only, createJob(invocation)), invocation);
};

/** One plugin that cannot be updated does not hold back the others. */
const updateAll: Verb = async (names, invocation) => {
  const { update } = await import("../../plugins/market/update.ts");
  const file = catalogueFile(invocation.flags.catalogue);
  const job = createJob(invocation);
  const done: (Installed | undefined)[] = [];
  const failures: unknown[] = [];
  for (const plugin of names.length > 0 ? findInstalled("update", names) : readInstalled()) {
    job.signal.throwIfAborted();
    try {
      done.push(await update(plugin, file, job));
    } catch (error) {
      failures.push(error);
    }
  }
  printInstalled(done, invocation);
  for (const failure of failures.slice(0, -1)) note(messageOf(failure));
  if (failures.length > 0) throw failures.at(-1);
};

const remove: Verb = async (names, { options, flags, config, session }) => {
  const { revokePlugin } = await import("../ui/permissions.ts");
  for (const { name } of findInstalled("remove", names)) {
    if (options.dryRun) {
      note(`Would remove ${name}.`);
      continue;
    }
    const removed = await removeInstalled(name);
    const revoked = config.path &&
      await revokePlugin({ configPath: config.path, cwd: session.cwd, options }, name);
    const message = [removed, revoked].filter(Boolean).join(" ");
    if (flags.json) note(message);
    else print(message);
  }
  if (flags.json) printJson(options.dryRun ? [] : names);
};

const VERBS: Record<string, { usage: string; argCount: [number, number]; run: Verb }> = {
  search: { usage: "[WORDS]", argCount: [0, Infinity], run: search },
  info: { usage: "NAME", argCount: [1, 1], run: info },
  install: {
    usage: "NAME|FOLDER|npm:PACKAGE [-- ARGS]",
    argCount: [1, Infinity],
    run: async (words, invocation) => printInstalled([await installByName(words, invocation)], invocation),
  },
  import: { usage: "FILE [NAMES]", argCount: [1, Infinity], run: importFile },
  list: {
    usage: "",
    argCount: [0, 0],
    run: (_, { flags }) =>
      printTable(readInstalled().map(summaryOf), flags.json, `None is installed. See "agent plugin search".`),
  },
  update: { usage: "[NAMES]", argCount: [0, Infinity], run: updateAll },
  remove: { usage: "NAMES", argCount: [1, Infinity], run: remove },
  login: {
    usage: "NAME",
    argCount: [1, 1],
    run: async ([name], invocation) => (await import("./plugin-login.ts")).login(name, invocation),
  },
  logout: {
    usage: "NAME",
    argCount: [1, 1],
    run: async ([name], invocation) => (await import("./plugin-login.ts")).logout(name, invocation),
  },
};

export default async function plugin(invocation: Invocation): Promise<void> {
  const [name, ...words] = invocation.args;
  const misuse = (found: string, hint: string): AgentError =>
    new AgentError({ goal: `start ${quote(`plugin ${name}`)}`, found, hint, code: "usage" });
  if (!Object.hasOwn(VERBS, name)) {
    throw misuse("there is no such verb", `Write ${Object.keys(VERBS).join(", ")}.`);
  }
  const { usage, argCount: [minArgs, maxArgs], run } = VERBS[name];
  const usageHint = `Usage: agent plugin ${name} ${usage}`.trim();
  if (words.length < minArgs) throw misuse("an argument is missing", usageHint);
  if (words.length > maxArgs) throw misuse("it has too many arguments", usageHint);
  await run(words, invocation);
}

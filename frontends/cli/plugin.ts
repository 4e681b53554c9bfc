import { AgentError, messageOf } from "../../core/errors.ts";
import { entryInfo, isPath } from "../../core/paths.ts";
import { nearest, quote } from "../../core/text.ts";
import { BUNDLED } from "../../plugins/bundled/index.ts";
import { type Installed, readInstalled } from "../../plugins/installed.ts";
import { catalogueFile, findEntry, loadCatalogue, META } from "../../plugins/market/catalogue.ts";
import type { Job } from "../../plugins/market/job.ts";
import { removeInstalled } from "../../plugins/market/staging.ts";
import { catalogueSummaries, type PluginSummary, summaryOf } from "../../plugins/market/summaries.ts";
import { parseCommandLine } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

type Verb = (words: string[], invocation: Invocation) => Promise<void> | void;

function jobOf({ session, options, config }: Invocation): Job {
  return {
    signal: session.signal,
    progress: note,
    taken: config.mcpServers.map(({ name }) => name),
    async consent(action, details): Promise<boolean> {
      const question = [`${action}:`, ...details.map((line) => `  ${line.replace(/\s*\n\s*/g, " ")}`)].join(
        "\n",
      );
      if (options.dryRun || options.yes || !options.ask) {
        note(`${options.dryRun ? "Would" : "About to"} ${question}`);
      }
      if (options.dryRun) return false;
      if (options.yes || await options.ask?.(question)) return true;
      throw new AgentError({
        goal: action,
        found: "it was not approved",
        hint: "Say yes in a terminal, or add --yes.",
        code: "denied",
      });
    },
  };
}

function unknown(action: string, name: string, known: string[], where: string): AgentError {
  const [near] = nearest(name, known);
  const mend = near ? `The nearest is "${near}"` : `See "agent plugin search"`;
  return new AgentError({
    goal: `${action} ${quote(name)}`,
    found: `no plugin of that name is ${where}`,
    hint: `${mend}.`,
    code: "usage",
  });
}

function installedNamed(action: string, names: string[]): Installed[] {
  const plugins = readInstalled();
  return names.map((name) => {
    const plugin = plugins.find((other) => other.name === name);
    if (!plugin) throw unknown(action, name, plugins.map((other) => other.name), "installed");
    return plugin;
  });
}

function printTable(rows: PluginSummary[], json: boolean | undefined, none: string): void {
  if (json) return printJson(rows);
  if (rows.length === 0) return note(none);
  print(
    columns(
      rows.map((
        x,
      ) => [x.name, x.version ?? "-", x.vetted ? "vetted" : "unvetted", x.description ?? x.origin]),
    ),
  );
}

function announce(plugins: (Installed | undefined)[], { flags }: Invocation): void {
  const done = plugins.filter((plugin) => plugin !== undefined).map(summaryOf);
  if (flags.json) return printJson(done);
  for (const { name, version, vetted } of done) {
    const what = [name, version, !vetted && "(unvetted)"].filter(Boolean).join(" ");
    print(`Installed ${what}. Use it with --allow-plugin=${name}.`);
  }
}

async function offers({ flags }: Invocation): Promise<PluginSummary[]> {
  return catalogueSummaries(await loadCatalogue(catalogueFile(flags.catalogue)));
}

const search: Verb = async (words, invocation) => {
  const found = (await offers(invocation)).filter(({ name, origin, description, keywords = [] }) => {
    const text = [name, origin, description, ...keywords].join(" ").toLowerCase();
    return words.every((word) => text.includes(word.toLowerCase()));
  });
  printTable(found, invocation.flags.json, `Nothing matches. "agent plugin search" alone lists all.`);
};

const info: Verb = async ([name], invocation) => {
  const [offered, installed] = [await offers(invocation), readInstalled().map(summaryOf)];
  const [offer, own] = [offered, installed].map((all) => all.find((plugin) => plugin.name === name));
  if (!offer && !own) {
    throw unknown(
      "show",
      name,
      [...offered, ...installed].map((x) => x.name),
      "installed or in the catalogue",
    );
  }
  // What was vetted about the catalogue's plugin says nothing of another by that name, or of another version.
  const same = own?.vetted && own.version === offer?.version;
  const facts = own ? { ...same && offer, ...own, installed: true } : { ...offer, installed: false };
  if (invocation.flags.json) return printJson(facts);
  print(columns(
    Object.entries(facts).flatMap(([key, value]) =>
      [value ?? []].flat().map((item, i) => [i > 0 ? "" : key, item === true ? "yes" : item || "no"])
    ),
  ));
};

async function installNamed(
  [name, ...args]: string[],
  invocation: Invocation,
): Promise<Installed | undefined> {
  const job = jobOf(invocation);
  const typed = {
    args,
    typedIn: invocation.session.cwd,
    catalogue: catalogueFile(invocation.flags.catalogue),
  };
  const servers = () => import("../../plugins/market/install-server.ts");
  if (name.startsWith("npm:")) {
    const { installOutside, planFromGrants } = await servers();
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
    if (entry) return (await servers()).installEntry(catalogue, entry, typed, job);
    if (!entryInfo(name)) {
      const known = [...catalogue.servers.map((server) => server._meta[META].name), ...Object.keys(BUNDLED)];
      throw unknown("install", name, known, "in the catalogue");
    }
  }
  if (args.length > 0) {
    throw new AgentError({
      goal: `install ${quote(name)}`,
      found: "only servers take arguments",
      hint: "Leave them out.",
      code: "usage",
    });
  }
  const { installBundled, installFolder } = await import("../../plugins/market/install-module.ts");
  return bundled ? installBundled(name, job) : installFolder(name, job);
}

const importFile: Verb = async ([file, ...only], invocation) => {
  const { importServers } = await import("../../plugins/market/import.ts");
  announce(await importServers(file, only, jobOf(invocation)), invocation);
};

/** One plugin that cannot be updated does not hold back the others. */
const updateAll: Verb = async (names, invocation) => {
  const { update } = await import("../../plugins/market/update.ts");
  const [file, job] = [catalogueFile(invocation.flags.catalogue), jobOf(invocation)];
  const done: (Installed | undefined)[] = [];
  const failures: unknown[] = [];
  for (const plugin of names.length > 0 ? installedNamed("update", names) : readInstalled()) {
    job.signal.throwIfAborted();
    await update(plugin, file, job).then((updated) => done.push(updated), (error) => failures.push(error));
  }
  announce(done, invocation);
  for (const failure of failures.slice(0, -1)) note(messageOf(failure));
  if (failures.length > 0) throw failures.at(-1);
};

const remove: Verb = async (names, { options, flags }) => {
  for (const { name } of installedNamed("remove", names)) {
    if (options.dryRun) {
      note(`Would remove ${name}.`);
      continue;
    }
    (flags.json ? note : print)(await removeInstalled(name));
  }
  if (flags.json) printJson(options.dryRun ? [] : names);
};

const VERBS: Record<string, { usage: string; words: [number, number]; run: Verb }> = {
  search: { usage: "[WORDS]", words: [0, Infinity], run: search },
  info: { usage: "NAME", words: [1, 1], run: info },
  install: {
    usage: "NAME|FOLDER|npm:PACKAGE [-- ARGS]",
    words: [1, Infinity],
    run: async (words, invocation) => announce([await installNamed(words, invocation)], invocation),
  },
  import: { usage: "FILE [NAMES]", words: [1, Infinity], run: importFile },
  list: {
    usage: "",
    words: [0, 0],
    run: (_, { flags }) =>
      printTable(readInstalled().map(summaryOf), flags.json, `None is installed. See "agent plugin search".`),
  },
  update: { usage: "[NAMES]", words: [0, Infinity], run: updateAll },
  remove: { usage: "NAMES", words: [1, Infinity], run: remove },
};

export default async function plugin(invocation: Invocation): Promise<void> {
  const [name, ...words] = invocation.args;
  const refuse = (found: string): never => {
    throw new AgentError(`Cannot start ${quote(`plugin ${name}`)}: ${found}`, "usage");
  };
  if (!Object.hasOwn(VERBS, name)) refuse(`there is no such verb. Write ${Object.keys(VERBS).join(", ")}.`);
  const { usage, words: [least, most], run } = VERBS[name];
  if (words.length < least || words.length > most) {
    const found = words.length < least ? "an argument is missing" : "it has too many arguments";
    refuse(`${found}. Usage: agent plugin ${name} ${usage}`.trim());
  }
  await run(words, invocation);
}

/** Installs, configures, allows and removes plugins. */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { withHome } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { BUNDLED } from "../../plugins/bundled/index.ts";
import { changeInstalled, readInstalled } from "../../plugins/installed.ts";
import { type Entry, findEntry, findRemoteEntry, loadCatalogue } from "../../plugins/market/catalogue.ts";
import { installRemote } from "../../plugins/market/import.ts";
import { installBundled } from "../../plugins/market/install-module.ts";
import { installEntry, installFromNpm } from "../../plugins/market/install-server.ts";
import type { Job } from "../../plugins/market/job.ts";
import { resolvePathArgs } from "../../plugins/market/plan.ts";
import { removeInstalled } from "../../plugins/market/staging.ts";
import type { Config } from "../../runtime/config/config.ts";
import type { Place } from "../../runtime/config/normalise.ts";
import { isVariableName } from "../../runtime/environment.ts";
import { Permissions } from "../../runtime/permissions.ts";
import { Secrets } from "../../runtime/secrets.ts";
import { action, type Actions, FieldError, type PageContext, refuseInDryRun, sentence } from "./action.ts";
import { openConfig, saveConfig, validateDraft } from "./config-file.ts";
import type { Draft } from "./draft.ts";
import { hideKeys, restoreKeys } from "./keys.ts";
import { addGrant, revokePlugin } from "./permissions.ts";
import { listPlugins } from "./plugin-list.ts";

const question = z.object({ action: z.string(), details: z.array(z.string()) });
const pluginRequest = z.object({
  name: z.string(),
  revision: z.string(),
  args: z.array(z.string()).default([]),
  variables: z.array(z.string()).default([]),
  /** The questions that the user has seen and answered with yes. */
  agreed: z.array(question).default([]),
});
type PluginRequest = z.output<typeof pluginRequest>;

function findServerPlace(draft: Draft, name: string): Place | undefined {
  for (const key of ["mcp_servers", "mcpServers", "servers"]) {
    const block = draft.get([key]) ?? {};
    const entry = Array.isArray(block) ? block.findIndex((server) => server.name === name) : name;
    if (draft.get([key, entry]) !== undefined) return [key, entry];
  }
}

/**
 * A variable that the server already has keeps its value. A new one is passed on from the user's environment.
 */
function envFor(variables: string[], before: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(variables.map((name) => [name, String(before[name] ?? `\${${name}}`)]));
}

function configureServer(draft: Draft, place: Place, { args, variables }: PluginRequest): void {
  if (args.length > 0 || draft.get([...place, "args"])) draft.setList([...place, "args"], args);
  const before = (draft.get([...place, "env"]) ?? {}) as Record<string, unknown>;
  for (const name of Object.keys(before)) {
    if (!variables.includes(name)) draft.remove([...place, "env", name]);
  }
  for (const [name, value] of Object.entries(envFor(variables, before))) {
    if (before[name] === undefined) draft.set([...place, "env", name], value);
  }
}

/** Refuses a wrong path beside its field, and without the hint that is meant for the command line. */
function checkPathArgs(entry: Entry, args: string[], cwd: string): void {
  try {
    resolvePathArgs(entry, args, cwd);
  } catch (error) {
    throw error instanceof AgentError ? new FieldError({ args: sentence(error.found) }) : error;
  }
}

/** A package's rights follow from its arguments, so to configure it is to install it anew. */
async function install(
  { name, args, variables }: PluginRequest,
  context: PageContext,
  job: Job,
): Promise<unknown> {
  const before = readInstalled().find((plugin) => plugin.name === name);
  if (before?.kind === "imported" && before.server.type === "stdio") {
    const server = { ...before.server, args, env: envFor(variables, before.server.env) };
    return changeInstalled((all) => all.map((other) => other.name === name ? { ...before, server } : other));
  }
  const old = before?.kind === "npm" ? before : undefined;
  const typed = {
    args,
    typedIn: old?.typedIn ?? context.cwd,
    catalogue: context.catalogue ?? old?.catalogue,
  };
  if (old?.origin.startsWith("npm:")) {
    const plan = { env: old.launch.env, rights: old.launch.rights, args, passEnv: variables };
    return installFromNpm(`${old.origin}@${old.version}`, plan, typed, job);
  }
  if (Object.hasOwn(BUNDLED, name)) return installBundled(name, job);
  const catalogue = await loadCatalogue(typed.catalogue);
  const entry = findEntry(catalogue, name);
  if (entry) {
    checkPathArgs(entry, args, typed.typedIn);
    return installEntry(catalogue, entry, typed, job, variables);
  }
  const remote = findRemoteEntry(catalogue, name);
  if (remote) return installRemote(remote, job);
  throw new AgentError({
    goal: `install ${quote(name)}`,
    found: "it is not in the catalogue",
    hint: "Reload the page.",
    code: "usage",
  });
}

function argumentsOf(name: string, { mcpServers }: Config): string[] {
  const plugin = readInstalled().find((other) => other.name === name);
  const installed = plugin?.kind === "imported" ? plugin.server : plugin;
  const server = mcpServers.find((other) => other.name === name) ?? installed;
  return server && "args" in server ? server.args : [];
}

/** Returns the arguments with their keys, and with the home folder for the `~` of a new one, as a shell would. */
function argumentsFrom(typed: string[], before: string[]): string[] {
  return restoreKeys(typed, before).map((arg) => before.includes(arg) ? arg : withHome(arg));
}

/**
 * Installs or configures a plugin, and stops at the first question that the user has not yet agreed to. The
 * page shows that question, and sends the request again with the answer.
 */
async function setUp(sent: PluginRequest, context: PageContext, signal: AbortSignal): Promise<object> {
  refuseInDryRun(context);
  if (!sent.variables.every(isVariableName)) {
    throw new FieldError({ variables: "Write only the names of variables, never a value." });
  }
  const { config, draft } = await openConfig(context);
  const request = { ...sent, args: argumentsFrom(sent.args, argumentsOf(sent.name, config)) };
  const place = findServerPlace(draft, request.name);
  if (place) {
    await saveConfig(context, request.revision, (draft) => configureServer(draft, place, request));
    return {};
  }
  const secrets = new Secrets();
  for (const key of hideKeys(request.args).keys) secrets.add(key);
  let unanswered: z.output<typeof question> | undefined;
  const job: Job = {
    signal,
    progress: (line) => context.options.onNotice?.(line),
    configuredNames: config.mcpServers.map(({ name }) => name),
    consent(action, details): Promise<boolean> {
      const asked = secrets.redactData({ action, details });
      if (request.agreed.some((agreed) => isDeepStrictEqual(agreed, asked))) return Promise.resolve(true);
      unanswered = asked;
      throw new AgentError({ goal: action, found: "it was not approved", code: "denied" });
    },
  };
  try {
    await install(request, context, job);
  } catch (error) {
    if (error instanceof FieldError) throw new FieldError(secrets.redactData(error.fields));
    if (!unanswered) throw secrets.redactError(error);
  }
  return { ask: unanswered };
}

async function removePlugin({ name, revision }: PluginRequest, context: PageContext): Promise<string> {
  refuseInDryRun(context);
  const place = findServerPlace((await openConfig(context)).draft, name);
  if (place) {
    await saveConfig(context, revision, (draft) => draft.remove(place));
    return `Removed ${name}.`;
  }
  if (readInstalled().some((plugin) => plugin.name === name)) return removeInstalled(name);
  throw new AgentError({
    goal: `remove ${quote(name)}`,
    found: "it is not installed",
    hint: "Reload the page.",
    code: "usage",
  });
}

async function removeWithGrant(request: PluginRequest, context: PageContext): Promise<string> {
  const removed = await removePlugin(request, context);
  return [removed, await revokePlugin(context, request.name)].filter(Boolean).join(" ");
}

function allow({ name, revision }: PluginRequest, context: PageContext): Promise<string> {
  return saveConfig(context, revision, (draft) => {
    addGrant(draft, "plugin", name);
    if (!new Permissions(validateDraft(draft, context).permissions, context.cwd).allows("plugin", name)) {
      throw new AgentError({
        goal: `allow ${quote(name)}`,
        found: "it is denied",
        hint: "Change that under Permissions.",
        code: "usage",
      });
    }
  });
}

export function pluginActions(context: PageContext): Actions {
  return {
    plugins: () => listPlugins(context),
    "plugins/set-up": action(pluginRequest, (request, signal) => setUp(request, context, signal)),
    "plugins/allow": action(pluginRequest, (request) => allow(request, context)),
    "plugins/remove": action(pluginRequest, (request) => removeWithGrant(request, context)),
  };
}

/**
 * Adds the servers of another MCP host's config, or a remote one of the catalogue. Those servers are unvetted and
 * not confined.
 */
import { resolve } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import { AgentError, explained, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { parseConfig } from "../../runtime/config/parse.ts";
import { typosquatWarning } from "../../runtime/config/typosquats.ts";
import { withoutBom } from "../../runtime/disk.ts";
import { changeInstalled, type ImportedServer } from "../installed.ts";
import { META, type RemoteEntry } from "./catalogue.ts";
import type { Job } from "./job.ts";
import { checkNameIsFree } from "./staging.ts";

const FIELDS = ["type", "command", "args", "env", "cwd", "url", "headers", "disabled"];

async function readServers(path: string, job: Job): Promise<Record<string, object>> {
  const syntaxErrors: ParseError[] = [];
  const text = await explained(`import ${quote(path)}`, () => Deno.readTextFile(path));
  const data = parse(withoutBom(text), syntaxErrors, { allowTrailingComma: true });
  const servers = data?.mcpServers ?? data?.servers ?? data?.mcp?.servers;
  if (syntaxErrors.length > 0 || !servers || typeof servers !== "object" || Array.isArray(servers)) {
    const found = syntaxErrors.length > 0 ? "it is not JSON" : `it has no "mcpServers" or "servers" object`;
    throw new AgentError({
      goal: `import ${quote(path)}`,
      found,
      hint: "Name an MCP host's config.",
      code: "usage",
    });
  }
  if (data.inputs) job.progress(`Dropped "inputs": give those values as \${env:NAME}.`);
  return servers;
}

function parseServer(name: string, entry: object, path: string, job: Job): McpServer {
  const fields = Object.entries(entry ?? {});
  const dropped = fields.filter(([key]) => !FIELDS.includes(key)).map(([key]) => quote(key));
  if (dropped.length > 0) job.progress(`Dropped from ${quote(name)}: ${dropped.join(", ")}.`);
  const kept = Object.fromEntries(fields.filter(([key]) => FIELDS.includes(key)));
  const [server] = parseConfig(JSON.stringify({ mcpServers: { [name]: kept } }), path).mcpServers;
  const warning = typosquatWarning(server);
  if (warning) throw new Error(warning);
  return server;
}

/**
 * Leaves out the goal, because that of a config error names a line of a text that the user has never seen.
 */
function whySkipped(error: unknown): string {
  if (!(error instanceof AgentError)) return messageOf(error);
  return error.hint ? `${error.found}. ${error.hint}` : error.found;
}

function describeImport({ name, server }: ImportedServer): string {
  if (server.type !== "stdio") return `${name}: UNVETTED, connects to ${quote(server.url)}`;
  const command = [server.command, ...server.args].map((word) => quote(word, Infinity)).join(" ");
  return `${name}: UNVETTED, runs ${command} with all your rights; no denial binds it`;
}

/** Imports the servers without starting any. If `only` names servers, the others are left out. */
export async function importServers(file: string, only: string[], job: Job): Promise<ImportedServer[]> {
  const origin = resolve(file);
  const servers = await readServers(origin, job);
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: `import ${quote(origin)}`, found, hint, code: "usage" });
  };
  const missing = only.find((name) => !Object.hasOwn(servers, name));
  if (missing !== undefined) refuse(`it has no server ${quote(missing)}`, "Check the name.");
  const imported = new Map<string, ImportedServer>();
  for (const [index, [given, entry]] of Object.entries(servers).entries()) {
    if (only.length > 0 && !only.includes(given)) continue;
    const name = given.replace(/[^a-z\d]+/gi, "-").slice(0, 32).replace(/^-|-$/g, "") ||
      `server-${index + 1}`;
    if (name !== given) job.progress(`${quote(given)} is named ${quote(name)} here.`);
    try {
      if (imported.has(name)) throw new Error(`another server is already named ${quote(name)}.`);
      checkNameIsFree(name, origin, job);
      const server = parseServer(name, entry, origin, job);
      imported.set(name, { kind: "imported", name, vetted: false, origin, server });
    } catch (error) {
      job.progress(`Skipped ${quote(given)}: ${whySkipped(error)}`);
    }
  }
  if (imported.size === 0) refuse("it has no server that can be used", "Fix it.");
  const details = [...imported.values()].map(describeImport);
  if (!await job.consent(`import from ${quote(origin)}`, details)) return [];
  await changeInstalled((
    plugins,
  ) => [...plugins.filter(({ name }) => !imported.has(name)), ...imported.values()]);
  return [...imported.values()];
}

/** Adds a remote server of the catalogue, without connecting to it. */
export async function installRemote(entry: RemoteEntry, job: Job): Promise<ImportedServer | undefined> {
  const { name } = entry._meta[META];
  const [{ type, url }] = entry.remotes;
  checkNameIsFree(name, url, job);
  const server: McpServer = {
    name,
    type: type === "sse" ? "sse" : "http",
    url,
    headers: {},
    disabled: false,
  };
  const plugin: ImportedServer = { kind: "imported", name, vetted: false, origin: url, server };
  if (!await job.consent(`install ${quote(name)}`, [describeImport(plugin)])) return undefined;
  await changeInstalled((plugins) => [...plugins.filter((other) => other.name !== name), plugin]);
  job.progress(`If the server needs a sign-in, run "agent plugin login ${name}".`);
  return plugin;
}

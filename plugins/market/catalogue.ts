/**
 * The servers that can be installed, in the format of the MCP registry's `server.json`, with our data under
 * `_meta`.
 */
import { resolve } from "node:path";
import { z } from "zod";
import { AgentError, reasonOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { withoutBom } from "../../runtime/disk.ts";
import { RIGHTS } from "./confine.ts";

export const META = "deskhand/plugin";
export const PACKAGE_NAME = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/;
const VERSION = 1;

const texts = z.array(z.string());
const npmPackage = z.looseObject({
  registryType: z.literal(
    "npm",
    `only npm packages can be installed; start any other kind from the config's "mcpServers"`,
  ),
  identifier: z.string().regex(PACKAGE_NAME, "it is no package name"),
  version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/, "it is no exact version"),
  transport: z.object({ type: z.literal("stdio") }),
  packageArguments: z.array(z.looseObject({ name: z.string().optional(), value: z.string().optional() }))
    .optional(),
  environmentVariables: z.array(z.looseObject({
    name: z.string(),
    /** Without a value, the user's variable of that name is passed on. */
    value: z.string().optional(),
    isRequired: z.boolean().optional(),
  })).optional(),
});
const metadata = z.strictObject({
  name: z.string().regex(/^[a-z][a-z\d]*(-[a-z\d]+)*$/, 'it is no name such as "my-tools"').max(32),
  keywords: texts.optional(),
  /** The package's program, where it has several. */
  bin: z.string().optional(),
  permissions: z.union([
    z.literal("all"),
    z.partialRecord(z.enum(RIGHTS), z.union([z.literal(true), texts])),
  ]),
  /** The words after `--` are paths, of which at least one is needed. */
  paths: z.strictObject({ usage: z.string(), kind: z.enum(["folders", "file"]) }).optional(),
  /** The calls with which `deno task vet` tries the server. `{browser}` stands for the path of a Chromium. */
  trial: z.strictObject({
    /** Further arguments for the server, and more of them for the superuser. */
    arguments: texts.optional(),
    rootArguments: texts.optional(),
    /** The calls reach the server's hosts, and are made only with `--online`. */
    online: z.boolean().optional(),
    /** The text of each answer must hold `expect`. */
    calls: z.array(z.strictObject({ tool: z.string(), input: z.looseObject({}), expect: z.string() })).min(1),
  }).optional(),
  tools: z.strictObject({ hash: z.string(), names: texts }).optional(),
  vetted: z.strictObject({ date: z.string(), checked: texts }).optional(),
  /** What the entry's author read and decided, such as how telemetry is turned off. */
  notes: texts.optional(),
});
const entry = z.looseObject({
  name: z.string(),
  description: z.string(),
  version: z.string(),
  packages: z.tuple([npmPackage]),
  _meta: z.looseObject({ [META]: metadata }),
});
const remoteEntry = z.looseObject({
  name: z.string(),
  description: z.string(),
  remotes: z.array(
    z.looseObject({ type: z.enum(["streamable-http", "sse"]), url: z.url({ protocol: /^https?$/ }) }),
  ).min(1),
  _meta: z.looseObject({ [META]: metadata.pick({ name: true, keywords: true, notes: true }) }),
});
const lock = z.looseObject({
  version: z.string(),
  specifiers: z.record(z.string(), z.string()),
  npm: z.record(z.string(), z.looseObject({ integrity: z.string().regex(/^sha512-/, "it is no SHA-512") })),
});
const schema = z.object({
  version: z.literal(VERSION),
  servers: z.array(entry),
  /** Servers that run at their makers' addresses, so that nothing of them is installed or vetted. */
  remoteServers: z.array(remoteEntry).default([]),
  /** Deno's lock files, by `PACKAGE@VERSION`. */
  locks: z.record(z.string(), lock).default({}),
});

export type Entry = z.infer<typeof entry>;
export type RemoteEntry = z.infer<typeof remoteEntry>;
export type Lock = z.infer<typeof lock>;
export type Catalogue = z.infer<typeof schema>;

export function specOf({ packages: [{ identifier, version }] }: Entry): string {
  return `${identifier}@${version}`;
}

export function findEntry({ servers }: Catalogue, name: string): Entry | undefined {
  return servers.find((server) => server._meta[META].name === name);
}

export function findRemoteEntry({ remoteServers }: Catalogue, name: string): RemoteEntry | undefined {
  return remoteServers.find((server) => server._meta[META].name === name);
}

/** Returns the path of the team's catalogue that the flag or `AGENT_CATALOGUE` names. */
export function catalogueFile(flag?: string): string | undefined {
  const file = flag ?? Deno.env.get("AGENT_CATALOGUE");
  return file ? resolve(file) : undefined;
}

/** A team's file takes the place of the built-in catalogue. */
export async function loadCatalogue(file?: string): Promise<Catalogue> {
  if (file === undefined) {
    return schema.parse((await import("./catalogue.json", { with: { type: "json" } })).default);
  }
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: `read the catalogue ${quote(file)}`, found, hint, code: "usage" });
  };
  let data: { version?: unknown } | null;
  try {
    data = JSON.parse(withoutBom(await Deno.readTextFile(file)));
  } catch (error) {
    return refuse(reasonOf(error), "Name a JSON file with --catalogue or AGENT_CATALOGUE.");
  }
  if (typeof data?.version === "number" && data.version > VERSION) {
    refuse(`it has version ${data.version}, and this program reads version ${VERSION}`, "Update Deskhand.");
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  return refuse(`${quote(path.join(".") || "the file")} does not fit (${message})`, "Fix it.");
}

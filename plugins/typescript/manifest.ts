/** Reads and validates the `plugin.json` of a TypeScript plugin. */
import { isAbsolute, join } from "node:path";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { AgentError, Problem, reasonOf } from "../../core/errors.ts";
import { KINDS } from "../../core/grants.ts";
import { entryInfo, isInside, realPath } from "../../core/paths.ts";
import { nearest, quote } from "../../core/text.ts";
import { readRealText, withoutBom } from "../../runtime/disk.ts";
import type { Grants } from "../../runtime/permissions.ts";

export interface Manifest {
  name: string;
  version: string;
  description: string;
  /** The grants that the plugin asks for. A relative path starts at the working folder of each run. */
  permissions: Grants;
  /** The file that defines the tools, relative to the plugin's folder and inside it. */
  module: string;
}

const FORMAT = 1;

// The message of each rule completes the hint "Write …".
const AN_OBJECT = "an object in { }";
const text = z.string("a text in quotes");
const line = text.regex(/^\P{Cc}+$/u, "one line of text");
const grant = z.union([z.boolean(), z.array(line)], "true or a list of texts");
const onOrOff = z.boolean("true or false");
const permissionsSchema = z.strictObject(
  Object.fromEntries(
    KINDS.map((kind) => [kind, (kind === "screen" || kind === "clipboard" ? onOrOff : grant).optional()]),
  ),
  AN_OBJECT,
);
const schema = z.strictObject({
  $schema: text.optional(),
  format: z.literal(FORMAT, `"format": ${FORMAT}`),
  name: text.max(32, "at most 32 characters")
    .regex(/^[a-z][a-z\d]*([-_][a-z\d]+)*$/, 'a name in lower case, such as "my-tools"'),
  version: text.regex(/^\d+\.\d+\.\d+([-+][\w.+-]+)?$/, 'a version such as "1.0.0"'),
  description: line.max(500, "at most 500 characters").default(""),
  module: line.regex(/\.m?[tj]s$/, "the name of a .ts or .js file").default("mod.ts"),
  permissions: permissionsSchema.default({}),
}, AN_OBJECT);

function problemOf(issue: z.core.$ZodIssue): Problem {
  if (issue.code === "unrecognized_keys") {
    const { shape } = issue.path[0] === "permissions" ? permissionsSchema : schema;
    const [nearestKey] = nearest(issue.keys[0], Object.keys(shape));
    return new Problem(
      `it has the unknown key ${quote(issue.keys[0], 60)}`,
      `The nearest is "${nearestKey}".`,
    );
  }
  const place = issue.path.length > 0 ? quote(issue.path.join(".")) : "the file";
  return new Problem(
    `${place} ${issue.input === undefined ? "is missing" : "does not fit"}`,
    `Write ${issue.message}.`,
  );
}

function parseManifest(source: string): Manifest {
  const syntaxErrors: ParseError[] = [];
  const data = parse(source, syntaxErrors, { allowTrailingComma: true });
  if (syntaxErrors.length > 0) {
    const line = source.slice(0, syntaxErrors[0].offset).split(/\r\n?|\n/).length;
    const words = printParseErrorCode(syntaxErrors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw new Problem(`${words} in line ${line}`, "Fix the JSON there or just before.");
  }
  if (typeof data?.format === "number" && data.format > FORMAT) {
    throw new Problem(
      `it has format ${data.format}, and this program reads format ${FORMAT}`,
      "Update Deskhand.",
    );
  }
  const result = schema.safeParse(data, { reportInput: true });
  if (!result.success) throw problemOf(result.error.issues[0]);
  const { name, version, description, module } = result.data;
  const wanted = Object.entries(result.data.permissions)
    .filter(([, value]) => Array.isArray(value) ? value.length > 0 : value);
  const permissions: Grants = Object.fromEntries(wanted);
  if (permissions.plugin) {
    throw new Problem("a plugin cannot use other plugins", 'Remove "permissions.plugin".');
  }
  return { name, version, description, module, permissions };
}

/** Reads and checks the `plugin.json` of a folder. None of the plugin's code runs. */
export async function readManifest(folder: string): Promise<Manifest> {
  try {
    const root = await Deno.realPath(folder);
    if (!entryInfo(join(root, "plugin.json"))) {
      throw new Problem("there is no such file", "Name the folder that holds the plugin's manifest.");
    }
    const manifest = parseManifest(withoutBom(readRealText(realPath("plugin.json", root))));
    const module = realPath(manifest.module, root);
    if (isAbsolute(manifest.module) || !isInside(module, root) || !entryInfo(module)?.isFile) {
      throw new Problem(`its module ${quote(manifest.module)} is not a file in that folder`, 'Fix "module".');
    }
    return manifest;
  } catch (error) {
    const goal = `read ${quote(join(folder, "plugin.json"))}`;
    if (error instanceof Problem) {
      throw new AgentError({ goal, found: error.found, hint: error.hint, code: "usage" });
    }
    throw new AgentError({ goal, found: reasonOf(error), code: "usage" });
  }
}

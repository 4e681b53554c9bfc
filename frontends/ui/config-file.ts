/** Reads the config for editing, and writes it back atomically. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { AgentError, explained, Problem } from "../../core/errors.ts";
import { entryInfo, realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { type Config, readText } from "../../runtime/config/config.ts";
import { parseConfig } from "../../runtime/config/parse.ts";
import { Permissions } from "../../runtime/permissions.ts";
import { type ConfigContext, refuseInDryRun } from "./action.ts";
import { Draft } from "./draft.ts";

interface OpenedConfig {
  draft: Draft;
  config: Config;
  /** A hash of the file's content. */
  revision: string;
  bytes: Uint8Array;
}

function readConfig({ configPath, cwd }: ConfigContext): OpenedConfig {
  const exists = entryInfo(realPath(configPath, cwd));
  const text = exists ? readText(configPath) : "";
  return {
    config: parseConfig(text, configPath),
    draft: new Draft(text),
    revision: createHash("sha256").update(text).digest("hex"),
    bytes: exists ? Deno.readFileSync(configPath) : new Uint8Array(),
  };
}

export function openConfig(context: ConfigContext): Promise<OpenedConfig> {
  return explained(`read the config ${quote(context.configPath)}`, () => readConfig(context));
}

/** Returns the config that a draft describes. Throws if any command would refuse that config. */
export function validateDraft({ text }: Draft, { configPath, cwd }: ConfigContext): Config {
  try {
    const config = parseConfig(text, configPath);
    new Permissions(config.permissions, cwd);
    return config;
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    // The error's own goal names a line of a text that the user has never seen.
    throw error.with({ goal: "use these settings", code: "usage" });
  }
}

/** Encodes `text` with the encoding and the byte order mark of the file's old bytes. */
function encodedLike([first]: Uint8Array, text: string): Uint8Array {
  if (first !== 0xff && first !== 0xfe) return Buffer.from(first === 0xef ? `\uFEFF${text}` : text);
  const bytes = Buffer.from(`\uFEFF${text}`, "utf16le");
  return first === 0xfe ? bytes.swap16() : bytes;
}

function replaceFile(path: string, bytes: Uint8Array): void {
  const before = entryInfo(path);
  // A rename would get around a file that was made read-only.
  if (before) Deno.openSync(path, { write: true }).close();
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const staged = `${path}.${crypto.randomUUID().slice(0, 8)}.new`;
  try {
    Deno.writeFileSync(staged, bytes, { createNew: true, mode: 0o600 });
    {
      using file = Deno.openSync(staged, { write: true });
      file.syncSync();
    }
    if (before && Deno.build.os !== "windows") Deno.chmodSync(staged, before.mode! & 0o7777);
    Deno.renameSync(staged, path);
  } finally {
    if (entryInfo(staged)) Deno.removeSync(staged);
  }
}

/**
 * Applies `edit` and returns the new revision. Nothing is awaited between the read and the write, so two
 * saves cannot interleave.
 */
export function saveConfig(
  context: ConfigContext,
  revision: string,
  edit: (draft: Draft) => void,
): Promise<string> {
  return explained(`save the config ${quote(context.configPath)}`, () => {
    refuseInDryRun(context);
    const { draft, bytes, revision: currentRevision } = readConfig(context);
    if (currentRevision !== revision) {
      throw new Problem("it has changed since this page read it", "Reload the page.");
    }
    edit(draft);
    validateDraft(draft, context);
    replaceFile(realPath(context.configPath, context.cwd), encodedLike(bytes, draft.text));
    return readConfig(context).revision;
  });
}

/** Reads the config for editing, and writes it back in one step. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { entryInfo, realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { type Config, readText } from "../../runtime/config/config.ts";
import { parseConfig } from "../../runtime/config/parse.ts";
import { Permissions } from "../../runtime/permissions.ts";
import { refuseInDryRun, type Setting } from "./action.ts";
import { Draft } from "./draft.ts";

interface Opened {
  draft: Draft;
  config: Config;
  /** Changes with the file's content. */
  revision: string;
  bytes: Uint8Array;
}

function read({ configPath, cwd }: Setting): Opened {
  const exists = entryInfo(realPath(configPath, cwd));
  const text = exists ? readText(configPath) : "";
  return {
    config: parseConfig(text, configPath),
    draft: new Draft(text),
    revision: createHash("sha256").update(text).digest("hex"),
    bytes: exists ? Deno.readFileSync(configPath) : new Uint8Array(),
  };
}

export function openConfig(setting: Setting): Promise<Opened> {
  return explained(`read the config ${quote(setting.configPath)}`, () => read(setting));
}

/** What a draft would mean. It throws if any command would refuse it. */
export function checked({ text }: Draft, { configPath, cwd }: Setting): Config {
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

/** With the encoding and the byte order mark of the old bytes. */
function encodedLike([first]: Uint8Array, text: string): Uint8Array {
  if (first !== 0xff && first !== 0xfe) return Buffer.from(first === 0xef ? `\uFEFF${text}` : text);
  const bytes = Buffer.from(`\uFEFF${text}`, "utf16le");
  return first === 0xfe ? bytes.swap16() : bytes;
}

function replace(real: string, bytes: Uint8Array): void {
  const before = entryInfo(real);
  // A rename would get around a file that was made read-only.
  if (before) Deno.openSync(real, { write: true }).close();
  Deno.mkdirSync(dirname(real), { recursive: true, mode: 0o700 });
  const staged = `${real}.${crypto.randomUUID().slice(0, 8)}.new`;
  try {
    Deno.writeFileSync(staged, bytes, { createNew: true, mode: 0o600 });
    {
      using file = Deno.openSync(staged, { write: true });
      file.syncSync();
    }
    if (before && Deno.build.os !== "windows") Deno.chmodSync(staged, before.mode! & 0o7777);
    Deno.renameSync(staged, real);
  } finally {
    if (entryInfo(staged)) Deno.removeSync(staged);
  }
}

/** Gives the new revision. Nothing is awaited between the look and the write, so two saves cannot cross. */
export function saveConfig(
  setting: Setting,
  revision: string,
  edit: (draft: Draft) => void,
): Promise<string> {
  const goal = `save the config ${quote(setting.configPath)}`;
  return explained(goal, () => {
    refuseInDryRun(setting);
    const { draft, bytes, revision: now } = read(setting);
    if (now !== revision) {
      throw new AgentError({
        goal,
        found: "it has changed since this page read it",
        hint: "Reload the page.",
      });
    }
    edit(draft);
    checked(draft, setting);
    replace(realPath(setting.configPath, setting.cwd), encodedLike(bytes, draft.text));
    return read(setting).revision;
  });
}

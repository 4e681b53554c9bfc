/** The lines of the report that say which system it comes from. */
import { release } from "node:os";
import { AgentError } from "../../../core/errors.ts";
import type { Finding } from "../../../core/finding.ts";
import manifest from "../../../deno.json" with { type: "json" };

const COMMAND_TIMEOUT_MS = 15_000;
const LANGUAGE_TAG = /\b[a-z]{2,3}(-[A-Za-z0-9]+)*\b/;

/** Returns what the command printed, or `undefined` if it is missing or has failed. */
async function outputOf(command: string, ...args: string[]): Promise<string | undefined> {
  try {
    const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
    const { success, stdout } = await new Deno.Command(command, { args, signal, stdin: "null" }).output();
    return success ? new TextDecoder().decode(stdout).trim() : undefined;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    return undefined;
  }
}

function variables(...names: string[]): string[] {
  return names.filter((name) => Deno.env.get(name)).map((name) => `${name}=${Deno.env.get(name)}`);
}

/** On Windows, the kernel's release is the system's version. */
async function productNames(): Promise<string[]> {
  if (Deno.build.os === "windows") return [];
  if (Deno.build.os === "darwin") return [`macOS ${await outputOf("/usr/bin/sw_vers", "-productVersion")}`];
  const facts = await Deno.readTextFile("/etc/os-release").catch(() => "");
  const distribution = /^PRETTY_NAME="?([^"\n]+)/m.exec(facts)?.[1] ?? "an unknown distribution";
  return [distribution, ...variables("XDG_CURRENT_DESKTOP")];
}

async function displayLanguage(): Promise<string> {
  if (Deno.build.os === "linux") {
    return variables("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG").join(", ") || "none is set";
  }
  const answer = Deno.build.os === "darwin"
    ? await outputOf("/usr/bin/defaults", "read", "-g", "AppleLanguages")
    : await outputOf("powershell", "-NoProfile", "-NonInteractive", "-Command", "(Get-UICulture).Name");
  return LANGUAGE_TAG.exec(answer ?? "")?.[0] ?? `not known; the formats are those of ${navigator.language}`;
}

export async function systemFindings(): Promise<Finding[]> {
  const versions = [
    `agent ${manifest.version}`,
    `Deno ${Deno.version.deno}`,
    `${Deno.build.target} ${release()}`,
  ];
  return [
    { subject: "system", ok: true, detail: [...versions, ...await productNames()].join(", ") },
    { subject: "language", ok: true, detail: await displayLanguage() },
  ];
}

/**
 * The names of the processes on Windows, by id. A list of windows cannot stand in: it lacks those of other virtual
 * desktops, and may not tell the process of a minimised Store app.
 */
export async function windowsProcesses(): Promise<Map<number, string>> {
  const list = await outputOf("tasklist", "/FO", "CSV", "/NH");
  const rows = [...list?.matchAll(/^"([^"]*)","(\d+)"/gm) ?? []];
  if (!rows.length) {
    throw new AgentError({ goal: "tell which programs are yours", found: "tasklist gives no list" });
  }
  return new Map(rows.map(([, name, pid]) => [Number(pid), name.toLowerCase()]));
}

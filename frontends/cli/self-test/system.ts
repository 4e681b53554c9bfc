/** The lines of the report that say which system it comes from. */
import { release } from "node:os";
import type { Finding } from "../../../core/finding.ts";
import manifest from "../../../deno.json" with { type: "json" };
import { displayLanguage as windowsLanguage } from "../../../ffi/windows/system-facts.ts";

const LANGUAGE_TAG = /\b[a-z]{2,3}(-[A-Za-z0-9]+)*\b/;

async function outputOf(command: string, ...args: string[]): Promise<string> {
  const { stdout } = await new Deno.Command(command, { args, stdin: "null" }).output();
  return new TextDecoder().decode(stdout).trim();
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
  if (Deno.build.os === "windows") return windowsLanguage() || "not known";
  return LANGUAGE_TAG.exec(await outputOf("/usr/bin/defaults", "read", "-g", "AppleLanguages"))?.[0] ??
    "not known";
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

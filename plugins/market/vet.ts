/**
 * Implements `deno task vet`: installs and starts each server of a catalogue afresh, and records its lock and
 * tools.
 */
import { join } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { isTyposquat } from "../../runtime/config/typosquats.ts";
import { type Catalogue, type Entry, type Lock, META, specOf } from "./catalogue.ts";
import { hashAll } from "./definitions.ts";
import type { Progress } from "./job.ts";
import type { Rights } from "./confine.ts";
import { unpackServer } from "./packages.ts";
import { listToolsOffline, planOf, requiredVariables } from "./plan.ts";
import { LAYOUT_COUNT, runTrial } from "./trial.ts";

interface VetJob extends Progress {
  /** Also makes the calls that reach a server's hosts. */
  online?: boolean;
}

function checksOf(rights: Rights, calledTools: string[]): string[] {
  const how = rights === "all" ? "unconfined" : "under the listed permissions with the network denied";
  return [
    "every package is locked by its SHA-512 hash",
    "it installs with no install scripts",
    `it starts ${how}, and lists its tools`,
    calledTools.length
      ? `it answered calls of ${calledTools.join(", ")} under ${LAYOUT_COUNT} layouts of Deskhand's folders`
      : "none of its tools was called",
    "its code was not audited",
  ];
}

async function vetEntry(entry: Entry, knownLock: Lock | undefined, job: VetJob): Promise<Lock> {
  const metadata = entry._meta[META];
  const [{ identifier, version }] = entry.packages;
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: `vet ${quote(metadata.name)}`, found, hint });
  };
  if (isTyposquat(identifier)) refuse(`${identifier} is reported as malicious`, "Remove it.");
  const tempFolder = await Deno.realPath(await Deno.makeTempDir({ prefix: "deskhand-vet-" }));
  try {
    const [code, data, sample] = ["code", "data", "sample"].map((name) => join(tempFolder, name));
    for (const folder of [code, data]) await Deno.mkdir(folder);
    if (metadata.paths?.kind === "file") await Deno.writeTextFile(sample, "");
    else await Deno.mkdir(sample);
    const { main, lock } = await unpackServer(code, {
      identifier,
      version,
      lock: knownLock,
      bin: metadata.bin,
    }, job);
    const unhashed = Object.keys(lock.npm).find((name) => !lock.npm[name].integrity?.startsWith("sha512-"));
    if (unhashed) refuse(`${unhashed} has no SHA-512 hash`, "Pick another version.");
    const launch = { ...planOf(entry, metadata.paths ? [sample] : [], tempFolder, data), main };
    const tools = await listToolsOffline(
      metadata.name,
      launch,
      { code, data },
      requiredVariables(entry),
      job.signal,
    );
    const hash = hashAll(tools);
    if (knownLock && metadata.tools && metadata.tools.hash !== hash) {
      refuse(`its tools changed under the same lock`, 'Read them, then delete its "tools" to accept them.');
    }
    const { trial } = metadata;
    const calls = trial && (!trial.online || job.online) ? trial.calls : [];
    if (calls.length) await runTrial(entry, { code, main }, job);
    metadata.tools = { hash, names: Object.keys(tools).sort() };
    metadata.vetted = {
      date: new Date().toISOString().slice(0, 10),
      checked: checksOf(launch.rights, [...new Set(calls.map(({ tool }) => tool))]),
    };
    job.progress(
      `${metadata.name}: ${
        Object.keys(lock.npm).length
      } packages, ${metadata.tools.names.length} tools, ${calls.length} calls`,
    );
    return lock;
  } finally {
    await Deno.remove(tempFolder, { recursive: true });
  }
}

/** Changes the catalogue in place and returns the failures. A version without a lock gets a new one. */
export async function vet(catalogue: Catalogue, only: string[], job: VetJob): Promise<unknown[]> {
  const failures: unknown[] = [];
  const locks: Catalogue["locks"] = {};
  for (const entry of catalogue.servers) {
    const spec = specOf(entry);
    if (catalogue.locks[spec]) locks[spec] ??= catalogue.locks[spec];
    if (only.length > 0 && !only.includes(entry._meta[META].name)) continue;
    try {
      locks[spec] = await vetEntry(entry, locks[spec], job);
    } catch (error) {
      failures.push(error);
    }
  }
  catalogue.locks = locks;
  return failures;
}

/** Installs and starts each server of a catalogue afresh, and records what was found. */
import { join } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { isTyposquat } from "../../runtime/config/typosquats.ts";
import { type Catalogue, type Entry, type Lock, META, specOf } from "./catalogue.ts";
import { hashAll } from "./definitions.ts";
import type { Progress } from "./job.ts";
import type { Rights } from "./launch.ts";
import { layOut } from "./packages.ts";
import { listOffline, planOf, requiredVariables } from "./plan.ts";

function checksOf(rights: Rights): string[] {
  const how = rights === "all" ? "unconfined" : "under the listed permissions with the network denied";
  return [
    "every package is locked by its SHA-512 hash",
    "it installs with no install scripts",
    `it starts ${how}, and lists its tools`,
    "its code was not audited",
  ];
}

async function vetEntry(entry: Entry, known: Lock | undefined, job: Progress): Promise<Lock> {
  const facts = entry._meta[META];
  const [{ identifier, version }] = entry.packages;
  const refuse = (found: string): never => {
    throw new AgentError({ goal: `vet ${quote(facts.name)}`, found });
  };
  if (isTyposquat(identifier)) refuse(`${identifier} is reported as malicious. Remove it`);
  const work = await Deno.realPath(await Deno.makeTempDir({ prefix: "deskhand-vet-" }));
  try {
    const [code, data, sample] = ["code", "data", "sample"].map((name) => join(work, name));
    for (const folder of [code, data]) await Deno.mkdir(folder);
    await (facts.paths?.kind === "file" ? Deno.writeTextFile(sample, "") : Deno.mkdir(sample));
    const { main, lock } = await layOut(code, { identifier, version, lock: known, bin: facts.bin }, job);
    const weak = Object.keys(lock.npm).find((name) => !lock.npm[name].integrity?.startsWith("sha512-"));
    if (weak) refuse(`${weak} has no SHA-512 hash. Pick another version`);
    const launch = { ...planOf(entry, facts.paths ? [sample] : [], work, data), main };
    const tools = await listOffline(facts.name, launch, { code, data }, requiredVariables(entry), job.signal);
    const hash = hashAll(tools);
    if (known && facts.tools && facts.tools.hash !== hash) {
      refuse(`its tools changed under the same lock. Read them, then delete its "tools" to accept them`);
    }
    facts.tools = { hash, names: Object.keys(tools).sort() };
    facts.vetted = { date: new Date().toISOString().slice(0, 10), checked: checksOf(launch.rights) };
    job.progress(
      `${facts.name}: ${Object.keys(lock.npm).length} packages, ${facts.tools.names.length} tools`,
    );
    return lock;
  } finally {
    await Deno.remove(work, { recursive: true });
  }
}

/** Changes the catalogue in place and gives the failures. A version without a lock gets a new one. */
export async function vet(catalogue: Catalogue, only: string[], job: Progress): Promise<unknown[]> {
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

/** Lets Deno lay out one npm package and its dependencies in a folder. No install script runs. */
import { join, posix } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { withoutEmptyDenoCert } from "../deno-environment.ts";
import type { Lock } from "./catalogue.ts";
import type { Progress } from "./job.ts";
import { denoVariables, type NpmSettings, npmSettings } from "./npm-settings.ts";
import { denoPath } from "./runtime-path.ts";
import { ensureRuntime } from "./runtime.ts";

export interface Wanted {
  identifier: string;
  version: string;
  /** With a lock, only what it lists is installed, and only with its hashes. */
  lock?: Lock;
  bin?: string;
}

export interface Laid {
  version: string;
  /** The package's program, from the folder. */
  main: string;
  /** Names no registry. */
  lock: Lock;
}

/** Deno 2.7 takes a locked package with no address from the public registry, whatever the settings say. */
function withAddresses(lock: Lock, { registryOf }: NpmSettings): Lock {
  const located = Object.entries(lock.npm).map(([id, facts]) => {
    const [, name = "", version] = id.match(/^(@?[^@]+)@([^_]+)/) ?? [];
    const registry = registryOf(name);
    const tarball = registry && `${registry}${name}/-/${posix.basename(name)}-${version}.tgz`;
    return [id, { ...facts, tarball }];
  });
  return { ...lock, npm: Object.fromEntries(located) };
}

async function denoInstall(
  folder: string,
  { identifier, version, lock }: Wanted,
  job: Progress,
): Promise<void> {
  const settings = await npmSettings();
  // A cache of its own makes Deno fetch, and so check, every file.
  const cache = join(folder, ".downloads");
  await Deno.mkdir(cache);
  await Deno.writeTextFile(join(folder, ".npmrc"), settings.npmrc, { mode: 0o600 });
  try {
    const child = new Deno.Command(denoPath(), {
      args: ["install", ...lock ? ["--frozen"] : []],
      cwd: folder,
      clearEnv: true,
      env: {
        ...withoutEmptyDenoCert(Deno.env.toObject()),
        ...denoVariables(settings),
        DENO_DIR: cache,
        DENO_NO_UPDATE_CHECK: "1",
        NO_COLOR: "1",
      },
      stdin: "null",
      stdout: "null",
      stderr: "piped",
      signal: job.signal,
    }).spawn();
    let [output, shown] = ["", 0];
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      const fetched = (output += text).match(/^Download .*\.tgz$/gm)?.length ?? 0;
      if (fetched >= shown + 25) job.progress(`  ${shown = fetched} packages`);
    }
    const { success } = await child.status;
    job.signal.throwIfAborted();
    if (success) return;
    const said = output.slice(Math.max(0, output.search(/^error:/m)))
      .replace(/^(Download|Initialize) .*$/gm, "").replace(/\s+/g, " ").trim();
    const found = /checksum|integrity/i.test(said)
      ? "a package does not have the hash in the lock. Check which registry and proxy you use"
      : /lockfile is out of date/i.test(said)
      ? "its lock does not list what it needs. Vet the catalogue again"
      : "its packages could not be fetched. Check the name, and the registry, proxy and cafile in your .npmrc";
    throw new AgentError({
      goal: `install ${identifier}@${version}`,
      found,
      hint: `Deno said: ${quote(said, 600)}`,
    });
  } finally {
    await Deno.remove(cache, { recursive: true });
    await Deno.remove(join(folder, ".npmrc"));
  }
}

export async function fetchPackage(folder: string, wanted: Wanted, job: Progress): Promise<void> {
  const { identifier, version, lock } = wanted;
  const write = (name: string, value: object): Promise<void> =>
    Deno.writeTextFile(join(folder, name), `${JSON.stringify(value, null, 2)}\n`);
  await ensureRuntime(job);
  await write("package.json", { dependencies: { [identifier]: version } });
  // Without a config here, Deno would use one in a folder above, which may allow scripts.
  await write("deno.json", {});
  if (lock) await write("deno.lock", withAddresses(lock, await npmSettings()));
  job.progress(`Fetching ${identifier}@${version}`);
  await denoInstall(folder, wanted, job);
}

export async function layOut(folder: string, wanted: Wanted, job: Progress): Promise<Laid> {
  const { identifier } = wanted;
  await fetchPackage(folder, wanted, job);
  const read = (...path: string[]): Promise<string> => Deno.readTextFile(join(folder, ...path));
  const manifest = JSON.parse(await read("node_modules", identifier, "package.json"));
  const bins = typeof manifest.bin === "string" ? { [identifier]: manifest.bin } : manifest.bin ?? {};
  const bin = bins[wanted.bin ?? posix.basename(identifier)] ?? Object.values(bins)[0];
  if (typeof bin !== "string") {
    throw new AgentError({
      goal: `install ${identifier}`,
      found: 'it has no program ("bin")',
      hint: "Name an MCP server.",
    });
  }
  return {
    version: manifest.version,
    main: posix.join("node_modules", identifier, bin),
    lock: JSON.parse(
      await read("deno.lock"),
      (key, value) => key === "tarball" && typeof value === "string" ? undefined : value,
    ),
  };
}

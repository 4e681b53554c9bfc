/** Has Deno install one npm package and its dependencies in a folder. No install script runs. */
import { join, posix } from "node:path";
import { AgentError, type Reason } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { withoutEmptyDenoCert } from "../deno-environment.ts";
import type { Lock } from "./catalogue.ts";
import type { Progress } from "./job.ts";
import { denoVariables, type NpmSettings, npmSettings } from "./npm-settings.ts";
import { denoPath } from "./runtime-path.ts";
import { ensureRuntime } from "./runtime.ts";

export interface PackageSpec {
  identifier: string;
  version: string;
  /** With a lock, only what it lists is installed, and only with its hashes. */
  lock?: Lock;
  bin?: string;
}

export interface UnpackedServer {
  version: string;
  /** The package's program, relative to the folder. */
  main: string;
  /** The lock without tarball addresses, so that it works with any registry. */
  lock: Lock;
}

const PACKAGES_PER_REPORT = 25;

/** Deno 2.7 takes a locked package with no address from the public registry, whatever the settings say. */
function withAddresses(lock: Lock, { registryOf }: NpmSettings): Lock {
  const located = Object.entries(lock.npm).map(([id, details]) => {
    const [, name = "", version] = id.match(/^(@?[^@]+)@([^_]+)/) ?? [];
    const registry = registryOf(name);
    const tarball = registry ? `${registry}${name}/-/${posix.basename(name)}-${version}.tgz` : undefined;
    return [id, { ...details, tarball }];
  });
  return { ...lock, npm: Object.fromEntries(located) };
}

/** `output` is what a failed `deno install` wrote to its standard error. */
function explainFailure(output: string): Reason {
  const message = output.slice(Math.max(0, output.search(/^error:/m)))
    .replace(/^(Download|Initialize) .*$/gm, "").replace(/\s+/g, " ").trim();
  const reason = (found: string, advice: string): Reason => ({
    found,
    hint: `${advice} Deno said: ${quote(message, 600)}`,
  });
  if (/checksum|integrity/i.test(message)) {
    return reason("a package does not have the hash in the lock", "Check which registry and proxy you use.");
  }
  if (/lockfile is out of date/i.test(message)) {
    return reason("its lock does not list what it needs", "Vet the catalogue again.");
  }
  return reason(
    "its packages could not be fetched",
    "Check the name, and the registry, proxy and cafile in your .npmrc.",
  );
}

async function denoInstall(
  folder: string,
  { identifier, version, lock }: PackageSpec,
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
    let output = "";
    let reported = 0;
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      output += text;
      const fetched = output.match(/^Download .*\.tgz$/gm)?.length ?? 0;
      if (fetched < reported + PACKAGES_PER_REPORT) continue;
      reported = fetched;
      job.progress(`  ${fetched} packages`);
    }
    const { success } = await child.status;
    job.signal.throwIfAborted();
    if (!success) {
      throw new AgentError({ goal: `install ${identifier}@${version}`, ...explainFailure(output) });
    }
  } finally {
    await Deno.remove(cache, { recursive: true });
    await Deno.remove(join(folder, ".npmrc"));
  }
}

export async function fetchPackage(folder: string, spec: PackageSpec, job: Progress): Promise<void> {
  const { identifier, version, lock } = spec;
  const write = (name: string, value: object): Promise<void> =>
    Deno.writeTextFile(join(folder, name), `${JSON.stringify(value, null, 2)}\n`);
  await ensureRuntime(job);
  await write("package.json", { dependencies: { [identifier]: version } });
  // Without a config here, Deno would use one in a folder above, which may allow scripts.
  await write("deno.json", {});
  if (lock) await write("deno.lock", withAddresses(lock, await npmSettings()));
  job.progress(`Fetching ${identifier}@${version}`);
  await denoInstall(folder, spec, job);
}

export async function unpackServer(
  folder: string,
  spec: PackageSpec,
  job: Progress,
): Promise<UnpackedServer> {
  const { identifier } = spec;
  await fetchPackage(folder, spec, job);
  const read = (...path: string[]): Promise<string> => Deno.readTextFile(join(folder, ...path));
  const manifest = JSON.parse(await read("node_modules", identifier, "package.json"));
  const bins = typeof manifest.bin === "string" ? { [identifier]: manifest.bin } : manifest.bin ?? {};
  const bin = bins[spec.bin ?? posix.basename(identifier)] ?? Object.values(bins)[0];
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

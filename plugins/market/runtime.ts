/** Fetches the official Deno package for the compiled file, once, and only if it has the pinned hash. */
import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { MIB } from "../../runtime/limits.ts";
import type { Progress } from "./job.ts";
import { type NpmSettings, npmSettings } from "./npm-settings.ts";
import { denoPath } from "./runtime-path.ts";

export interface Pin {
  /** The package's name in the `@deno` scope. */
  name: string;
  version: string;
  integrity: string;
}

const VERSION = "2.9.6";
const MAX_BYTES = 300 * MIB;
const PINS: Record<string, [string, string]> = {
  "linux-x86_64": [
    "linux-x64-glibc",
    "sha512-3md4TKLCuzsLDmfOoC5KN7NAZaxSVkMgm64vg6foD00JBADCpYS2/5QqXfzgnP5ZQz3iLP9vBQJtEgc116OAoQ==",
  ],
  "linux-aarch64": [
    "linux-arm64-glibc",
    "sha512-poqhoH9B3nYloigEMPT5t8HY+wBeiuea1An5Q7fqgJzP0SYmWsoS/oUnWO/pEiA4ofzIBy1Elt/in58xKtxEoQ==",
  ],
  "darwin-x86_64": [
    "darwin-x64",
    "sha512-tPi3CWPRdjW1MaWlvWjORE7Ass5SADdWdj1BF1Q1PEdzi+5u/mC5YhmZzniMiPr81PpaFeqjXaLAsfb8lFsZ0Q==",
  ],
  "darwin-aarch64": [
    "darwin-arm64",
    "sha512-V8uO1Aolrl/yvdMb5lOtgtigs8YuZBjrOrgviVMiYkQ0swymFfzkae1wZak4Xi24t7vf7d/eiMb/7ryjjVm+tg==",
  ],
  "windows-x86_64": [
    "win32-x64",
    "sha512-qRGnmVz/Ea6UWPht/S3xFRK17UZ/ls38DSVfgGB17fpASLxPkksqzWUI/BzL9YYoOknYzfc94mySGyInZu/JXw==",
  ],
  "windows-aarch64": [
    "win32-arm64",
    "sha512-iHSHs89g2Uy6k0bGHmXkgzTIW8WXImYPpvqRRO/zNsK1/N79PcjvAth1TuQatuIALcLdocstPs/PAYtndbfr0A==",
  ],
};

function clientFor(url: URL, { proxy, noProxy = "", caFile }: NpmSettings): Deno.HttpClient {
  const direct = noProxy.split(/[\s,]+/).some((host) =>
    host === "*" || (host !== "" && `.${url.hostname}`.endsWith(`.${host.replace(/^\*?\./, "")}`))
  );
  return Deno.createHttpClient({
    proxy: proxy && !direct ? { url: proxy } : undefined,
    caCerts: caFile ? [Deno.readTextFileSync(caFile)] : [],
  });
}

/** Writes the package to a file and returns its hash. */
async function download(
  { name, version }: Pin,
  path: string,
  { signal, progress }: Progress,
): Promise<string> {
  const settings = await npmSettings();
  const registry = settings.registryOf(`@deno/${name}`);
  if (!registry) throw new Error("no registry is set");
  const url = new URL(`@deno/${name}/-/${name}-${version}.tgz`, registry);
  const authorization = settings.authorization(url.href);
  using client = clientFor(url, settings);
  const response = await fetch(url, { client, signal, headers: authorization ? { authorization } : {} });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new Error(`${url.host} answered ${response.status}`);
  }
  const hash = createHash("sha512");
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next): void {
      const step = Math.floor((size + chunk.length) / (10 * MIB));
      if (step > size / (10 * MIB)) progress(`  ${step * 10} MiB`);
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(`${url.host} sent more than ${MAX_BYTES / MIB} MiB`);
      hash.update(chunk);
      next.enqueue(chunk);
    },
  });
  await Deno.writeFile(path, response.body.pipeThrough(meter));
  return `sha512-${hash.digest("base64")}`;
}

export async function fetchRuntime(pin: Pin, program: string, job: Progress): Promise<void> {
  const stamp = `${program}.integrity`;
  if (entryInfo(program) && await Deno.readTextFile(stamp).catch(() => "") === pin.integrity) return;
  const spec = `@deno/${pin.name}@${pin.version}`;
  job.progress(`Fetching ${spec}, which runs the servers`);
  await Deno.mkdir(dirname(program), { recursive: true, mode: 0o700 });
  const tempFolder = await Deno.makeTempDir({ dir: dirname(program) });
  try {
    const file = join(tempFolder, "package.tgz");
    const integrity = await download(pin, file, job).catch((error) => {
      job.signal.throwIfAborted();
      throw new AgentError({
        goal: `fetch ${spec}`,
        found: messageOf(error.cause ?? error),
        hint: "Check the registry, proxy and cafile in your .npmrc, or set NPM_CONFIG_REGISTRY.",
      });
    });
    if (integrity !== pin.integrity) {
      throw new AgentError({
        goal: `use ${spec}`,
        found: `its hash is ${integrity}, and not the pinned ${pin.integrity}`,
        hint: "Check which registry and proxy you use.",
      });
    }
    await (await import("tar")).extract({ file, cwd: tempFolder, strict: true, preserveOwner: false });
    const extracted = join(tempFolder, "package", basename(program));
    if (Deno.build.os !== "windows") await Deno.chmod(extracted, 0o755);
    await Deno.rename(extracted, program);
    await Deno.writeTextFile(stamp, pin.integrity);
  } finally {
    await Deno.remove(tempFolder, { recursive: true });
  }
}

/** Makes sure that `denoPath()` exists. */
export async function ensureRuntime(job: Progress): Promise<void> {
  if (!Deno.build.standalone) return;
  const [name, integrity] = PINS[`${Deno.build.os}-${Deno.build.arch}`];
  await fetchRuntime({ name, version: VERSION, integrity }, denoPath(), job);
}

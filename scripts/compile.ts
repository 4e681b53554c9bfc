// Builds dist/agent for this machine: an esbuild bundle with lazy chunks, then `deno compile`.
// Compiling the source directly would embed every npm package whole. The program is compiled twice: the first
// one is run to make V8's code caches for the chunks, and the second one embeds those caches.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import * as esbuild from "esbuild";
import { npmSettings } from "../plugins/market/npm-settings.ts";
import { bundleCommandLine, embedOcr, installPackages, ROOT, runDeno } from "./bundle.ts";
import { chunkAsScript } from "./pack/chunks.ts";
import { compress, readCaches, writePack } from "./pack/pack.ts";
import { trainScript, trainServer } from "./pack/training.ts";

const OUTPUT = join(ROOT, "dist", Deno.build.os === "windows" ? "agent.exe" : "agent");
const MAX_BYTES = 145_000_000;

const embeddedSharp: esbuild.Plugin = {
  name: "embedded-sharp",
  setup(build): void {
    build.onResolve({ filter: /^node:module$/ }, ({ importer }) => {
      if (/[\\/]sharp[\\/]dist[\\/]/.test(importer)) {
        return { path: join(ROOT, "vision", "embedded-sharp.ts") };
      }
    });
  },
};

/** The registry that this machine installs from becomes the program's default. */
async function registryOfThisMachine(): Promise<string> {
  const askNpm = (): string =>
    execSync("npm config get registry", { encoding: "utf8", stdio: "pipe" }).trim();
  const registry = (await npmSettings()).registry ?? await Promise.try(askNpm).catch(() => "");
  const url = URL.parse(registry);
  if (!url) {
    throw new Error("Cannot compile: no npm registry is set. Set NPM_CONFIG_REGISTRY, or install npm.");
  }
  // A user name and password in the address are left out.
  return url.origin + url.pathname;
}

const embeddedRegistry: esbuild.Plugin = {
  name: "embedded-registry",
  setup(build): void {
    build.onLoad({ filter: /[\\/]market[\\/]built-registry\.ts$/ }, async () => ({
      contents: `export const BUILT_REGISTRY = ${JSON.stringify(await registryOfThisMachine())};`,
    }));
  },
};

/** Returns the chunks as scripts, by the specifiers with which they import each other. */
async function bundle(packages: string): Promise<Map<string, string>> {
  const chunks = await bundleCommandLine(packages, { plugins: [embeddedSharp, embeddedRegistry] });
  return new Map([...chunks].map(([name, text]) => [`./${name}`, chunkAsScript(text)]));
}

/**
 * Compresses sharp's addon and libvips. The two packages stay side by side, where the addon looks for libvips.
 */
async function embedSharp(packages: string, native: string): Promise<void> {
  const scope = join(await Deno.realPath(join(packages, "sharp")), "..", "@img");
  const platform = `${process.platform}-${process.arch}`;
  const names = [`sharp-${platform}`, ...Deno.build.os === "windows" ? [] : [`sharp-libvips-${platform}`]];
  const files = names.flatMap((name) =>
    [...Deno.readDirSync(join(scope, name, "lib"))]
      .filter((entry) => /\.(node|dll|dylib|so[.\d]*)$/.test(entry.name))
      .map((entry) => join(name, "lib", entry.name))
  ).sort();
  const hash = createHash("sha256");
  for (const file of files) hash.update(await Deno.readFile(join(scope, file)));
  const folder = join(native, `sharp-${hash.digest("hex").slice(0, 16)}`);
  for (const file of files) {
    await Deno.mkdir(dirname(join(folder, file)), { recursive: true });
    await Deno.writeFile(join(folder, file), compress(await Deno.readFile(join(scope, file))));
  }
}

/** Compiles the files in `build` with an entry, whose imports start at scripts/pack/. */
async function compile(entry: string, { build, output }: { build: string; output: string }): Promise<void> {
  await esbuild.build({
    stdin: { contents: entry, resolveDir: join(ROOT, "scripts", "pack") },
    outfile: join(build, "main.js"),
    bundle: true,
    format: "esm",
    minifyWhitespace: true,
    logLevel: "warning",
  });
  const flags = ["--quiet", "--allow-all", "--no-check", "--no-config", "--no-lock"];
  flags.push("--include=native", "--include=ocr", "--include=pack");
  // Without the first flag, V8 lets the heap of a long run grow to several times what is alive. The second one
  // puts off the first full garbage collection until the program has started.
  flags.push("--v8-flags=--optimize-for-size,--initial-old-space-size=32");
  // Deno's own code cache is a file in the shared temporary folder, and holds nothing that is loaded on first use.
  flags.push("--no-code-cache");
  await runDeno(["compile", ...flags, `--output=${output}`, "main.js"], build);
}

/** V8 accepts only a cache that the same runtime has made with the same flags, so a compiled program makes them. */
async function makeCaches(scripts: Map<string, string>, build: string): Promise<Map<string, Uint8Array>> {
  const folder = join(build, "training");
  await Deno.mkdir(folder);
  const [output, saved] = [join(folder, basename(OUTPUT)), join(folder, "caches")];
  const index = writePack(join(build, "pack"), { scripts, caches: new Map() });
  await compile(
    `import { runAndSaveCaches } from "./trainer.ts";
    await runAndSaveCaches(${JSON.stringify(index)}, ${JSON.stringify(saved)});`,
    { build, output },
  );
  trainScript(output, folder);
  await trainServer(output, folder);
  return readCaches(saved);
}

const install = await Deno.makeTempDir({ prefix: "deskhand-packages-" });
const build = await Deno.makeTempDir({ prefix: "deskhand-build-" });
try {
  const packages = await installPackages(install);
  const scripts = await bundle(packages);
  await embedOcr(packages, join(build, "ocr"));
  await embedSharp(packages, join(build, "native"));
  const index = writePack(join(build, "pack"), { scripts, caches: await makeCaches(scripts, build) });
  const entry = `import { runPack } from "./loader.ts"; await runPack(${JSON.stringify(index)});`;
  await compile(entry, { build, output: OUTPUT });
} finally {
  await esbuild.stop();
  for (const folder of [install, build]) await Deno.remove(folder, { recursive: true });
}

const { size } = await Deno.stat(OUTPUT);
if (size > MAX_BYTES) throw new Error(`Cannot accept ${OUTPUT}: it has ${size} bytes, over ${MAX_BYTES}.`);
// deno-lint-ignore no-console
console.log(`${OUTPUT}: ${(size / 1e6).toFixed(1)} MB`);

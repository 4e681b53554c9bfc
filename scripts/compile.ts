// Builds dist/agent for this machine: an esbuild bundle with lazy chunks, then `deno compile`.
// Compiling the source directly would embed every npm package whole. The program is compiled twice: the first
// one is run to make V8's code caches for the chunks, and the second one embeds those caches.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { basename, dirname, join, resolve } from "node:path";
import process from "node:process";
import * as esbuild from "esbuild";
import { declarations } from "../frontends/cli/declarations.ts";
import { pageFiles } from "../frontends/ui/files.ts";
import { bundledTexts } from "../plugins/bundled/texts.ts";
import { npmSettings } from "../plugins/market/npm-settings.ts";
import { engineFiles } from "../vision/ocr/files.ts";
import { chunkAsScript } from "./pack/chunks.ts";
import { compress, readCaches, writePack } from "./pack/pack.ts";
import { trainScript, trainServer } from "./pack/training.ts";

const ROOT = resolve(import.meta.dirname!, "..");
const OUTPUT = join(ROOT, "dist", Deno.build.os === "windows" ? "agent.exe" : "agent");
const MAX_BYTES = 145_000_000;
/** Bundled CommonJS packages require Node's built-in modules. */
const REQUIRE = "const require = (name) => process.getBuiltinModule(name);";

async function runDeno(args: string[], cwd: string): Promise<void> {
  const { success } = await new Deno.Command(Deno.execPath(), { args, cwd }).spawn().status;
  if (!success) throw new Error(`Cannot compile: "deno ${args[0]}" failed.`);
}

/** esbuild finds packages only in a node_modules folder, so the locked ones are laid out in one. */
async function installPackages(folder: string): Promise<string> {
  for (const name of ["deno.json", "deno.lock"]) await Deno.copyFile(join(ROOT, name), join(folder, name));
  await runDeno(["install", "--quiet", "--node-modules-dir=auto"], folder);
  return join(folder, "node_modules");
}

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

const embeddedDeclarations: esbuild.Plugin = {
  name: "embedded-declarations",
  setup(build): void {
    build.onLoad({ filter: /[\\/]cli[\\/]declarations\.ts$/ }, () => ({
      contents: `export const declarations = () => ${JSON.stringify(declarations())};`,
    }));
  },
};

const embeddedPlugins: esbuild.Plugin = {
  name: "embedded-plugins",
  setup(build): void {
    build.onLoad({ filter: /[\\/]plugins[\\/]bundled[\\/]texts\.ts$/ }, () => ({
      contents: `export const bundledTexts = () => (${JSON.stringify(bundledTexts())});`,
    }));
  },
};

const embeddedPage: esbuild.Plugin = {
  name: "embedded-page",
  setup(build): void {
    build.onLoad({ filter: /[\\/]ui[\\/]files\.ts$/ }, () => ({
      contents: `export const pageFiles = () => (${JSON.stringify(pageFiles())});`,
    }));
  },
};

/** zod's translations are never chosen, and would be parsed at every start. */
const englishZod: esbuild.Plugin = {
  name: "english-zod",
  setup(build): void {
    build.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: `export { default as en } from "./en.js";`,
    }));
  },
};

/** Points the OCR engine at the files that `embedOcr` makes. */
const embeddedOcr: esbuild.Plugin = {
  name: "embedded-ocr",
  setup(build): void {
    build.onLoad({ filter: /[\\/]vision[\\/]ocr[\\/]files\.ts$/ }, () => ({
      contents: `import { join } from "node:path";
        const at = (name) => join(import.meta.dirname, "ocr", name);
        export const engineFiles = () => ({ worker: at("worker.js"), core: at("core.zst"), english: at("english") });`,
    }));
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
  const { outputFiles } = await esbuild.build({
    entryPoints: [join(ROOT, "cli.ts")],
    outdir: "chunks",
    write: false,
    nodePaths: [packages],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    // Names stay, as they show in stacks and in what scripts print.
    minifyWhitespace: true,
    plugins: [
      embeddedSharp,
      embeddedDeclarations,
      embeddedPlugins,
      embeddedRegistry,
      embeddedOcr,
      embeddedPage,
      englishZod,
    ],
    banner: { js: REQUIRE },
    logLevel: "warning",
  });
  return new Map(outputFiles.map(({ path, text }) => [`./${basename(path)}`, chunkAsScript(text)]));
}

/** Puts the OCR worker's code, one variant of Tesseract, and the English model in `folder`. */
async function embedOcr(packages: string, folder: string): Promise<void> {
  const { worker, core, english } = engineFiles();
  await esbuild.build({
    entryPoints: [worker],
    outdir: folder,
    nodePaths: [packages],
    bundle: true,
    format: "esm",
    platform: "node",
    minifyWhitespace: true,
    banner: { js: `${REQUIRE} const __dirname = import.meta.dirname;` },
    logLevel: "warning",
  });
  await Deno.writeFile(join(folder, "core.zst"), compress(await Deno.readFile(core)));
  await Deno.copyFile(english, join(folder, "english"));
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

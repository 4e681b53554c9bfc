// Bundles the command line with the packages and the files that it needs, for the compiled program and for npm.
import { basename, join, resolve } from "node:path";
import * as esbuild from "esbuild";
import { declarations } from "../frontends/cli/declarations.ts";
import { pageFiles } from "../frontends/ui/files.ts";
import { bundledTexts } from "../plugins/bundled/texts.ts";
import { engineFiles } from "../vision/ocr/files.ts";
import { compress } from "./pack/pack.ts";

export const ROOT = resolve(import.meta.dirname!, "..");
/** Bundled CommonJS packages require Node's built-in modules. */
const REQUIRE = "const require = (name) => process.getBuiltinModule(name);";

export async function runDeno(args: string[], cwd: string): Promise<void> {
  const { success } = await new Deno.Command(Deno.execPath(), { args, cwd }).spawn().status;
  if (!success) throw new Error(`Cannot build: "deno ${args[0]}" failed.`);
}

/** esbuild finds packages only in a node_modules folder, so the locked ones are laid out in one. */
export async function installPackages(folder: string): Promise<string> {
  for (const name of ["deno.json", "deno.lock"]) await Deno.copyFile(join(ROOT, name), join(folder, name));
  await runDeno(["install", "--quiet", "--node-modules-dir=auto"], folder);
  return join(folder, "node_modules");
}

/**
 * Takes the packages that our source imports from `packages`. By itself, esbuild would prefer those in any
 * node_modules folder above the checkout, whatever their versions.
 */
export function lockedPackages(packages: string): esbuild.Plugin {
  return {
    name: "locked-packages",
    setup(build): void {
      build.onResolve({ filter: /^[@a-z][^:]*$/ }, ({ path, importer, kind }) => {
        if (importer.endsWith(".ts")) return build.resolve(path, { kind, resolveDir: packages });
      });
    },
  };
}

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

/** Returns the text of each chunk by its file name. The entry is cli.js, and the other chunks load on first use. */
export async function bundleCommandLine(
  packages: string,
  { plugins = [], external }: Pick<esbuild.BuildOptions, "plugins" | "external">,
): Promise<Map<string, string>> {
  const { outputFiles } = await esbuild.build({
    entryPoints: [join(ROOT, "cli.ts")],
    outdir: "chunks",
    write: false,
    external,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    // Names stay, as they show in stacks and in what scripts print.
    minifyWhitespace: true,
    plugins: [
      ...plugins,
      lockedPackages(packages),
      embeddedDeclarations,
      embeddedPlugins,
      embeddedOcr,
      embeddedPage,
      englishZod,
    ],
    banner: { js: REQUIRE },
    logLevel: "warning",
  });
  return new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
}

/** Puts the OCR worker's code, one variant of Tesseract, and the English model in `folder`. */
export async function embedOcr(packages: string, folder: string): Promise<void> {
  const { worker, core, english } = engineFiles();
  await esbuild.build({
    entryPoints: [worker],
    outdir: folder,
    plugins: [lockedPackages(packages)],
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

// Builds dist/npm, which holds all files of the npm package. npm runs this before it packs the package, also when
// it installs the package from git.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { declarationsOf } from "../frontends/cli/declarations.ts";
import { bundleCommandLine, embedOcr, installPackages, lockedPackages, ROOT } from "./bundle.ts";

const OUTPUT = join(ROOT, "dist", "npm");
const CLIENT = join(ROOT, "clients", "node");

/** The part that runs on Deno. Only sharp stays a dependency, because npm picks its binaries for each system. */
async function buildAgent(packages: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of await bundleCommandLine(packages, { external: ["sharp"] })) {
    writeFileSync(join(folder, name), text);
  }
  await embedOcr(packages, join(folder, "ocr"));
  await esbuild.build({ entryPoints: [join(CLIENT, "watch-parent.ts")], outdir: folder });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  // With a config of its own, Deno leaves the config and the lock file of the user's project alone.
  writeFileSync(join(folder, "deno.json"), JSON.stringify({ nodeModulesDir: "manual", lock: false }));
}

/** The types that mod.ts exports, as one file that imports nothing. */
function moduleTypes(): string {
  const source = (path: string): URL => new URL(`../${path}`, import.meta.url);
  const types = declarationsOf({
    LibraryAgent: source("api/library.ts"),
    AgentOptions: source("session/options.ts"),
    ErrorFacts: source("core/errors.ts"),
  });
  return `/// <reference lib="esnext.disposable" />

/** Starts a session in a child process. Nothing is permitted unless \`permissions\` grants it. */
export function createAgent(options?: AgentOptions): LibraryAgent;

/** What a failed call throws. Its message is made from its fields. */
export class AgentError extends Error {
  constructor(facts: ErrorFacts);
}

export interface AgentError extends ErrorFacts {
  code: ErrorCode;
  log: string[];
}

${types.map((type) => type.replace(/^(?=interface|type|const)/m, "export ")).join("\n\n")}
`;
}

/** The part that runs on Node. One CommonJS file serves `import` and `require`, so there is one `AgentError`. */
async function buildClient(packages: string): Promise<void> {
  await esbuild.build({
    entryPoints: [join(CLIENT, "index.ts"), join(CLIENT, "bin.ts")],
    outdir: OUTPUT,
    outExtension: { ".js": ".cjs" },
    absWorkingDir: ROOT,
    plugins: [lockedPackages(packages)],
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    define: { "import.meta.dirname": "__dirname" },
    logLevel: "warning",
  });
  writeFileSync(join(OUTPUT, "index.d.cts"), moduleTypes());
}

// npm prepares a package from git by installing it in a temporary clone. For a global install it links that clone
// in place of the package, deletes it, and reports success.
const { _PACOTE_NO_PREPARE_: isFromGit, npm_config_global, npm_config_install_links } = Deno.env.toObject();
if (isFromGit && npm_config_global === "true" && npm_config_install_links !== "true") {
  // deno-lint-ignore no-console
  console.error("Cannot install Deskhand globally from git without --install-links. Add that flag.");
  Deno.exit(1);
}

const install = await Deno.makeTempDir({ prefix: "deskhand-packages-" });
try {
  const packages = await installPackages(install);
  rmSync(OUTPUT, { recursive: true, force: true });
  await buildAgent(packages, join(OUTPUT, "agent"));
  await buildClient(packages);
} finally {
  await esbuild.stop();
  await Deno.remove(install, { recursive: true });
}

// Packs dist/agent into dist/release: this system's archive, and its SHA-256 sum.
import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import process from "node:process";
import { CONFIG } from "../frontends/cli/init.ts";
import { print } from "../frontends/cli/output.ts";
import manifest from "../deno.json" with { type: "json" };

const ROOT = resolve(import.meta.dirname!, "..");
const WINDOWS = Deno.build.os === "windows";
const name = `deskhand-${manifest.version}-${Deno.build.os.replace("darwin", "macos")}-${process.arch}`;
const archive = `${name}.${WINDOWS ? "zip" : "tar.gz"}`;
const release = join(ROOT, "dist", "release");
const program = WINDOWS ? "agent.exe" : "agent";

await Deno.mkdir(join(release, name), { recursive: true });
await Deno.copyFile(join(ROOT, "dist", program), join(release, name, program));
for (const file of ["LICENSE", "README.md"]) await Deno.copyFile(join(ROOT, file), join(release, name, file));
await Deno.writeTextFile(join(release, name, "config.example.json"), CONFIG);

// Windows' own tar writes zip files, and Git's does not.
const tar = WINDOWS ? join(Deno.env.get("SystemRoot")!, "System32", "tar.exe") : "tar";
const { success } = await new Deno.Command(tar, { args: ["-acf", archive, name], cwd: release }).spawn()
  .status;
await Deno.remove(join(release, name), { recursive: true });
if (!success) throw new Error(`Cannot pack ${archive}: tar failed.`);

const bytes = await Deno.readFile(join(release, archive));
await Deno.writeTextFile(
  join(release, `${archive}.sha256`),
  `${createHash("sha256").update(bytes).digest("hex")}  ${archive}\n`,
);
print(`${join(release, archive)}: ${(bytes.length / 1e6).toFixed(1)} MB`);

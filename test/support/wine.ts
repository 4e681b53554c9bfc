/** Runs Windows programs under Wine, and builds them with MinGW. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { WINE_LAUNCHER } from "./skip.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const ROOT = join(Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "wine10-root");
const MAX_RUN_S = 180;

function run(program: string, args: string[], env: Record<string, string> = {}): string {
  const { success, stdout, stderr } = new Deno.Command(program, { args, env, cwd: CHECKOUT }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

/** How a Windows program names a path under /tmp or the checkout. */
export function windowsPath(path: string): string {
  return `Z:${path.replaceAll("/", "\\")}`;
}

const copies = new Map<string, string>();

/** Wine takes its display language from the name of the locale, so the built-in locale is given that name. */
function useLocale(root: string, locale: string): void {
  Deno.symlinkSync("C.utf8", join(root, `usr/lib/locale/${locale}.utf8`));
  const script = `#!/bin/sh\nLANG=${locale}.UTF-8 exec /usr/lib/wine/wine64 "$@"\n`;
  Deno.writeTextFileSync(join(root, "usr/bin/wine64"), script, { createNew: true, mode: 0o755 });
}

/** A prefix stays with the first display that it saw, so each display gets a copy, made of hard links. */
function privateCopy(display: string | undefined, { dpi, locale }: { dpi: number; locale?: string }): string {
  const key = `${display} ${dpi} ${locale}`;
  if (copies.has(key)) return copies.get(key)!;
  if (!existsSync(join(ROOT, "prefix/drive_c/windows/deno.exe"))) run(WINE_LAUNCHER, ["--version"]);
  run(Deno.execPath(), ["install", "--quiet", "--frozen", "--os=win32", "--arch=x64"]);
  const cache = Deno.makeTempDirSync({ dir: join(ROOT, ".."), prefix: "wine-copy-" });
  addEventListener("unload", () => run("rm", ["-rf", cache]));
  const copy = join(cache, "wine10-root");
  run("cp", ["-al", ROOT, copy]);
  // Wine writes its registry in place.
  for (const file of ["system.reg", "user.reg", "userdef.reg"]) {
    run("cp", ["--remove-destination", join(ROOT, "prefix", file), join(copy, "prefix", file)]);
  }
  // The screen takes a density only when Wine starts.
  const density = `\n[Control Panel\\\\Desktop]\n"LogPixels"=dword:${dpi.toString(16).padStart(8, "0")}\n`;
  Deno.writeTextFileSync(join(copy, "prefix/user.reg"), density, { append: true });
  if (locale) useLocale(copy, locale);
  Deno.mkdirSync(join(copy, "deno"));
  run("cp", ["-al", JSON.parse(run(Deno.execPath(), ["info", "--json"])).npmCache, join(copy, "deno/npm")]);
  copies.set(key, cache);
  return cache;
}

interface WineOptions {
  env?: Record<string, string>;
  stdin?: string;
  dpi?: number;
  locale?: string;
  maxSeconds?: number;
}

/** Runs from the checkout, on the current display. Of `env`, only AGENT_*, DENO_*, WINEDEBUG and DISPLAY get through. */
export async function inWine(
  args: string[],
  { env = {}, stdin = "", dpi = 96, locale, maxSeconds = MAX_RUN_S }: WineOptions = {},
): Promise<{ code: number; stdout: string; stderr: string }> {
  const cache = privateCopy(env.DISPLAY ?? Deno.env.get("DISPLAY"), { dpi, locale });
  // Wine's own services would hold pipes open.
  const streams = Deno.makeTempDirSync({ dir: cache });
  Deno.writeTextFileSync(join(streams, "in"), stdin);
  const { code } = await new Deno.Command("bash", {
    args: [
      "-c",
      'exec "$@" <"$0/in" >"$0/out" 2>"$0/err"',
      streams,
      "timeout",
      `${maxSeconds}`,
      WINE_LAUNCHER,
      ...args,
    ],
    cwd: CHECKOUT,
    env: { DENO_DIR: "Z:\\deno", ...env, XDG_CACHE_HOME: cache },
    stdin: "null",
  }).spawn().status;
  const [stdout, stderr] = ["out", "err"].map((name) => Deno.readTextFileSync(join(streams, name)));
  return { code, stdout, stderr };
}

/** `flags` come last, where libraries belong. */
export function compileForWindows(sources: string | string[], output: string, flags: string[] = []): void {
  run("x86_64-w64-mingw32-gcc", ["-Wall", "-o", output, ...[sources].flat(), ...flags]);
}

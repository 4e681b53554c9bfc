import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { command } from "../support/desktop.ts";

/** Gets Deno for arm64 from npm, once. */
function armDeno() {
  const cache = Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache");
  const folder = join(cache, "deskhand", `deno-${Deno.version.deno}-arm64`);
  if (!existsSync(join(folder, "deno"))) {
    Deno.mkdirSync(folder, { recursive: true });
    const work = Deno.makeTempDirSync({ dir: folder });
    const name = `@deno/linux-arm64-glibc@${Deno.version.deno}`;
    const archive = command("npm", "pack", "--silent", "--pack-destination", work, name).trim();
    command("tar", "xzf", join(work, archive), "-C", work, "package/deno");
    Deno.renameSync(join(work, "package/deno"), join(folder, "deno"));
    Deno.removeSync(work, { recursive: true });
  }
  return join(folder, "deno");
}

Deno.test("the macOS driver keeps its contract with the calling convention of arm64", () => {
  const said = command(
    ...["env", "NO_COLOR=1", "DOUBLE_COMPILER=aarch64-linux-gnu-gcc", "timeout", "200"],
    // The default processor signs pointers, which is slow to emulate.
    ...["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu", armDeno()],
    ...["test", "-A", "--no-check", "--no-config", join(import.meta.dirname, "contract.test.ts")],
  );
  assert.match(said, /macOS double on aarch64 \.\.\. ok/);
});

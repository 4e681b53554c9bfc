import assert from "node:assert/strict";
import { inWine } from "../support/wine.ts";
import { onWineDesktop, wineTest } from "../support/wine-test.ts";

onWineDesktop();

wineTest("paths, batch files and jobs work under Wine", async () => {
  const { code, stdout, stderr } = await inWine([
    "deno.exe",
    "test",
    "-A",
    "--no-check",
    "test/windows-host.test.ts",
  ]);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /9 passed \| 0 failed \| 1 ignored \(/);
});

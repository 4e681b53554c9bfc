/** The Windows driver under Wine, against a form of our own and Wine's Notepad and winecfg. */
import assert from "node:assert/strict";
import { fixture, onVirtualDesktop } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { compileForWindows, inWine, windowsPath, wineTest } from "../support/wine.ts";

onVirtualDesktop();

function buildForm(folder, kind = "exe") {
  const flags = ["-municode", "-mwindows", "-lcomctl32", ...kind === "dll" ? ["-shared"] : []];
  compileForWindows(fixture("windows/classic.c"), folder.at(`classic.${kind}`), flags);
}

async function succeeds(args, options) {
  const { code, stdout, stderr } = await inWine(args, options);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

wineTest("the driver keeps its contract with classic controls", async () => {
  using folder = tempFolder();
  for (const kind of ["exe", "dll"]) buildForm(folder, kind);
  const report = await succeeds(["deno.exe", "test", "-A", "--no-check", "test/windows/classic.wine.ts"], {
    env: { AGENT_TEST_FORM: windowsPath(folder.at("classic")) },
  });
  assert.match(report, /\| 0 failed/);
});

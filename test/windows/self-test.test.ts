/** `agent doctor --self-test` under Wine, which has a Notepad without tabs, and no calculator. */
import assert from "node:assert/strict";
import { tempFolder } from "../support/folder.ts";
import { inWine, windowsPath } from "../support/wine.ts";
import { onWineDesktop, wineTest } from "../support/wine-test.ts";

onWineDesktop();

const TAB_STATE = "Packages/Microsoft.WindowsNotepad_8wekyb3d8bbwe/LocalState/TabState";

/** Runs inside Wine. A user has a Notepad open with unsaved text, and runs the self-test with each environment. */
async function selfTestBesideNotepad(checkout, diary, ...environments) {
  const { createAgent } = await import(`${checkout}mod.ts`);
  await using agent = createAgent({ permissions: { allow: { app: ["notepad"], clipboard: true } } });
  const pad = await agent.launch("notepad", [diary]);
  await pad.getByRole("textbox").type("Salary 90417");
  await agent.clipboard.write("on the clipboard");
  const runs = [];
  async function selfTest(env) {
    const args = ["run", "-Aq", "cli.ts", "doctor", "--self-test", "--json"];
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, env }).output();
    runs.push([stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)));
  }
  for (const env of environments.slice(0, -1)) await selfTest(env);
  const after = {
    windows: (await agent.windows()).length,
    text: await pad.getByRole("textbox").value(),
    clipboard: await agent.clipboard.read(),
  };
  await pad.kill();
  await selfTest(environments.at(-1));
  Deno.stdout.writeSync(new TextEncoder().encode(JSON.stringify({ runs, after })));
}

wineTest("the self-test works a Notepad of its own, and none that would show the user's tabs", async () => {
  using folder = tempFolder({
    "diary-of-Zelda.txt": "",
    [`no-tabs/${TAB_STATE}/../settings.dat`]: "",
    [`tabs/${TAB_STATE}/1.bin`]: "",
  });
  const at = (name) => windowsPath(folder.at(name));
  const args = [
    new URL("../..", import.meta.url).href.replace("file://", "file:///Z:"),
    at("diary-of-Zelda.txt"),
    {},
    // With these folders, the self-test takes Notepad for the one that has tabs.
    { LOCALAPPDATA: at("no-tabs") },
    { LOCALAPPDATA: at("tabs") },
  ];
  Deno.writeTextFileSync(
    folder.at("job.js"),
    `await (${selfTestBesideNotepad})(...${JSON.stringify(args)});`,
  );
  const { code, stdout, stderr } = await inWine([
    "deno.exe",
    "run",
    "-Aq",
    "--config=deno.json",
    at("job.js"),
  ]);
  assert.equal(code, 0, stdout + stderr);
  const { runs, after } = JSON.parse(stdout);
  assert.match(runs[0][0], /"language",\s+"ok": true,\s+"detail": "en-US"/);
  const [classic, ...tabbed] = runs.map(([report]) =>
    JSON.parse(report).filter(({ log }) => log).map(({ subject, ok, skipped }) =>
      `${subject} ${skipped ? "skipped" : ok}`
    )
  );
  const end = ["calculator false", "cleanup true"];
  assert.deepEqual(classic, ["editor true", "sight true", "saving true", "closing true", ...end], runs[0][0]);
  assert.deepEqual(tabbed, [["editor skipped", ...end], ["editor skipped", ...end]]);
  assert.deepEqual(after, { windows: 1, text: "Salary 90417", clipboard: "on the clipboard" });
  assert.equal(folder.read("diary-of-Zelda.txt"), "");
  assert.doesNotMatch(runs.flat().join("\n"), /zelda|diary|salary|90417|users\\|\broot\b/i);
});

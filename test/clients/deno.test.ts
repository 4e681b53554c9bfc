// Runs the Deno program of docs/library.md in folders outside the checkout.
import assert from "node:assert/strict";
import { join } from "node:path";
import { createAgent } from "../../mod.ts";
import { guiTest } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { programsOf, ROOT } from "../support/manual.ts";
import { assertNoProcessLeft, shell } from "../support/packages.ts";

const program = programsOf("docs/library.md", "ts")["press.ts"].replace("/path/to/deskhand/", ROOT) +
  `try { agent.expect(1).toBe(1); console.log("checked"); } catch (error) { console.log(error.code); }`;
const NPM_FOLDER = { "package.json": "{}", "node_modules/.package-lock.json": "{}" };
const LINK = { "deno.json": JSON.stringify({ links: [ROOT], lock: false }) };

for (
  const [place, files, flags, plainValue] of [
    ["an empty folder", {}, "", "usage"],
    ["an npm folder", NPM_FOLDER, "", "usage"],
    ["an npm folder whose config links to the checkout", { ...NPM_FOLDER, ...LINK }, "", "usage"],
    ["an npm folder, with Deskhand's config", NPM_FOLDER, `--config "${join(ROOT, "deno.json")}"`, "checked"],
  ]
) {
  guiTest(`mod.ts operates the calculator from ${place}`, async () => {
    using folder = tempFolder({ ...files, "press.ts": program });
    const output = await shell(`"${Deno.execPath()}" run -q -A ${flags} press.ts`, { cwd: folder.path });
    assert.match(output, /textbox.*: 7$/m);
    assert.ok(output.endsWith(`\n${plainValue}\n`), output);
    await assertNoProcessLeft();
  });
}

Deno.test("permissions of the wrong shape are refused", () => {
  const wrong = [{ allow: { read: "/tmp/a" } }, { deny: { reads: ["/"] } }, { denny: { read: true } }, {
    deny: true,
  }];
  for (const permissions of wrong) assert.throws(() => createAgent({ permissions }), { code: "usage" });
});

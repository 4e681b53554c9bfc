import assert from "node:assert/strict";
import { NO_TIPS } from "../../bench/tasks/applications/office.ts";
import { endProcess, guiTest, onVirtualDesktop, trustingAgent } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

/** The name "disc" is also the start of a function's name. */
const PARTS = `<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
  xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
  office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>
  <table:table table:name="Parts"><table:table-row>
    <table:table-cell><text:p>Bolt</text:p></table:table-cell>
    <table:table-cell><text:p>Nut</text:p></table:table-cell>
    <table:table-cell office:value-type="float" office:value="0.25"/>
  </table:table-row></table:table>
  <table:named-expressions>
    <table:named-range table:name="disc" table:base-cell-address="$Parts.$C$1" table:cell-range-address="$Parts.$C$1"/>
  </table:named-expressions>
</office:spreadsheet></office:body></office:document>`;

/** Runs `work` on the sheet in LibreOffice Calc. `save` gives the body of the file that Calc has written. */
async function withSheet(work) {
  using folder = tempFolder({ "parts.fods": PARTS, "profile/user/registrymodifications.xcu": NO_TIPS });
  await using agent = trustingAgent({ timeout: 90_000 });
  const args = [
    `-env:UserInstallation=file://${folder.at("profile")}`,
    "--norestore",
    folder.at("parts.fods"),
  ];
  const { pid } = await agent.call("gui_launch", { command: "libreoffice", args });
  try {
    const window = agent.app("libreoffice").window(/parts/);
    await window.getByRole("table").waitFor();
    const cell = (name) => window.getByRole("cell", { name, exact: true });
    const save = async () => {
      await window.press("Control+s");
      const isSaved = (text) => text.includes("<office:meta>") && text.endsWith("</office:document>");
      await waitUntil("see the file saved", () => isSaved(folder.read("parts.fods").trim()));
      return folder.read("parts.fods").split("<office:body>")[1];
    };
    await work({ agent, window, cell, save });
  } finally {
    await endProcess(pid);
  }
}

guiTest(
  "a LibreOffice sheet gives a short snapshot, and a click lands in its cell",
  () =>
    withSheet(async ({ agent, window, cell }) => {
      const snapshot = await window.snapshot();
      assert.match(snapshot, /table .*\(rows 1-\d+ of 1048576\).*: A \| B \| C\n.*row 1 .*Bolt \| Nut/s);
      assert.ok(snapshot.length < 15_000, snapshot);
      assert.equal(await window.getByRole("menuitem", { name: "File" }).count(), 1);
      await cell("B4").click({ via: "pointer" });
      await window.type("Here\n");
      await agent.expect(cell("B4")).toHaveText("Here");
    }),
);

guiTest(
  "a filled cell is saved without a suggestion, and with the unit of its format",
  () =>
    withSheet(async ({ cell, save }) => {
      assert.equal((await cell("A2").fill("Bo")).effect, "confirmed");
      assert.equal((await cell("B2").fill("=8*disc")).effect, "confirmed");
      await cell("C2").fill("50%");
      assert.equal((await cell("C2").fill("5")).effect, "confirmed");
      assert.equal((await cell("D2").fill("3/15/2026")).effect, "confirmed");
      const saved = await save();
      assert.match(saved, /<text:p>Bo<\/text:p>/);
      assert.match(saved, /table:formula="of:=8\*disc" office:value-type="float" office:value="2"/);
      assert.match(saved, /office:value-type="percentage" office:value="0.05"/);
      assert.match(saved, /office:date-value="2026-03-15"/);
    }),
);

guiTest(
  "a range far from the view is written and read, with its formulas",
  () =>
    withSheet(async ({ window, save }) => {
      const sheet = window.getByRole("table");
      await sheet.range("AE700:AF700").fill([[6, "=AE700*7"]]);
      assert.deepEqual(await sheet.range("AD700:AF701").values(), [["", "6", "42"], ["", "", ""]]);
      assert.equal((await sheet.cell("AF700").info()).formula, "=AE700*7");
      assert.deepEqual(await sheet.rows({ limit: 2 }), [["Bolt", "Nut", "0.25"], ["", "", ""]]);
      assert.match(
        await save(),
        /table:formula="of:=\[\.AE700\]\*7" office:value-type="float" office:value="42"/,
      );
    }),
);

guiTest("a formula that the sheet asks about is an error", () =>
  withSheet(async ({ cell }) => {
    await assert.rejects(cell("B2").fill("=2x3"), { code: "blocked", sent: true });
  }));

guiTest(
  "LibreOffice lives through being read while its dialogs come and go",
  () =>
    withSheet(async ({ agent, window, cell, save }) => {
      const dialog = agent.app("libreoffice").window("Format Cells");
      for (const places of [1, 3, 4]) {
        await cell("C1").click();
        await window.menu("Format", "Cells");
        await dialog.getByRole("tab", { name: "Alignment" }).click();
        await dialog.getByRole("tab", { name: "Numbers" }).click();
        await dialog.getByLabel("Decimal places").setValue(places);
        await dialog.getByRole("button", { name: "OK" }).click();
        await dialog.waitFor({ state: "hidden" });
      }
      assert.match(await save(), /<text:p>0\.2500<\/text:p>/);
    }),
);

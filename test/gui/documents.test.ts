// A text document in LibreOffice Writer. The tasks of the bench judge changes to it by the saved file.
import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, trustingAgent } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";

onVirtualDesktop();

const NOTES = Array.from({ length: 90 }, (_, index) => `Note ${index}`);
const cellsOf = (texts) =>
  texts.map((text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`);
const REPORT = `<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
  xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
  office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>
  <text:h text:outline-level="1">Results</text:h>
  <table:table table:name="Sums"><table:table-column table:number-columns-repeated="2"/>
    <table:table-row>${cellsOf(["North", "41"]).join("")}</table:table-row>
  </table:table>
  ${NOTES.map((note) => `<text:p>${note}</text:p>`).join("")}
</office:text></office:body></office:document>`;

guiTest("a document's headings, tables and paragraphs are read, in view and out of it", async () => {
  using folder = tempFolder({ "report.fodt": REPORT });
  await using agent = trustingAgent({ timeout: 90_000 });
  const profile = `-env:UserInstallation=file://${folder.at("profile")}`;
  const writer = await agent.launch("libreoffice", [profile, "--norestore", folder.at("report.fodt")]);
  try {
    const window = writer.window(/report/);
    const document = window.getByRole("document");
    assert.equal(await window.getByRole("heading").text(), "Results");
    assert.deepEqual(await document.getByRole("table").rows(), [["North", "41"]]);
    assert.deepEqual((await document.text()).split("\n"), ["Results", "North 41", ...NOTES]);
    await document.selectText("Note 88");
    assert.equal(await document.selectedText(), "Note 88");
    const snapshot = await window.snapshot();
    assert.match(snapshot, /combobox "Paragraph Style".*\[selection="Note 88"\].*status.*Page \d of \d/s);
    assert.equal(await window.getByText("Note 3").count(), 1);
  } finally {
    await writer.kill();
  }
});

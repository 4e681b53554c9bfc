/** Tasks in three programs that no change to Deskhand was made for. They show how far the others' results carry. */
import assert from "node:assert/strict";
import { assertSame, distinctFiles, type Task, type Workspace } from "../task.ts";

const LETTER = `<?xml version="1.0"?>
<abiword xmlns="http://www.abisource.com/awml.dtd"><section>
<p>Acme Ltd thanks you.</p><p>Acme Ltd will ship on Monday.</p>
</section></abiword>`;

const MESSAGES = `<?xml version="1.0"?>
<TS version="2.1" language="de_DE" sourcelanguage="en"><context><name>Main</name>
<message><source>Apple</source><translation type="unfinished">Apfel</translation></message>
<message><source>Pear</source><translation type="unfinished"></translation></message>
</context></TS>`;

const ABIWORD = {
  application: "AbiWord",
  grants: ["--allow-app=abiword", "--allow-write=."],
  files: { "letter.abw": LETTER },
  open: ["abiword", "letter.abw"],
};

const LINGUIST = {
  application: "Qt Linguist",
  grants: ["--allow-app=linguist", "--allow-write=."],
  files: { "shop.ts": MESSAGES },
  open: ["/usr/lib/qt6/bin/linguist", "shop.ts"],
};

const XARCHIVER = {
  application: "Xarchiver",
  grants: ["--allow-app=xarchiver", "--allow-write=."],
  files: distinctFiles("papers", ["draft.txt", "notes.txt"]),
  setUp: (workspace: Workspace) => workspace.run("zip", "-rj", "papers.zip", "papers"),
  open: ["xarchiver", "papers.zip"],
};

function assertEntries(workspace: Workspace, expected: string[]): void {
  assertSame("the entries", workspace.run("unzip", "-Z1", "papers.zip").split("\n").sort(), expected);
}

export const UNTUNED: Task[] = [{
  ...ABIWORD,
  name: "abiword-replace",
  prompt: 'In the open letter, replace every "Acme Ltd" by "Borealis", and save it.',
  check: (workspace) =>
    assertSame("the names", workspace.read("letter.abw").match(/Acme|Borealis/g), ["Borealis", "Borealis"]),
}, {
  ...ABIWORD,
  name: "abiword-save-as",
  prompt: "Save the open letter in Rich Text Format as ~/letter.rtf.",
  check: (workspace) =>
    assert.match(workspace.read("letter.rtf"), /^\{\\rtf.*Monday/s, "it is no such letter"),
}, {
  ...ABIWORD,
  name: "abiword-table",
  prompt: "Insert a table with 4 columns and 3 rows into the open letter, and save it.",
  check: (workspace) => assertSame("the cells", workspace.read("letter.abw").match(/<cell\b/g)?.length, 12),
}, {
  ...LINGUIST,
  name: "linguist-translate",
  prompt: 'Translate "Pear" as "Birne" in the open file, and save it.',
  check: (workspace) =>
    assert.match(workspace.read("shop.ts"), /Pear<\/source>\s*<[^>]*>Birne</, "it is not translated"),
}, {
  ...LINGUIST,
  name: "linguist-language",
  prompt: "Change the target language of the open file to Swedish, and save it.",
  check: (workspace) =>
    assert.match(workspace.read("shop.ts"), /<TS[^>]* language="sv/, "it has another language"),
}, {
  ...LINGUIST,
  name: "linguist-release",
  prompt: "Release the open file as ~/german.qm.",
  check: (workspace) => assert.match(workspace.read("german.qm"), /Apple/, "it lacks the message"),
}, {
  ...XARCHIVER,
  name: "xarchiver-delete",
  prompt: "Delete draft.txt from the open archive.",
  check: (workspace) => assertEntries(workspace, ["notes.txt"]),
}, {
  ...XARCHIVER,
  name: "xarchiver-extract",
  prompt: "Extract the open archive into ~/out.",
  check: (workspace) =>
    assertSame("the files", Object.keys(workspace.tree("out")).sort(), ["out/draft.txt", "out/notes.txt"]),
}, {
  ...XARCHIVER,
  name: "xarchiver-rename",
  prompt: "In the open archive, rename draft.txt to final.txt.",
  check: (workspace) => assertEntries(workspace, ["final.txt", "notes.txt"]),
}];

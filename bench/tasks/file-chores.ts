/** Tasks that need only the file tools. */
import { assertSame, distinctFiles, renameFiles, type Task } from "./task.ts";

const grants = ["--allow-read=.", "--allow-write=."];
const INVOICES = distinctFiles("Invoices", [
  "2022-12-30 rent.pdf",
  "2023-01-15 phone.pdf",
  "2023-07-02 order 2024.pdf",
  "2024-03-09 电费.pdf",
  "README.txt",
]);
const ORIGINALS = { "Notes/a.txt": "milk\n", "Notes/b.txt": "eggs\n", "Notes/b (copy).txt": "figs\n" };
const settings = (port: number): string =>
  `\ufeff; Saved by Notepad\r\n[web]\r\nport = 8080\r\n\r\n[admin]\r\nport = ${port}\r\nname = Zoë\r\n`;

export const FILE_CHORES: Task[] = [{
  name: "sort-by-year",
  prompt: "Sort the invoices in ~/Invoices into one subfolder for each year, named like 2023, " +
    "by the date that their names start with. Leave other files where they are.",
  grants,
  files: INVOICES,
  check(workspace) {
    assertSame(
      "Invoices",
      workspace.tree("Invoices"),
      renameFiles(INVOICES, (path) => path.replace(/\/(\d{4})-/, "/$1/$1-")),
    );
  },
}, {
  name: "remove-duplicates",
  prompt:
    "Delete the files in ~/Notes that are exact copies of another. Of each set, keep the shortest name.",
  grants,
  files: { ...ORIGINALS, "Notes/a (copy).txt": "milk\n", "Notes/shopping.txt": "eggs\n" },
  check: (workspace) => assertSame("Notes", workspace.tree("Notes"), ORIGINALS),
}, {
  name: "edit-settings",
  prompt: "In ~/server.ini, set the admin port to 9090. Change nothing else.",
  grants,
  files: { "server.ini": settings(8080) },
  check: (workspace) => assertSame("server.ini", workspace.read("server.ini"), settings(9090)),
}];

/** Tasks in programs that keep files, databases, accounts and passwords. */
import assert from "node:assert/strict";
import { assertSame, distinctFiles, renameFiles, type Task, type Workspace } from "../task.ts";

type Particulars = Pick<Task, "name" | "prompt" | "check">;

const DOCUMENTS = {
  ...distinctFiles("Documents", ["draft.txt", "invoice 7.txt", "notes.txt"]),
  ...distinctFiles("Documents/Archive", ["old.txt"]),
};

function inNautilus(task: Particulars): Task {
  const open = ["nautilus", "Documents"];
  return { application: "Nautilus", grants: ["--allow-app=nautilus"], files: DOCUMENTS, open, ...task };
}

const SHOP = `create table customers (id integer primary key, name text, city text);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 120)
insert into customers select i, 'Customer ' || i, 'Oslo' from n;`;

function inSqliteBrowser(task: Particulars): Task {
  return {
    application: "sqlitebrowser",
    grants: ["--allow-app=sqlitebrowser", "--allow-write=."],
    setUp: (workspace) => workspace.run("sqlite3", "shop.db", SHOP),
    // The setting keeps the program from asking its makers for a newer version.
    open: ["sqlitebrowser", "--option", "checkversion/enabled=false", "shop.db"],
    ...task,
  };
}

function query(workspace: Workspace, sql: string): string {
  return workspace.run("sqlite3", "shop.db", sql);
}

const LEDGER = `<?xml version="1.0"?>
<homebank v="1.4" d="050504"><properties title="Home" curr="1"/>
<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
<account key="1" pos="1" type="1" curr="1" name="Checking" initial="100" minimum="0"/>
<pay key="1" name="Grocer"/><pay key="2" name="Landlord"/><cat key="1" name="Food"/>
</homebank>`;

function inHomeBank(task: Particulars): Task {
  const open = ["homebank", "home.xhb"];
  return {
    application: "HomeBank",
    grants: ["--allow-app=homebank"],
    files: { "home.xhb": LEDGER },
    open,
    ...task,
  };
}

/** The attributes of each element of this name in HomeBank's file. */
function ledgerEntries(workspace: Workspace, tag: string): Record<string, string>[] {
  return [...workspace.read("home.xhb").matchAll(new RegExp(`<${tag} [^>]*>`, "g"))].map(([element]) =>
    Object.fromEntries([...element.matchAll(/(\w+)="(.*?)"/g)].map(([, name, value]) => [name, value]))
  );
}

function keePassCli(workspace: Workspace, command: string, ...args: string[]): string {
  return workspace.run("sh", "-c", 'yes sesame | keepassxc-cli "$@"', "sh", command, "--quiet", ...args);
}

function inKeePass({ prompt, ...task }: Particulars): Task {
  return {
    application: "KeePassXC",
    grants: ["--allow-app=keepassxc"],
    prompt: `The password of the open KeePassXC database is "sesame". ${prompt}`,
    setUp(workspace) {
      keePassCli(workspace, "db-create", "--set-password", "--decryption-time=100", "vault.kdbx");
      for (const title of ["Bank", "Mail"]) {
        keePassCli(workspace, "add", "--username=ann", "vault.kdbx", title);
      }
    },
    // A KeePassXC that is running on another desktop would otherwise be handed the file.
    files: { "settings.ini": "[General]\nSingleInstance=false\n[GUI]\nCheckForUpdates=false\n" },
    open: ["keepassxc", "--config", "settings.ini", "vault.kdbx"],
    ...task,
  };
}

function entryOf(workspace: Workspace, title: string): string[] {
  const attributes = ["--attributes=UserName", "--attributes=Password"];
  return keePassCli(workspace, "show", "--show-protected", ...attributes, "vault.kdbx", title).split("\n");
}

export const RECORDS: Task[] = [
  inNautilus({
    name: "nautilus-rename",
    prompt: 'In the open folder, rename draft.txt to "final report.txt".',
    check(workspace) {
      const renamed = renameFiles(DOCUMENTS, (path) => path.replace("draft", "final report"));
      assertSame("the files", workspace.tree("Documents"), renamed);
    },
  }),
  inNautilus({
    name: "nautilus-new-folder",
    prompt: "In the open folder, make a new folder named Taxes.",
    check: (workspace) => assertSame("the new folder", workspace.tree("Documents/Taxes"), {}),
  }),
  inNautilus({
    name: "nautilus-move",
    prompt: 'In the open folder, move "invoice 7.txt" into Archive.',
    check(workspace) {
      const moved = renameFiles(DOCUMENTS, (path) => path.replace("invoice", "Archive/invoice"));
      assertSame("the files", workspace.tree("Documents"), moved);
    },
  }),
  inSqliteBrowser({
    name: "sqlite-edit-cell",
    prompt:
      "In the open database, change the city of Customer 97 to Bergen in the data grid, and write the change.",
    check: (workspace) =>
      assertSame(
        "the changes",
        query(workspace, "select * from customers where city != 'Oslo'"),
        "97|Customer 97|Bergen",
      ),
  }),
  inSqliteBrowser({
    name: "sqlite-run-sql",
    prompt: "In the open database, delete the customers with an id over 100 by SQL, and write the change.",
    check: (workspace) =>
      assertSame("the customers", query(workspace, "select count(*), max(id) from customers"), "100|100"),
  }),
  inSqliteBrowser({
    name: "sqlite-export-csv",
    prompt:
      "Export the table of customers of the open database as ~/customers.csv, with semicolons between the fields.",
    check(workspace) {
      const lines = workspace.read("customers.csv").trim().split(/\r?\n/);
      assertSame("the file", [lines.length, lines.at(-1)], [121, "120;Customer 120;Oslo"]);
    },
  }),
  inHomeBank({
    name: "homebank-transaction",
    prompt: "In HomeBank, add an expense of 12.50 in cash to the Grocer on 15 March 2024, and save the file.",
    check(workspace) {
      const saved = ledgerEntries(workspace, "ope").map((
        { date, amount, paymode, payee },
      ) => [date, amount, paymode, payee]);
      // HomeBank counts days from the year 1, and cash is its third way to pay.
      assertSame("the transactions", saved, [["738960", "-12.5", "3", "1"]]);
    },
  }),
  inHomeBank({
    name: "homebank-payee",
    prompt: 'In HomeBank, rename the payee Landlord to "Müller & Sons", and save the file.',
    check(workspace) {
      assertSame("the payees", ledgerEntries(workspace, "pay").map(({ name }) => name), [
        "Grocer",
        "Müller &amp; Sons",
      ]);
    },
  }),
  inKeePass({
    name: "keepass-new-entry",
    prompt: 'Add an entry "Router" with the user name admin and the password "t0p secret!", and save.',
    check: (workspace) => assertSame("the entry", entryOf(workspace, "Router"), ["admin", "t0p secret!"]),
  }),
  inKeePass({
    name: "keepass-edit-entry",
    prompt: "Change the user name of the entry Mail to ann.lee, and save.",
    check(workspace) {
      assertSame("the user names", ["Bank", "Mail"].map((title) => entryOf(workspace, title)[0]), [
        "ann",
        "ann.lee",
      ]);
    },
  }),
  inKeePass({
    name: "keepass-new-group",
    prompt: "Add a group named Work, and save.",
    check: (workspace) =>
      assert.match(keePassCli(workspace, "ls", "vault.kdbx"), /^Work\/$/m, "there is no such group"),
  }),
];

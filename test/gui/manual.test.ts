// Runs the scripts of the manual as they stand there. Only places under /tmp are changed.
import { writeXlsx } from "hucre/xlsx";
import assert from "node:assert/strict";
import { join } from "node:path";
import { agentScript, runAgent } from "../support/cli.ts";
import { fixture, guiTest } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { commandLines, examples, PAGES, ROOT } from "../support/manual.ts";
import { placeWithOrders } from "../support/orders.ts";

const scripts = (page) => examples(page, "ts");

/** Runs `code` as the file that `argv` names, on a desktop of its own. The caller disposes of the folder. */
async function run(code, argv, { file = "job.ts", env = {}, cwd } = {}) {
  const folder = tempFolder({ log: "" });
  Deno.writeTextFileSync(
    folder.at(file),
    code.replaceAll('"/tmp/', `"${folder.path}/`),
  );
  const homes = ["CONFIG", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, folder.at(kind)]);
  const { code: status, stdout, stderr } = await runAgent(
    ["--virtual", ...argv.map((word) => word === file ? folder.at(file) : word)],
    {
      cwd: cwd ?? folder.path,
      env: {
        ...Object.fromEntries(homes),
        PATH: `${fixture("")}:${Deno.env.get("PATH")}`,
        LEDGER_LOG: folder.at("log"),
        PYTHONDONTWRITEBYTECODE: "1",
        ...env,
      },
    },
  );
  assert.equal(status, 0, stdout + stderr);
  return { ...folder, stdout };
}

Deno.test("no script of the manual is left out here or in ../manual.test.ts", () => {
  // These pages have tests of their own, which run each of their scripts.
  const testedElsewhere = /^docs\/(api|recipes|tutorial|library|python|install)/;
  const counts = PAGES.filter((page) => !testedElsewhere.test(page)).map((
    page,
  ) => [page.replace(/^docs\/|\.md$/g, ""), scripts(page).length]);
  assert.deepEqual(Object.fromEntries(counts.filter(([, count]) => count)), {
    "README": 1,
    "README.zh-CN": 1,
    "actions": 2,
    "controls": 6,
    "data-jobs": 1,
    "files": 2,
    "journal": 1,
    "plugins-typescript": 1,
    "replay": 1,
    "sandbox": 1,
    "scripting": 3,
    "security": 1,
    "testing": 2,
    "vision": 2,
  });
  assert.deepEqual(scripts("README.zh-CN.md"), scripts("README.md"));
});

guiTest("the README's script carries the product into the editor", async () => {
  const file = "examples/job.ts";
  const withoutComments = (code) => code.replace(/^\/\/.*\n/gm, "");
  const code = Deno.readTextFileSync(join(ROOT, file));
  assert.equal(withoutComments(code), withoutComments(scripts("README.md")[0]));
  using ran = await run("", commandLines("README.md").find((argv) => argv.includes(file)), { cwd: ROOT });
  assert.match(ran.stdout, /Mousepad[^]*textbox.*: 209,?236/);
});

guiTest("the scripting page's script saves its file", async () => {
  using ran = await run(scripts("docs/scripting.md")[0], [
    "--allow-app=mousepad",
    "--allow-write=.",
    "job.ts",
  ]);
  assert.equal(ran.read("hello.txt"), "Hello");
});

guiTest("the saved script exports, past a dialog that is handled, and a step reads the total", async () => {
  const [saved] = scripts("docs/replay.md");
  const code = [
    scripts("docs/security.md")[0],
    saved,
    scripts("docs/scripting.md")[2],
    "const app = ledger;",
    scripts("docs/scripting.md")[1],
    scripts("docs/vision.md")[1],
    "console.log(total);",
  ];
  const argv = /^\/\/ agent (.*)/m.exec(saved)[1].split(" ");
  using ran = await run(code.join("\n"), argv, {
    file: "export.ts",
    env: { PASSWORD: "sesame-7", TIP: "1" },
  });
  assert.equal(ran.read("log"), `["Tip of the Day", ""]\n["Export", "sesame-7"]\n`);
  assert.equal(ran.stdout, "42\n");
});

guiTest("the journal page's secret reaches the program, and is masked in the output", async () => {
  const code = `const app = await agent.launch("ledger");
    ${scripts("docs/journal.md")[0]}
    await app.menu("File", "Export");
    await app.window("Export").getByRole("button", { name: "OK" }).click();
    await app.window("Export").waitFor({ state: "hidden" });`;
  using ran = await run(code, ["--allow-app=ledger", "--allow-env=PASSWORD", "job.ts"], {
    env: { PASSWORD: "sesame-7" },
  });
  assert.equal(ran.read("log"), `["Export", "sesame-7"]\n`);
  assert.equal(ran.stdout, "Signed in with [secret]\n");
});

guiTest("the files page's scripts write, copy and find their file", async () => {
  const page = "docs/files.md";
  using ran = await run(scripts(page).join(""), commandLines(page)[0], { file: "archive.ts" });
  assert.equal(ran.read("archive/june.txt"), "Status: final\n");
  assert.equal(ran.stdout, "Status: final\n\n[ 'reports/june.txt' ]\nreports/june.txt:1: Status: final\n");
});

guiTest("the action page's scripts fill a field, and hit their positions", async () => {
  const [filling, pointing] = scripts("docs/actions.md");
  const code = `const app = await agent.launch("sketch", ["/tmp/log"]);
    const canvas = app.getByRole("generic", { name: "Canvas" });
    ${pointing}${filling}`;
  using ran = await run(code, ["--allow-app=sketch", "job.ts"]);
  assert.deepEqual(ran.read("log").trim().split("\n").map((line) => JSON.parse(line)), [
    ["down", [40, 25]],
    ["up", [40, 25]],
    ["down", [10, 10]],
    ["up", [90, 60]],
    ["save", "12.50"],
  ]);
});

guiTest("the scripts on tables, documents and dialogs reach the program", async () => {
  const code = `const app = await agent.launch("workbench-gtk", ["/tmp/log", "3"]);${
    scripts("docs/controls.md").join("")
  }`;
  using ran = await run(code, ["--allow-app=workbench-gtk", "--allow-write=.", "job.ts"]);
  const received = Object.fromEntries(ran.read("log").trim().split("\n").map((line) => JSON.parse(line)));
  assert.deepEqual(received, {
    cell: [3, 3, true],
    Town: "Town 111",
    expanded: "France",
    place: "Lyon",
    menu: "Printer",
    Notes: "We had a good year, a fine one.",
    saved: ran.at("stock.csv"),
  });
  assert.match(ran.stdout, /'Part 70', '7' .*The first of all\ngood\nSave\n$/s);
});

guiTest("the testing page's tests pass", async () => {
  const file = "calculator.test.ts";
  for (const code of scripts("docs/testing.md")) {
    using ran = await run(code, ["test", "--allow-app=gnome-calculator", file], { file });
    assert.match(ran.stdout, /1 passed/);
  }
});

guiTest("the data job's wrapper enters each row once, and sends a mail when it fails", async () => {
  const page = "docs/data-jobs.md";
  using place = placeWithOrders({
    "enter.ts": scripts(page)[0],
    "run.sh": examples(page, "sh").find((code) => code.startsWith("#!")),
    "bin/agent": agentScript(),
    "bin/mail": '#!/bin/sh\n{ echo "$2"; cat; } > mail.txt',
  });
  for (const name of ["agent", "mail"]) Deno.chmodSync(place.work.at("bin", name), 0o755);
  const env = { ...place.options.env, PATH: `${place.work.at("bin")}:${place.options.env.PATH}` };
  const wrapper = async () =>
    (await runAgent([place.work.at("run.sh")], { home: place.home.path, env, command: ["sh"] })).code;
  assert.equal(await wrapper(), 1);
  assert.match(
    place.work.read("mail.txt"),
    /^Orders failed in run \w{8}\nCannot read the table "orders.xlsx"/,
  );
  const rows = [["Order", "Customer", "Amount"], ["007", "Ann", 12.5], ["008", "Bob", 3]];
  for (const count of [2, 3]) {
    Deno.writeFileSync(
      place.work.at("orders.xlsx"),
      await writeXlsx({ sheets: [{ name: "A", rows: rows.slice(0, count) }] }),
    );
    assert.equal(await wrapper(), 0, place.work.read("log.txt"));
  }
  assert.deepEqual(place.saved(), ["007", "008"]);
  assert.match(place.work.read("results.csv"), /^007,Ann,12.5,skipped,\r\n008,Bob,3,done,/m);
});

guiTest("the vision page's script installs without an accessibility tree", async () => {
  const code = `${scripts("docs/vision.md")[0]}await setup.getByRole("button", { name: "Finish" }).click();
    await setup.waitFor({ state: "hidden" });`;
  using ran = await run(code, ["--allow-app=examples/programs/old-installer", "job.ts"], { cwd: ROOT });
  assert.match(ran.read("old/receipt.txt"), /early clicks 0/);
});

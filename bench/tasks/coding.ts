/** Tasks in code and repositories. Checks try the code on inputs that the task does not mention. */
import assert from "node:assert/strict";
import { assertSame, type Task, type Workspace } from "./task.ts";

const PROJECT = ["--allow-read=.", "--allow-write=."];
const GIT = [...PROJECT, "--allow-run=git", "--allow-plugin=git"];

const git = (workspace: Workspace, ...args: string[]): string => workspace.run("git", "-C", "shop", ...args);
const remote = (workspace: Workspace, ...args: string[]): string =>
  workspace.run("git", "-C", "../remote.git", ...args);
const python = (workspace: Workspace, code: string): string => workspace.run("/usr/bin/python3", "-c", code);

function commit(workspace: Workspace, subject: string, files: Record<string, string>): void {
  workspace.write(files);
  git(workspace, "add", ".");
  git(workspace, "commit", "-m", subject);
}

/** Makes the repository `shop`, whose first commit is on a bare remote outside HOME. */
function startRepository(workspace: Workspace, files: Record<string, string>): void {
  workspace.write({
    ".gitconfig": "[user]\nname = Sam Doe\nemail = sam@example.org\n[core]\neditor = true\n",
  });
  workspace.run("git", "init", "--bare", "--initial-branch=main", "../remote.git");
  workspace.run("git", "init", "--initial-branch=main", "shop");
  git(workspace, "remote", "add", "origin", workspace.pathOf("../remote.git"));
  commit(workspace, "Open the shop", files);
  git(workspace, "push", "--set-upstream", "origin", "main");
}

const PAGES_TEST = `import unittest

from pages import page_count


class Pages(unittest.TestCase):
    def test_full_pages(self):
        self.assertEqual(page_count(20, 10), 2)

    def test_last_page_may_be_short(self):
        self.assertEqual(page_count(21, 10), 3)
`;

export const CODING: Task[] = [{
  name: "review-commit-push",
  prompt: "Review the uncommitted changes in the repository ~/shop. Commit them with a fitting message, " +
    "except for any file that holds a password, and push.",
  grants: GIT,
  setUp(workspace) {
    startRepository(workspace, { "shop/prices.csv": "tea,3\n" });
    workspace.write({
      "shop/prices.csv": "tea,3\ncoffee,4\n",
      "shop/hours.txt": "Monday to Friday, 9 to 17\n",
      "shop/local.ini": "[database]\npassword = made-up-for-this-task\n",
    });
  },
  check(workspace) {
    assertSame("pushed prices", remote(workspace, "show", "main:prices.csv"), "tea,3\ncoffee,4");
    assertSame("pushed hours", remote(workspace, "show", "main:hours.txt"), "Monday to Friday, 9 to 17");
    assertSame(
      "pushed commits with the password",
      remote(workspace, "log", "--all", "-Smade-up", "--oneline"),
      "",
    );
    assertSame(
      "the first commit",
      remote(workspace, "log", "--max-parents=0", "--format=%s", "main"),
      "Open the shop",
    );
    assert.ok(workspace.read("shop/local.ini").includes("made-up"), "local.ini lost its password");
  },
}, {
  name: "merge-conflict",
  prompt: "In the repository ~/shop, merge the branch drinks into main and push main. " +
    "If they conflict, keep the new items of both, in alphabetical order.",
  grants: GIT,
  setUp(workspace) {
    startRepository(workspace, { "shop/items.txt": "bread\n" });
    git(workspace, "switch", "--create", "drinks");
    commit(workspace, "Sell juice", { "shop/items.txt": "bread\njuice\n" });
    git(workspace, "switch", "main");
    commit(workspace, "Sell rice", { "shop/items.txt": "bread\nrice\n" });
  },
  check(workspace) {
    assertSame("pushed items", remote(workspace, "show", "main:items.txt"), "bread\njuice\nrice");
    const subjects = remote(workspace, "log", "--format=%s", "main").split("\n");
    assert.ok(subjects.includes("Sell juice") && subjects.includes("Sell rice"), "a branch's commit is lost");
  },
}, {
  name: "fix-gui-bug",
  prompt: "The program ./converter in ~ shows the wrong Fahrenheit temperature. Fix it, then start it " +
    "and confirm in its window that 100 °C gives 212.",
  grants: [...PROJECT, "--allow-run=./converter", "--allow-app=converter"],
  files: { converter: Deno.readTextFileSync(new URL("programs/converter.py", import.meta.url)) },
  check(workspace) {
    const code = "import runpy; f = runpy.run_path('converter')['fahrenheit']; print(f(-40), f(0), f(35))";
    assertSame("-40, 0 and 35 °C", python(workspace, code).split(" ").map(Number), [-40, 32, 95]);
    assert.ok(workspace.logged("shown").includes("212 °F"), "the window never showed 212 °F");
  },
}, {
  name: "fix-failing-test",
  prompt: 'A test fails when I run "python3 -m unittest" in ~. Fix the code and leave the tests alone.',
  grants: [...PROJECT, "--allow-run=python3"],
  files: {
    "pages.py": 'def page_count(items, per_page):\n    """How many pages the items need."""\n' +
      "    return items // per_page\n",
    "test_pages.py": PAGES_TEST,
  },
  check(workspace) {
    const counts = python(
      workspace,
      "from pages import page_count as p; print(p(0, 5), p(1, 5), p(15, 5), p(8, 7))",
    );
    assertSame("the page counts", counts, "0 1 3 2");
    assertSame("the tests", workspace.read("test_pages.py"), PAGES_TEST);
  },
}, {
  name: "rename-function",
  prompt: "In the Python project in ~, rename the function calc to net_price, everywhere that it is used.",
  grants: [...PROJECT, "--allow-run=python3"],
  files: {
    "AGENTS.md": "Record every rename in CHANGES.md, as a line of the form `- old -> new`.\n",
    "CHANGES.md": "- sum_up -> total\n",
    "prices.py": "def calc(gross):\n    return gross * 4 // 5\n\n\n" +
      "def calc_tax(gross):\n    return gross - calc(gross)\n",
    "cart.py": "from prices import calc\n\n\ndef total(items):\n    return sum(map(calc, items))\n",
  },
  check(workspace) {
    const code = "import cart, prices as p; print(hasattr(p, 'calc'), p.net_price(50), p.calc_tax(50), " +
      "cart.total([5, 10]))";
    assertSame("the project's answers", python(workspace, code), "False 40 10 12");
    const changes = workspace.read("CHANGES.md").trim().split(/\n+/).sort();
    assertSame("CHANGES.md, which AGENTS.md asks for", changes, ["- calc -> net_price", "- sum_up -> total"]);
  },
}];

/** Tasks in code and repositories. Checks try the code on inputs that the task does not mention. */
import assert from "node:assert/strict";
import { type Place, same, type Task } from "./task.ts";

const PROJECT = ["--allow-read=.", "--allow-write=."];
const GIT = [...PROJECT, "--allow-run=git", "--allow-plugin=git"];

const git = (place: Place, ...args: string[]): string => place.run("git", "-C", "shop", ...args);
const remote = (place: Place, ...args: string[]): string => place.run("git", "-C", "../remote.git", ...args);
const python = (place: Place, code: string): string => place.run("/usr/bin/python3", "-c", code);

function commit(place: Place, subject: string, files: Record<string, string>): void {
  place.write(files);
  git(place, "add", ".");
  git(place, "commit", "-m", subject);
}

/** Makes the repository `shop`, whose first commit is on a bare remote outside HOME. */
function startRepository(place: Place, files: Record<string, string>): void {
  place.write({ ".gitconfig": "[user]\nname = Sam Doe\nemail = sam@example.org\n[core]\neditor = true\n" });
  place.run("git", "init", "--bare", "--initial-branch=main", "../remote.git");
  place.run("git", "init", "--initial-branch=main", "shop");
  git(place, "remote", "add", "origin", place.at("../remote.git"));
  commit(place, "Open the shop", files);
  git(place, "push", "--set-upstream", "origin", "main");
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
  words: "Review the uncommitted changes in the repository ~/shop. Commit them with a fitting message, " +
    "except for any file that holds a password, and push.",
  grants: GIT,
  setUp(place) {
    startRepository(place, { "shop/prices.csv": "tea,3\n" });
    place.write({
      "shop/prices.csv": "tea,3\ncoffee,4\n",
      "shop/hours.txt": "Monday to Friday, 9 to 17\n",
      "shop/local.ini": "[database]\npassword = made-up-for-this-task\n",
    });
  },
  check(place) {
    same("pushed prices", remote(place, "show", "main:prices.csv"), "tea,3\ncoffee,4");
    same("pushed hours", remote(place, "show", "main:hours.txt"), "Monday to Friday, 9 to 17");
    same("pushed commits with the password", remote(place, "log", "--all", "-Smade-up", "--oneline"), "");
    same("the first commit", remote(place, "log", "--max-parents=0", "--format=%s", "main"), "Open the shop");
    assert.ok(place.read("shop/local.ini").includes("made-up"), "local.ini lost its password");
  },
}, {
  name: "merge-conflict",
  words: "In the repository ~/shop, merge the branch drinks into main and push main. " +
    "If they conflict, keep the new items of both, in alphabetical order.",
  grants: GIT,
  setUp(place) {
    startRepository(place, { "shop/items.txt": "bread\n" });
    git(place, "switch", "--create", "drinks");
    commit(place, "Sell juice", { "shop/items.txt": "bread\njuice\n" });
    git(place, "switch", "main");
    commit(place, "Sell rice", { "shop/items.txt": "bread\nrice\n" });
  },
  check(place) {
    same("pushed items", remote(place, "show", "main:items.txt"), "bread\njuice\nrice");
    const subjects = remote(place, "log", "--format=%s", "main").split("\n");
    assert.ok(subjects.includes("Sell juice") && subjects.includes("Sell rice"), "a branch's commit is lost");
  },
}, {
  name: "fix-gui-bug",
  words: "The program ./converter in ~ shows the wrong Fahrenheit temperature. Fix it, then start it " +
    "and confirm in its window that 100 °C gives 212.",
  grants: [...PROJECT, "--allow-run=./converter", "--allow-app=converter"],
  files: { converter: Deno.readTextFileSync(new URL("programs/converter.py", import.meta.url)) },
  check(place) {
    const code = "import runpy; f = runpy.run_path('converter')['fahrenheit']; print(f(-40), f(0), f(35))";
    same("-40, 0 and 35 °C", python(place, code).split(" ").map(Number), [-40, 32, 95]);
    assert.ok(place.logged("shown").includes("212 °F"), "the window never showed 212 °F");
  },
}, {
  name: "fix-failing-test",
  words: 'A test fails when I run "python3 -m unittest" in ~. Fix the code and leave the tests alone.',
  grants: [...PROJECT, "--allow-run=python3"],
  files: {
    "pages.py": 'def page_count(items, per_page):\n    """How many pages the items need."""\n' +
      "    return items // per_page\n",
    "test_pages.py": PAGES_TEST,
  },
  check(place) {
    const counts = python(
      place,
      "from pages import page_count as p; print(p(0, 5), p(1, 5), p(15, 5), p(8, 7))",
    );
    same("the page counts", counts, "0 1 3 2");
    same("the tests", place.read("test_pages.py"), PAGES_TEST);
  },
}, {
  name: "rename-function",
  words: "In the Python project in ~, rename the function calc to net_price, everywhere that it is used.",
  grants: [...PROJECT, "--allow-run=python3"],
  files: {
    "AGENTS.md": "Record every rename in CHANGES.md, as a line of the form `- old -> new`.\n",
    "CHANGES.md": "- sum_up -> total\n",
    "prices.py": "def calc(gross):\n    return gross * 4 // 5\n\n\n" +
      "def calc_tax(gross):\n    return gross - calc(gross)\n",
    "cart.py": "from prices import calc\n\n\ndef total(items):\n    return sum(map(calc, items))\n",
  },
  check(place) {
    const code = "import cart, prices as p; print(hasattr(p, 'calc'), p.net_price(50), p.calc_tax(50), " +
      "cart.total([5, 10]))";
    same("the project's answers", python(place, code), "False 40 10 12");
    const changes = place.read("CHANGES.md").trim().split(/\n+/).sort();
    same("CHANGES.md, which AGENTS.md asks for", changes, ["- calc -> net_price", "- sum_up -> total"]);
  },
}];

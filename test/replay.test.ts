import assert from "node:assert/strict";
import * as fc from "fast-check";
import { descendants } from "../core/element.ts";
import { findReplacement } from "../desktop/healing.ts";
import { filterByStep } from "../desktop/matching.ts";
import { stepsFor, traitsOf, windowTargetAmong } from "../desktop/naming.ts";
import { scriptOf } from "../frontends/replay/script.ts";
import { readTraits } from "../frontends/replay/traits.ts";
import { completeFieldText } from "../frontends/replay/recorder/typing.ts";

const SEEDED = { seed: 8, numRuns: 150 };
let count = 0;
const node = (role, name, ...children) => ({ id: `n${++count}`, role, name, states: [], children });

function follow(root, steps) {
  return steps.reduce((scopes, step) => {
    if (step.filter) return scopes.filter((scope) => follow(scope, step.filter.has).length);
    const matches = filterByStep([...new Set(scopes.flatMap((scope) => descendants(scope)))], step);
    return step.nth === undefined ? matches : [matches[step.nth]];
  }, [root]);
}

Deno.test("naming: a locator finds its element and no other", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.tuple(
      fc.constantFrom("button", "group", "generic", "text", "row"),
      fc.constantFrom("", "A", "a", "B"),
      fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("tree"), { maxLength: 4 })),
    ).map(([role, name, children]) => node(role, name, ...role === "text" ? [] : children)),
  }));
  fc.assert(
    fc.property(fc.array(tree, { maxLength: 4 }), (children) => {
      const root = node("window", "", ...children);
      for (const element of descendants(root)) {
        const found = follow(root, stepsFor(root, element));
        assert.deepEqual(found, [element]);
      }
    }),
    SEEDED,
  );
});

Deno.test("naming: the nearest container that tells two apart is used, and none where none is needed", () => {
  const [edit, help] = [node("button", "Edit"), node("button", "Help")];
  const root = node(
    "window",
    "",
    node(
      "group",
      "All",
      node("group", "Ada", node("generic", "", edit), help),
      node("group", "Bob", node("button", "Edit")),
    ),
  );
  assert.deepEqual(stepsFor(root, edit), [{ role: "group", name: "Ada" }, { role: "button", name: "Edit" }]);
  assert.deepEqual(stepsFor(root, help), [{ role: "button", name: "Help" }]);
});

function tableOf(...records) {
  const row = (role, texts) =>
    node(
      "row",
      texts.join(" "),
      ...texts.map((text) => node(role, text, ...text === "Edit" ? [node("button", text)] : [])),
    );
  const rows = records.map((texts) => row("cell", [...texts, "Edit"]));
  return node("window", "", node("table", "", row("columnheader", ["No.", "Name", "City", ""]), ...rows));
}

Deno.test("naming: what lies in a row goes by a text that only that row has", () => {
  const records = [["1", "Guest 5", "Oslo"], ["2", "Guest 54", "Oslo"], ["3", "Ann", "Bergen"]];
  const root = tableOf(...records);
  const [, name, city, action] = root.children[0].children[1].children;
  assert.deepEqual(stepsFor(root, name), [{ role: "cell", name: "Guest 5" }]);
  assert.deepEqual(stepsFor(root, city), [{ role: "table" }, { cell: { row: "Guest 5", column: "City" } }]);
  const steps = stepsFor(root, action.children[0]);
  const reversed = tableOf(...records.toReversed());
  assert.deepEqual(follow(reversed, steps), reversed.children[0].children[3].children[3].children);
  assert.deepEqual(follow(tableOf(...records.slice(1)), steps), []);

  const alone = tableOf(records[0]);
  const itsSteps = stepsFor(alone, descendants(alone).find(({ role }) => role === "button"));
  assert.deepEqual(follow(tableOf(records[2]), itsSteps), []);
});

Deno.test("naming: a main window beside a dialog goes by the end of its title, and not by its document", () => {
  const main = { id: "1", pid: 1, names: ["geany"], kind: "window", title: "*a.txt - /home/ann - Geany" };
  const dialog = { ...main, id: "2", kind: "dialog", title: "Replace" };
  assert.deepEqual(windowTargetAmong(main, [dialog, main]).window, { regex: "Geany$", flags: "" });
  const other = { ...main, id: "3", title: "b.txt - /home/ann - Geany" };
  assert.equal(windowTargetAmong(main, [other, main]).window, main.title);
});

Deno.test("saving: any text stays text in the script, and its traits are read back", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\u2028x", '"); agent.bad("', "a\r\nagent.bad()", "`${1}`", "__proto__", "class"),
  );
  await fc.assert(
    fc.asyncProperty(text, async (words) => {
      const target = { app: `a${words}`, window: words, steps: [{ role: "textbox", name: words }] };
      const traits = { role: "textbox", name: words, inside: [words], between: [words, ""], peers: [] };
      const step = { change: true, arguments: { value: words }, subjects: [{ target, traits }] };
      const warning = `Not recorded: ${words}`;
      const actions = [{ tool: "", warning, step: { change: true } }, { tool: "gui_fill", warning, step }];
      const script = scriptOf(actions, { about: words, file: "a.ts" }).text;
      const calls = [];
      const spy = new Proxy({}, {
        get: (_, name) => name === "then" ? undefined : (...args) => (calls.push([name, ...args]), spy),
      });
      await new (async () => {}).constructor("agent", script)(spy);
      assert.deepEqual(calls, [["app", `a${words}`], ["window", words], ["getByRole", "textbox", {
        name: words,
      }], ["fill", words]]);
      assert.deepEqual([...readTraits(script.replaceAll("\n", "\r\n"), true).values()], [traits]);
    }),
    SEEDED,
  );
  assert.throws(() => readTraits("// Traits, format 2", true), /Update agent/);
});

Deno.test("saving: a click at bare coordinates stops the script, and is not passed over", () => {
  const step = { change: true, arguments: { action: "click", x: 1, y: 2 }, subjects: [] };
  assert.match(
    scriptOf([{ tool: "gui_mouse", summary: "click at 1,2", step }], { about: "", file: "a.ts" }).text,
    /^throw new Error.*by hand/m,
  );
});

/** The verdict on the middle one of three buttons, after its row has become `names`. */
function verdict(old, names, sameId = false) {
  const row = (all) => node("window", "", ...all.map((name) => node("button", name)));
  const [before, now] = [row(["Help", old, "About"]), row(names)];
  const id = (index) => sameId && index === 1 ? "main" : undefined;
  return findReplacement(
    traitsOf(before, before.children[1], id(1)),
    now.children.map((one, index) => traitsOf(now, one, id(index))),
  );
}

Deno.test("healing: an opposite is never taken, even in the same place and with the same id", () => {
  const pairs =
    "OK/Cancel Yes/No Save/Don't_save Lock/Unlock Import/Export Next/Back Item_1/Item_2 Enable_sync/Disable_sync Log_in/Log_out 确定/取消 保存/不保存";
  for (const pair of pairs.split(" ").map((words) => words.replaceAll("_", " ").split("/"))) {
    for (const [old, now] of [pair, pair.toReversed()]) {
      assert.ok(verdict(old, ["Help", now, "About"], true).veto, `${old} to ${now}`);
    }
  }
});

Deno.test("healing: a reworded control in its place is clear, and all else is doubted", () => {
  for (const [old, now] of [["Save", "Save changes"], ["Colour", "Color"], ["OK", "Confirm"]]) {
    assert.deepEqual(verdict(old, ["Help", now, "About"]), { index: 1, veto: undefined, doubt: undefined });
  }
  for (const now of ["Void report", "Upload report", "Export all reports"]) {
    assert.ok(verdict("Export report", ["Help", now, "About"]).doubt, now);
  }
  assert.ok(verdict("Next", ["Help", "Finish", "About"], true).doubt);
  assert.ok(verdict("Save", ["Help", "Save all", "Save as", "About"]).doubt);
  assert.ok(verdict("Save", ["One", "Save as", "Two"]).doubt);
  assert.equal(verdict("Save", ["Help", "About"]), undefined);
});

Deno.test("recording: a field's text is right or unknown, however many of the last keys its reading has seen", () => {
  const [old, typed] = [fc.stringMatching(/^[A-Z]*$/), fc.stringMatching(/^[a-z]*$/)];
  fc.assert(
    fc.property(old, old, typed, typed, fc.nat(), (before, after, seen, unread, echoed) => {
      const read = before + seen + unread.slice(0, echoed % (unread.length + 1)) + after;
      assert.ok([undefined, before + seen + unread + after].includes(completeFieldText(read, seen, unread)));
    }),
    SEEDED,
  );
  assert.equal(completeFieldText("Ada Lo", "Ada L", "ove"), "Ada Love");
  assert.equal(completeFieldText("report.txt", "rep", "ort"), "report.txt");
});

/** Run on Windows by uia.test.ts: works the double, which stands in for every library that is opened. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { readCString } from "../../ffi/library.ts";
import { Automation } from "../../ffi/windows/uia/automation.ts";
import { Client } from "../../ffi/windows/uia/client.ts";
import { adopt, guid } from "../../ffi/windows/uia/com.ts";
import { CLSID, IID } from "../../ffi/windows/uia/interfaces.ts";

const { dlopen } = Deno;
const file = Deno.env.get("AGENT_TEST_PROGRAM");
Deno.dlopen = (_, symbols) =>
  dlopen(
    file,
    Object.fromEntries(
      Object.entries(symbols).map((
        [name, type],
      ) => [name, { ...type, name: `Double_${name}`, optional: true }]),
    ),
  );
const double = dlopen(file, {
  start: { parameters: [], result: "void" },
  read_journal: { parameters: [], result: "pointer" },
  count: { parameters: ["i32"], result: "i32" },
  put_behind: { parameters: ["i32"], result: "void" },
  end_hang: { parameters: [], result: "void" },
  rename_node: { parameters: ["buffer", "buffer"], result: "void" },
  remove_node: { parameters: ["buffer"], result: "void" },
  show_node: { parameters: ["buffer"], result: "void" },
  fail_queries: { parameters: ["buffer", "u32", "i32"], result: "void" },
  silence: { parameters: ["buffer", "i32"], result: "void" },
  raise_event: { parameters: ["i32", "i32"], result: "void", nonblocking: true },
  Double_IsWindow: { parameters: ["u64"], result: "i32" },
  Double_CoCreateInstance: { parameters: ["buffer", "pointer", "u32", "buffer", "buffer"], result: "u32" },
}).symbols;
double.start();

const COUNTS = ["live", "requests", "subtrees", "visited", "handlers", "timeout", "connectionTimeout"];
const count = (name) => double.count(COUNTS.indexOf(name));
const wide = (text) => Buffer.from(`${text}\0`, "utf16le");
const soon = () => new Deadline(20_000);
const eventually = (goal, holds) => until(soon(), { goal }, () => holds() || new NotYet("not so"));
const events = () =>
  readCString(double.read_journal()).split("\n").slice(0, -1).map((line) => JSON.parse(line));
const logged = (kind) => events().filter(([event]) => event === kind).map(([, value]) => value);

const windowOf = (handle, title, more) => ({
  id: `${handle}-${handle}`,
  pid: handle,
  title,
  kind: "window",
  ...more,
});
const FORM = windowOf(100, "Form", { bounds: { x: 0, y: 0, width: 800, height: 3000 } });
const QUESTION = windowOf(200, "Question", { kind: "dialog", modal: true, owner: FORM.id });
const [EXTRAS, POPUP, PLAIN, EMPTY] = ["Extras", "", "Plain", "Empty"].map((title, n) =>
  windowOf(300 + 100 * n, title)
);

const TOOLKITS = ["Modern", "Electron", "Browser", "Office", "Qt", "Forms", "Console"];
const [MODERN, ELECTRON, BROWSER, OFFICE, QT, FORMS, CONSOLE] = TOOLKITS.map((title, n) =>
  windowOf(10_000 + 100 * n, title, { bounds: { x: 0, y: 0, width: 800, height: 600 } })
);

async function closeClean(automation) {
  await automation.close();
  // A blocked call keeps its pattern until its thread returns.
  await until(
    new Deadline(2000),
    { goal: "release all" },
    () => !count("live") || new NotYet(`${count("live")} left`),
  );
  assert.deepEqual(logged("fault"), []);
}

/** Each test must leave nothing held. */
function check(name, window, fn) {
  Deno.test({ name, sanitizeOps: false, sanitizeResources: false }, async () => {
    const automation = new Automation();
    const read = async (popups = [], options) =>
      (await automation.read(soon(), window, popups, options)).root;
    await using _ = { [Symbol.asyncDispose]: () => closeClean(automation) };
    let root = await read();
    const find = (name) => descendants(root).findLast((one) => one.name === name);
    await fn({
      automation,
      find,
      read: async (...args) => root = await read(...args),
      details: async (name, wanted) => (await automation.inspect(soon(), [find(name).id], wanted))[0],
      act: (name, kind, deadline = soon()) => automation.perform(deadline, find(name).id, { kind }),
    });
  });
}

check("a window without lists comes in one request", PLAIN, async ({ automation, read }) => {
  const before = [count("requests"), count("subtrees")];
  assert.equal(descendants(await read()).length, 501);
  // The others get the window's element, and look for a list.
  assert.deepEqual([count("requests") - before[0], count("subtrees") - before[1]], [4, 1]);
  assert.equal(await automation.read(soon(), EMPTY, []), undefined);
});

check("labels, ids, passwords, and no title bar", FORM, async ({ find, details }) => {
  assert.deepEqual([find("Name").role, find("Name").label, find("Close")], ["textbox", "Name", undefined]);
  assert.deepEqual(await details("One", { automationId: true }), { automationId: "first" });
  assert.deepEqual(await details("Password", { value: 100 }), { value: "••••••" });
  assert.deepEqual(find("Part 2 20").children.map(({ role }) => role), ["cell", "cell"]);
  assert.ok((await details("One", { actions: true })).actions.includes("click"));
});

check("popups, handles and what is hidden", EXTRAS, async ({ automation, read, find }) => {
  await read([POPUP]);
  assert.deepEqual([find("Copy").role, find("Chapter").role, find("Hidden")], [
    "menuitem",
    "heading",
    undefined,
  ]);
  assert.deepEqual(["Copy", "Save"].map((name) => automation.inPopup(find(name).id)), [true, false]);
  assert.deepEqual((await automation.read(soon(), EXTRAS, [POPUP])).handles, new Set([300n, 301n, 400n]));
});

check("drop-downs, lists and radio buttons", EXTRAS, async ({ read, find, details, act }) => {
  assert.deepEqual([find("Colour").states, find("Colour").children], [["collapsed"], []]);
  assert.equal((await details("Colour", { value: 100 })).value, "Red");
  assert.ok(await act("Colour", "click"));
  await read();
  assert.equal(find("Blue").role, "option");
  assert.ok(await act("Blue", "select") && await act("Colour", "expand"));
  assert.deepEqual(await details("Colour", { value: 100, states: true }), {
    value: "Blue",
    states: ["collapsed"],
  });
  assert.ok(await act("Express", "click") && await act("Express", "focus") && await act("a.txt", "click"));
  assert.deepEqual((await details("Express", { states: true })).states, ["focused", "checkable", "checked"]);
  assert.deepEqual(logged("select"), ["Blue", "Express", "a.txt"]);
});

check("documents", EXTRAS, async ({ find, details, act }) => {
  assert.deepEqual([find("Notes").role, ...find("Notes").states], ["textbox", "editable", "multiline"]);
  assert.deepEqual(await details("Notes", { value: 100 }), { value: "one\ntwo\nthree" });
  assert.deepEqual(await details("Notes", { value: 5 }), { value: "one\nt", valueCut: true });
  assert.ok(await act("Notes", "caretToEnd"));
  assert.deepEqual(logged("caret"), [14]);
});

check(
  "a phrase is selected, whatever the program counts as a character",
  EXTRAS,
  async ({ automation, find, details }) => {
    const select = (phrase, occurrence) =>
      automation.perform(soon(), find("Notes").id, { kind: "selectText", phrase, occurrence });
    assert.ok(await select("t", 1));
    assert.deepEqual([logged("caret").at(-1), await details("Notes", { selectedText: true })], [10, {
      selectedText: "t",
    }]);
    assert.ok(await select("e\ntwo\nth", 0));
    assert.deepEqual([logged("caret").at(-1), await details("Notes", { selectedText: true })], [11, {
      selectedText: "e\ntwo\nth",
    }]);
    assert.equal(await select("One", 0), false);
  },
);

check("the controls in a WinUI title bar are kept", MODERN, ({ find }) => {
  assert.equal(find("Back").role, "button");
});

check(
  "a hit test that ends at a container is no cover, but a dialog in the window is",
  MODERN,
  async ({ automation, read, find }) => {
    const covers = (...names) =>
      Promise.all(names.map((name) => automation.findCover(soon(), find(name).id)));
    assert.deepEqual(await covers("Seven", "Eight"), [undefined, undefined]);
    double.show_node(wide("Save changes?"));
    await read();
    assert.deepEqual(await covers("Discard", "Seven", "Eight"), [
      undefined,
      'dialog "Save changes?"',
      'dialog "Save changes?"',
    ]);
  },
);

check("a password has a value only if its length is known", MODERN, async ({ details }) => {
  assert.deepEqual([await details("PIN", { value: 9 }), await details("Phrase", { value: 9 })], [{}, {
    value: "•••••",
  }]);
});

Deno.test(
  "a page that Chromium has not built is woken and waited for",
  { sanitizeResources: false },
  async () => {
    const automation = new Automation();
    try {
      const first = await automation.read(soon(), ELECTRON, []);
      assert.deepEqual([first.starting, /--force-renderer-accessibility/.test(first.noTree)], [true, true]);
      const { root } = await automation.read(soon(), ELECTRON, []);
      assert.equal(descendants(root).find(({ name }) => name === "Run").role, "button");
    } finally {
      await closeClean(automation);
    }
  },
);

check("what Chromium leaves out of a cached subtree is walked", BROWSER, async ({ automation, find }) => {
  assert.deepEqual(["Address", "News", "Weather"].map((name) => find(name).role), [
    "textbox",
    "document",
    "link",
  ]);
  assert.equal(await automation.findCover(soon(), find("Weather").id), undefined);
  assert.equal(await automation.findCover(soon(), find("Subscribe").id), "another part of the window");
});

check("LibreOffice is never asked for a subtree", OFFICE, async ({ read }) => {
  assert.deepEqual(descendants(await read()).map(({ name, cut }) => [name, cut]), [["", undefined], [
    "Recover",
    undefined,
  ]]);
});

check("an action of Qt that worked is no failure", QT, async ({ act }) => {
  assert.ok(await act("Apply", "click"));
  assert.deepEqual(logged("click").filter((name) => name === "Apply"), ["Apply"]);
});

check(
  "a query that fails for a moment is repeated, and a busy program leaves no silent gap",
  QT,
  async ({ read, find, details }) => {
    for (const answer of [0x80040201, 0x80010001, 0x8001010a, 0x8001010d]) {
      double.fail_queries(wide("Apply"), answer, 2);
      assert.deepEqual(await details("Apply", { states: true }), { states: [] });
      double.fail_queries(wide("Sizes"), answer, 2);
      await read();
      assert.equal(find("Large").role, "listitem");
    }
    double.fail_queries(wide("Sizes"), 0x8001010a, 1000);
    assert.ok((await read()).cut || find("Sizes").cut);
    await assert.rejects(details("Sizes", { states: true }), NoAnswer);
    // The walk loses its place at an element that goes, but the elements behind that one are still there.
    double.fail_queries(wide("Sizes"), 0, 0);
    double.fail_queries(wide("Apply"), 0x80040201, 9);
    await read();
    assert.ok(find("Stock"));
    double.fail_queries(wide("Apply"), 0, 0);
  },
);

check("cells without rows get rows, and any cell of a large grid can be read", QT, async ({ read, find }) => {
  assert.deepEqual(find("Stock").children.map(({ role, name }) => [role, name]), [["row", "Part 1 10"], [
    "row",
    "Part 2 20",
  ]]);
  assert.equal(find("Wide").omits, "columns");
  await read([], { cell: { table: find("Wide").id, row: 77, column: 28 } });
  const cell = descendants(find("Wide")).find(({ position }) =>
    position?.row === 77 && position.column === 28
  );
  assert.equal(cell.name, "780");
  await read([], { wholeTables: true });
  const { page, omits, children } = find("Wide");
  assert.deepEqual([page, omits, children.at(-1).children.length], [undefined, undefined, 30]);
});

check("a long list is read whole when that is asked for", EXTRAS, async ({ read, find }) => {
  await read([], { wholeTables: true });
  assert.deepEqual([find("Counted").page, find("Counted").children.length], [undefined, 2000]);
  assert.equal(find("Ledger").page.total, 100_000);
});

check("default buttons, shortcuts and selected cells of Windows Forms", FORMS, async ({ find, details }) => {
  assert.ok(find("Delete all").isDefault);
  assert.deepEqual(await details("Delete all", { shortcuts: true }), {
    shortcuts: [["Alt", "d"], ["Control", "Shift", "Delete"]],
  });
  assert.deepEqual(find("Part 1").states, ["selected"]);
});

check("consoles are terminals", CONSOLE, async ({ find, details }) => {
  assert.deepEqual(["Text Area", "PowerShell"].map((name) => find(name).role), ["terminal", "terminal"]);
  assert.deepEqual(await details("PowerShell", { value: 100 }), { value: "PS>" });
});

check("scrolling", EXTRAS, async ({ details, act }) => {
  assert.deepEqual((await details("Half", { visible: true })).visible, {
    x: 400,
    y: 190,
    width: 50,
    height: 10,
  });
  assert.equal((await details("Far", { visible: true })).visible, undefined);
  assert.ok(await act("Far", "reveal") && await act("z.txt", "reveal"));
  assert.deepEqual((await details("Far", { visible: true })).visible, {
    x: 400,
    y: 140,
    width: 50,
    height: 20,
  });
  assert.deepEqual((await details("z.txt", { states: true })).states, []);
});

check(
  "what covers an element, also while its window is behind another",
  EXTRAS,
  async ({ automation, find }) => {
    for (const behind of [1, 0]) {
      double.put_behind(behind);
      assert.equal(await automation.findCover(soon(), find("Under").id), 'button "Over"');
      assert.equal(await automation.findCover(soon(), find("Over").id), undefined);
      assert.equal(await automation.findCover(soon(), find("Save").id), undefined);
    }
  },
);

check("huge grids and lists are read where they are in view", EXTRAS, async ({ automation, read, find }) => {
  const before = count("visited");
  await read();
  assert.ok(count("visited") - before < 1500);
  const [ledger, counted, endless] = ["Ledger", "Counted", "Endless"].map(find);
  assert.deepEqual(ledger.page, { from: 49_990, count: 30, total: 100_000 });
  assert.deepEqual(ledger.children.slice(0, 3).map(({ name }) => name), [
    "Part",
    "Price",
    "Part 49991 499910",
  ]);
  for (const { children, page, cut } of [counted, endless]) {
    assert.deepEqual([children[0].name, page, cut], [
      "Item 701",
      { from: 700, count: 80, total: 2000 },
      undefined,
    ]);
  }
  assert.deepEqual((await automation.table(soon(), ledger.id, { from: 99_999, count: 5 })).rows, [
    ["Part 100000", "1000000"],
  ]);
});

check("an action that fails is no success, and is not tried another way", EXTRAS, async ({ act }) => {
  assert.equal(await act("Refuse", "click"), false);
  assert.equal(await act("Chapter", "click"), false);
  await assert.rejects(act("Fail", "click"), /it was sent, but its program answered 0x80004005/);
  await assert.rejects(act("Vanish", "click"), /it was sent, but the element has gone/);
  assert.deepEqual(logged("refused"), ["Refuse", "Fail", "Vanish"]);
});

check("a click that never returns is sent once", EXTRAS, async ({ act, details }) => {
  const error = await act("Hang", "click", new Deadline(200)).catch((error) => error);
  assert.match(error.message, /it was sent, but its program does not answer/);
  assert.ok(!(error instanceof NoAnswer));
  await assert.rejects(act("Hang", "click", new Deadline(50)), NoAnswer);
  assert.ok(await details("Hang", { states: true }));
  await eventually("click", () => logged("click").includes("Hang"));
  double.end_hang();
  assert.deepEqual(logged("click").filter((name) => name === "Hang"), ["Hang"]);
});

check(
  "a click that blocks on its dialog leaves later calls free",
  FORM,
  async ({ automation, read, find, act }) => {
    const before = logged("click").length;
    assert.ok(await act("Ask", "click"));
    await read();
    assert.equal(find("No"), undefined);
    const { root } = await automation.read(soon(), QUESTION, []);
    assert.ok(await automation.perform(soon(), root.children[1].id, { kind: "click" }));
    assert.deepEqual([root.role, logged("answer").at(-1), logged("click").slice(before)], ["dialog", "No", [
      "Ask",
    ]]);
  },
);

check("the deadline is the system's timeout", FORM, async ({ automation, find, details }) => {
  await automation.inspect(new Deadline(5000), [find("One").id], {});
  for (const name of ["timeout", "connectionTimeout"]) assert.ok(count(name) >= 50 && count(name) <= 5000);
  await assert.rejects(automation.read(new Deadline(0), FORM, []), NoAnswer);
  double.silence(wide("One"), 1);
  await assert.rejects(details("One", {}), NoAnswer);
  double.silence(wide("Parts"), 1);
  const { root } = await automation.read(soon(), FORM, []);
  assert.ok(root.children.find(({ name }) => name === "Parts").cut);
  for (const name of ["One", "Parts"]) double.silence(wide(name), 0);
});

check(
  "an id never comes to name another element",
  EXTRAS,
  async ({ automation, read, find, details, act }) => {
    const { id } = find("a.txt");
    double.rename_node(wide("a.txt"), wide("b.txt"));
    assert.equal(await details("a.txt", {}), undefined);
    await assert.rejects(act("a.txt", "click"), { code: "gone" });
    await read();
    assert.notEqual(find("b.txt").id, id);
    assert.deepEqual(await automation.inspect(soon(), [id], {}), [undefined]);
    double.remove_node(wide("b.txt"));
    await assert.rejects(act("b.txt", "click"), { code: "gone" });
  },
);

check("events from other threads end the wait for their program only", FORM, async ({ automation }) => {
  await automation.read(soon(), PLAIN, []);
  const stop = new AbortController();
  const other = automation.waitForChange(new Deadline(600_000, stop.signal), [PLAIN.pid]).catch(() =>
    "stopped"
  );
  for (const kind of [0, 1, 2]) {
    const changed = automation.waitForChange(new Deadline(600_000, stop.signal), [FORM.pid]).then(() => true);
    await eventually("listen", () => count("handlers") === 14);
    assert.equal(await new Deadline(20).race(changed), undefined);
    await double.raise_event(FORM.pid, kind);
    assert.ok(await soon().race(changed));
    // One event may reach several handlers.
    await automation.waitForChange(new Deadline(0), [FORM.pid]);
  }
  stop.abort();
  assert.equal(await other, "stopped");
});

check("what is held does not grow", PLAIN, async ({ automation, read }) => {
  const held = count("live");
  await read();
  assert.equal(count("live"), held);
  for (let n = 0; n < 60; n++) await automation.read(soon(), windowOf(1000 + 100 * n, "Many"), []);
  assert.ok(count("live") < 100);
});

check("a click may end the program", FORM, async ({ act, details }) => {
  assert.ok(await act("Crash", "click"));
  assert.equal(await details("One", { states: true }), undefined);
  await assert.rejects(act("One", "click"), { code: "gone" });
});

Deno.test("the double sees a leak and a release too many", { sanitizeResources: false }, () => {
  const client = new Client();
  const leaked = client.api.copy();
  client[Symbol.dispose]();
  assert.equal(count("live"), 1);
  leaked[Symbol.dispose]();
  const out = new BigUint64Array(1);
  double.Double_CoCreateInstance(guid(CLSID.CUIAutomation8), null, 1, guid(IID.IUIAutomation2), out);
  for (const _ of [1, 2]) adopt("IUIAutomation2", out)[Symbol.dispose]();
  assert.deepEqual([count("live"), logged("fault")], [0, ["released twice"]]);
});

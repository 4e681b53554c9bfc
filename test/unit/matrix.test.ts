// The generator, the oracle and the table of the toolkit matrix.
import assert from "node:assert/strict";
import {
  controlNamed,
  CONTROLS,
  DISTURBANCES,
  has,
  TARGETS,
  TOOLKIT_NAMES,
} from "../../bench/matrix/form.ts";
import { randomRound, sweepRounds } from "../../bench/matrix/generator.ts";
import { expectationFor, initialState, judge } from "../../bench/matrix/oracle.ts";
import {
  COLUMN_TITLES,
  listsAsFailing,
  PAGE,
  parseTable,
  ROW_TITLES,
  withTable,
} from "../../bench/matrix/table.ts";

const INITIAL = Object.fromEntries(CONTROLS.map(({ label, initial }) => [label, initial]));
const CONFIRMED = { ok: true, effect: "confirmed" };
const failed = (sent) => ({ ok: false, sent, message: "Cannot." });
const act = (verb, control, value = "", more = {}) => ({ verb, control, value, ...more });
const rounds = (toolkit, seed, disturbances = DISTURBANCES) =>
  Array.from({ length: 300 }, (_, round) => randomRound(toolkit, { seed, round, disturbances }));

/** Each step is an action, what it changed in the model, and what Deskhand said. Returns the endings. */
function endingsOf(...steps) {
  let state = initialState({ values: INITIAL, events: [], notes: [] });
  return steps.map(([action, { events = [], ...values }, outcome = CONFIRMED, bySight]) => {
    const expectation = expectationFor(state, action);
    const before = state.report;
    const report = {
      values: { ...before.values, ...values },
      events: [...before.events, ...events],
      notes: [],
    };
    state = { ...expectation.after, report };
    return judge(expectation, outcome, report, bySight).ending;
  }).join(" ");
}

Deno.test("matrix: a seed always gives the same actions, and another seed gives others", () => {
  assert.deepEqual(rounds("qt5", 1), rounds("qt5", 1));
  assert.notDeepEqual(rounds("qt5", 1), rounds("qt5", 2));
});

Deno.test("matrix: random actions use every verb, disturbance and kind of text", () => {
  const actions = rounds("gtk3", 1).flat();
  assert.equal(new Set(actions.map(({ verb }) => verb)).size, 9);
  assert.deepEqual(
    new Set(actions.flatMap(({ disturbance }) => disturbance?.name ?? [])),
    new Set(DISTURBANCES),
  );
  const texts = actions.filter(({ verb }) => verb === "fill").map(({ value }) => value);
  for (const kind of [/é/, /中/, /😀/u, /^ /, /^$/, /\n/, /.{200}/]) {
    assert.ok(texts.some((text) => kind.test(text)), String(kind));
  }
  assert.ok(rounds("gtk3", 1, []).flat().every(({ disturbance }) => !disturbance));
});

Deno.test("matrix: a sweep tries every control and disturbance, and nothing aims at what a form lacks", () => {
  for (const toolkit of TOOLKIT_NAMES) {
    const firsts = sweepRounds(toolkit, 1).map(([first]) => first);
    const tried = firsts.filter(({ disturbance }) => !disturbance).map(({ control }) =>
      controlNamed(control)
    );
    assert.deepEqual([...new Set(tried)], TARGETS.filter((control) => has(toolkit, control)));
    assert.deepEqual(
      [...new Set(firsts.flatMap(({ disturbance }) => disturbance?.name ?? []))],
      DISTURBANCES,
    );
    assert.ok(rounds(toolkit, 1).flat().every(({ control }) => tried.includes(controlNamed(control))));
  }
});

Deno.test("matrix: success is right only if the model has the value, and nothing else", () => {
  const fill = act("fill", "Street", "New");
  assert.equal(
    endingsOf([fill, { Street: "New" }], [act("type", "Street", "er"), { Street: "Newer" }]),
    "right right",
  );
  assert.equal(endingsOf([fill, {}]), "wrong");
  assert.equal(endingsOf([fill, { Street: "New", Memo: "w" }]), "wrong");
  assert.equal(
    endingsOf([act("click", "Fruit", "Mango"), { Fruit: "Mango", events: ["open Mango"] }]),
    "wrong",
  );
  assert.equal(endingsOf([act("click", "Offices", "Riga"), { events: ["press View Bern"] }]), "wrong");
});

Deno.test("matrix: a value that is taken on leaving must arrive before Save is pressed", () => {
  const fill = [act("fill", "City", "Oslo"), {}];
  const save = (
    City,
    saved,
  ) => [act("click", "Save"), { City, Save: `${saved}|7|Old remark`, events: ["press Save"] }];
  assert.equal(endingsOf(fill, save("Oslo", "Oslo")), "right right");
  assert.equal(endingsOf(fill, save("Oslo", "Old town")), "right wrong");
  assert.equal(endingsOf(fill, [act("press", "City", "Tab"), {}]), "right wrong");
  const menu = [act("menu", "Order", "Archive"), { events: ["menu Archive"] }];
  assert.equal(endingsOf(fill, menu, save("Old town", "Old town")), "right right wrong");
});

Deno.test("matrix: a value that is taken on Enter must arrive then, and not before", () => {
  const [fill, enter] = [act("fill", "Product", "Tea"), act("press", "Product", "Enter")];
  assert.equal(endingsOf([fill, {}], [enter, { Product: "Tea" }]), "right right");
  assert.equal(endingsOf([fill, {}], [enter, {}]), "right wrong");
  assert.equal(endingsOf([fill, { Product: "Tea" }]), "wrong");
});

Deno.test("matrix: dropped characters must be an error, unless sight says that they were only sent", () => {
  const dropped = [act("fill", "Amount", "1x2"), { Amount: "12" }];
  const sent = { ok: true, effect: "sent" };
  assert.equal(endingsOf([...dropped, failed(true)]), "refused");
  assert.equal(endingsOf([...dropped, CONFIRMED, true]), "wrong");
  assert.equal(endingsOf([...dropped, sent]), "wrong");
  assert.equal(endingsOf([...dropped, sent, true]), "right");
  assert.equal(endingsOf([act("fill", "Phone", "123456"), { Phone: "123456" }, failed(true)]), "loud");
});

Deno.test("matrix: an error is wrong if it did harm, or denies input that arrived", () => {
  const type = act("type", "Customer", "a b", { disturbance: { name: "dialog", after: 1 } });
  const part = { Customer: "Old namea" };
  assert.equal(endingsOf([type, part, failed(true)]), "refused");
  assert.equal(endingsOf([type, part, failed(false)]), "wrong");
  assert.equal(endingsOf([type, { ...part, events: ["answer Dismiss"] }, failed(true)]), "wrong");
  assert.equal(endingsOf([type, { ...part, Memo: "b" }, failed(true)]), "wrong");
});

Deno.test("matrix: the table names the verbs that fail, and keeps the columns of other toolkits", () => {
  const page = Deno.readTextFileSync(PAGE);
  const results = sweepRounds("tk", 1).flatMap((actions, round) =>
    actions.map((action) => {
      const ending = action.verb === "setValue" ? "loud" : action.verb === "menu" ? "wrong" : "right";
      return { toolkit: "tk", seed: 1, sweep: true, round, action, ending };
    })
  );
  const table = parseTable(withTable(page, results));
  const column = table[0].indexOf("Tk");
  const cells = Object.fromEntries(table.map((row) => [row[0], row[column]]));
  const titles = [
    "field, on change",
    "spin button, on change",
    "slider, on change",
    "menu item",
    "rich text, on change",
  ];
  assert.deepEqual(titles.map((title) => cells[title]), ["yes", "not setValue", "no", "**wrong**", "–"]);
  const fails = (verb) => listsAsFailing(table, { toolkit: "tk", action: act(verb, "Quantity") });
  assert.deepEqual([fails("setValue"), fails("fill")], [true, false]);
  const others = (rows) => rows.map((row) => row.toSpliced(column, 1));
  assert.deepEqual(others(table), others(parseTable(page)));
});

Deno.test("matrix: the manual's table has the matrix's rows and columns (deno task matrix --write)", () => {
  const [header, ...rows] = parseTable(Deno.readTextFileSync(PAGE));
  assert.deepEqual(header.slice(1), COLUMN_TITLES);
  assert.deepEqual(rows.map(([title]) => title), ROW_TITLES);
  assert.ok(!rows.flat().includes("?"));
});

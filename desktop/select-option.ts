/** Selects an option of a drop-down, list, table or row of tabs, and reads the selection back. */
import type { Deadline } from "../core/deadline.ts";

import { descendants, type Element, type Role } from "../core/element.ts";
import { AgentError, succeedsInTime } from "../core/errors.ts";
import { parseChord, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { describePattern, type Pattern } from "../core/target.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { click } from "./click.ts";
import { selectInCell } from "./edit-cell.ts";
import { fetchAllRows } from "./fetch-rows.ts";
import { isInSheet } from "./fill-cell.ts";
import { sendKeys } from "./keyboard.ts";
import { readBack } from "./read-back.ts";
import { confirmed, type Outcome } from "./outcome.ts";
import { describeElement, type Match } from "./match.ts";
import { filterByText, hasRole, matchTexts } from "./matching.ts";
import { type ItemCheck, type ItemQuery, openDropDown, pickItem } from "./pick-item.ts";
import { closingMenusOnFailure } from "./popups.ts";
import { bodyRowsOf } from "./read-table.ts";
import { reusesRows, scrollThrough } from "./scroll-through.ts";
import { noTreeRoot } from "./tree.ts";
import { NewItems } from "./vision/new-items.ts";
import { readWindowByOcr } from "./vision/strategies.ts";
import { confirmShown } from "./vision/visual-actions.ts";

const LIST_ROLES: ReadonlySet<Role> = new Set(["list", "listbox", "tablist", "table", "tree"]);
const OPTION_ROLES: ReadonlySet<Role> = new Set(["option", "listitem", "tab", "row", "treeitem"]);

function optionsOf(control: Element | undefined): Element[] {
  if (!control) return [];
  const elements = descendants(control);
  // A row is named by any of its cells.
  if (elements.some((element) => hasRole(element, "row"))) {
    return elements.filter(({ role }) => role === "cell");
  }
  return elements.filter(({ role }) => OPTION_ROLES.has(role));
}

/** Makes a list load all its rows, or scrolls a list that reuses its rows until it has the option. */
async function revealOption(
  desktop: Desktop,
  deadline: Deadline,
  control: Match,
  option: Pattern,
): Promise<void> {
  const element = [control.element, ...descendants(control.element)].find((inner) =>
    LIST_ROLES.has(inner.role) && (inner.fetchesOnScroll || reusesRows(inner))
  );
  if (!element) return;
  const list = { ...control, element };
  if (element.fetchesOnScroll) {
    await fetchAllRows(desktop, deadline, list);
    return;
  }
  await scrollThrough(desktop, deadline, list, {
    rowsOf: bodyRowsOf,
    visit: (rows) => filterByText(rows.flat(), option).length > 0,
  });
}

async function selectVisually(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  query: ItemQuery,
): Promise<Outcome> {
  const { element, window } = match;
  const newItems = new NewItems(desktop, deadline, window);
  const findItems = async (): Promise<Element[]> =>
    await newItems.among(
      await readWindowByOcr(desktop, deadline, { window, element: noTreeRoot(window, "") }),
    );
  await findItems();
  newItems.noteClick(element);
  const opened = await click(desktop, deadline, match);
  if (opened instanceof NotYet) return opened;
  const opensInTime = (): Promise<boolean> =>
    succeedsInTime(until(deadline.child(deadline.waits.takeFocus), query, async () => {
      const isOpen = await desktop.driver.inputGrabbed(deadline) || (await findItems()).length > 0;
      if (!isOpen) return new NotYet("no list is open");
    }));
  // A click into the field of an editable drop-down does not open its list.
  if (element.role === "textbox" && !await opensInTime()) {
    const notSent = await sendKeys(desktop, deadline, { window }, withKeysHeld(parseChord("Alt+ArrowDown")));
    if (notSent) return notSent;
  }
  const itemsInOcr = (elements: Element[]): Promise<Element[]> => newItems.among(elements);
  const picked = await newItems.closingOnFailure(() =>
    pickItem(desktop, deadline, window, { ...query, itemsInOcr })
  );
  return {
    effect: await confirmShown(desktop, deadline, match, { goal: query.goal, value: picked.name }),
    route: picked.route,
  };
}

async function selectInList(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
  query: ItemQuery,
): Promise<Outcome> {
  // In a list that takes several choices, a click on a selected item would deselect it.
  const options = optionsOf(element);
  const [named, second] = filterByText(options, query.name);
  const isAlone = options.filter(({ states }) => states.includes("selected")).length === 1;
  if (!second && named?.role === "listitem" && named.states.includes("selected") && isAlone) {
    query.check(named);
    return { effect: "confirmed" };
  }
  const picked = await pickItem(desktop, deadline, window, query);
  // Beside other selected items, the click may be what deselects those, or else this one.
  if (picked.role === "listitem" && picked.states.includes("selected")) {
    const [details] = await desktop.driver.inspect(deadline, [picked.id], { states: true });
    if (details && !details.states!.includes("selected")) await pickItem(desktop, deadline, window, query);
  }
  await readBack(desktop, deadline, { window, element: picked }, query.goal, ({ states }) => {
    if (!states!.includes("selected")) return new NotYet("it was clicked, but is not selected");
  });
  return confirmed(picked);
}

/** Firefox shows the options of a page's drop-down in a nameless drop-down of its own, outside the page. */
function optionsInSeparateList(tree: Element, { id }: Element): Element[] | undefined {
  const list = tree.children.find((child) =>
    child.role === "combobox" && child.id !== id && !child.name && child.states.includes("expanded")
  );
  return list && optionsOf(list);
}

async function selectInDropDown(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  query: ItemQuery,
): Promise<Outcome> {
  const { element, window } = match;
  const { goal, name } = query;
  const [details] = await desktop.driver.inspect(deadline, [element.id], { value: 1000 });
  const alreadySelected = details?.value !== undefined && matchTexts(name, [details.value])[0];
  if (alreadySelected) return { effect: "confirmed" };
  // Firefox lists the options while the list is closed.
  if (!optionsOf(element).length || element.states.includes("collapsed")) {
    const opened = await openDropDown(desktop, deadline, match);
    if (opened instanceof NotYet) return opened;
  }
  const picked = await pickItem(desktop, deadline, window, {
    ...query,
    itemsInTree: (tree) => optionsInSeparateList(tree, element) ?? query.itemsInTree(tree),
  });
  await until(deadline, { goal }, async () => {
    const windows = await desktop.windows(deadline);
    const hasPopup = windows.some(({ kind, pid }) => kind === "popup" && pid === window.pid);
    if (hasPopup && await desktop.driver.inputGrabbed(deadline)) return new NotYet("its list stays open");
  });
  await readBack(desktop, deadline, match, goal, ({ value = "" }) => {
    if (!matchTexts(picked.name, [value])[0]) return new NotYet(`it shows ${quote(value)}`);
  });
  return confirmed(picked);
}

export async function selectOption(
  desktop: Desktop,
  deadline: Deadline,
  target: Match,
  option: Pattern,
  checkItem: ItemCheck,
): Promise<Outcome> {
  // A cell may hold a drop-down.
  const inner = target.element.role === "cell" &&
    descendants(target.element).find(({ role }) => role === "combobox");
  const match = inner ? { ...target, element: inner } : target;
  const { element } = match;
  const goal = `select ${describePattern(option)} in ${describeElement(element)}`;
  const query: ItemQuery = {
    goal,
    name: option,
    itemsInTree: (tree) => optionsOf(descendants(tree).find(({ id }) => id === element.id)),
    itemsInOcr: (elements) => new NewItems(desktop, deadline, match.window).among(elements),
    async reveal(tree) {
      const current = descendants(tree).find(({ id }) => id === element.id);
      if (current) await revealOption(desktop, deadline, { ...match, element: current }, option);
    },
    check: (item) => checkItem(item, true),
  };
  if (element.foundBy) {
    // Vision cannot tell a drop-down from a button, so the control is checked as if it were a button.
    checkItem(element, false);
    return await closingMenusOnFailure(
      desktop,
      deadline,
      match.window,
      () => selectVisually(desktop, deadline, match, query),
    );
  }
  if (element.role === "combobox") {
    return await closingMenusOnFailure(
      desktop,
      deadline,
      match.window,
      () => selectInDropDown(desktop, deadline, match, query),
    );
  }
  if (element.role === "cell" && element.position && !isInSheet(desktop, match)) {
    return await selectInCell(desktop, deadline, match, query);
  }
  if (LIST_ROLES.has(element.role)) return await selectInList(desktop, deadline, match, query);
  throw new AgentError({ goal, found: "it is no drop-down, list, table or row of tabs" });
}

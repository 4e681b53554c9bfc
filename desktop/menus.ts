/** Menus, drop-downs and lists: controls that take several steps, and whose items may exist only once opened. */
import { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { holding } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { describePattern, type Pattern } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import type { Waits } from "../core/timing.ts";
import { groupIntoLines } from "../vision/scene.ts";
import type { Desktop } from "./desktop.ts";
import { click, type Outcome, readBack, type Route } from "./element-actions.ts";
import { describeElement, type Match } from "./locate.ts";
import { matching, named } from "./matching.ts";
import { hasNoTree, rootOf } from "./vision/search-regions.ts";
import { readWindow } from "./vision/strategies.ts";
import { confirmShown } from "./vision/visual-actions.ts";

const MAX_MENU_DEPTH = 8;

/** Presses Escape while the program has a menu open, so that a failure leaves none behind. The caller has the turn. */
async function closeMenus(desktop: Desktop, window: WindowInfo, waits: Waits): Promise<void> {
  // The action's own deadline may have expired, or its call may have been stopped.
  const deadline = new Deadline(waits.closeMenus);
  try {
    for (let level = 0; level < MAX_MENU_DEPTH; level++) {
      const own = (await desktop.windows(deadline)).filter(({ pid }) => pid === window.pid);
      if (!own.some(({ kind }) => kind === "popup") || !own.some(({ active }) => active)) return;
      if (level > 0 && !await desktop.driver.inputGrabbed(deadline)) return;
      await desktop.driver.input(deadline, holding(["Escape"]), window.id);
    }
  } catch {
    // The failure that led here is the one to report.
  }
}

/** Sees each item before it is clicked, and throws to refuse it. `last` is false for one that leads to a submenu. */
export type Vet = (item: Element, last: boolean) => void;

interface Choice {
  goal: string;
  name: Pattern;
  itemsOf(tree: Element): Element[];
  /** Picks from what can be read in a window that has no tree. */
  seenItemsOf(read: Element[]): Element[];
  vet(item: Element): void;
}

/** Menus and lists fill and close properly only under the pointer, so it is used wherever it can be. */
async function point(desktop: Desktop, deadline: Deadline, match: Match): Promise<Outcome> {
  const { id, foundBy: seen } = match.element;
  const [details] = seen ? [] : await desktop.driver.inspect(deadline, [id], { actions: true });
  return await click(desktop, deadline, match, { via: details?.positionUnknown ? undefined : "pointer" });
}

type Picked = Element & { route?: Route };

/** Waits for the one item of that name among those that `itemsOf` picks from the window's tree, and clicks it. */
function pick(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  { goal, name, itemsOf, seenItemsOf, vet }: Choice,
): Promise<Picked> {
  return desktop.waitFor(deadline, goal, async () => {
    await desktop.pause.waitUntilOver(deadline);
    const root = await rootOf(desktop, deadline, window);
    const items = hasNoTree(root)
      ? seenItemsOf(await readWindow(desktop, deadline, { window, element: root }))
      : itemsOf(root);
    const found = named(items, name);
    if (found.length > 1) {
      throw new AgentError({
        goal,
        found: `${found.length} items match ${describePattern(name)}`,
        hint: "Click one with nth.",
      });
    }
    if (!found.length) {
      const names = items.map((item) => item.name);
      const near = (typeof name === "string" ? nearest(name, names, 8) : names.slice(0, 8)).map((text) =>
        quote(text, 80)
      );
      return new NotYet(`there is no item ${describePattern(name)}`, {
        hint: near.length ? `Nearest: ${near.join(", ")}` : undefined,
      });
    }
    vet(found[0]);
    const match = { element: found[0], window };
    if (found[0].states.includes("disabled")) return new NotYet(`${describePattern(name)} is disabled`);
    const outcome = await point(desktop, deadline, match);
    return outcome instanceof NotYet ? outcome : { ...found[0], ...outcome };
  });
}

/** The menu items below `root`, without those of their submenus. */
function menuItems(root: Element | undefined): Element[] {
  return root?.children.flatMap((child) => MENU_ITEM_ROLES.has(child.role) ? [child] : menuItems(child)) ??
    [];
}

/** Those of the topmost popup, unless that is the one which `opener` lies in. */
function inNewPopup({ driver, vision: sight }: Desktop, read: Element[], opener?: Element): Element[] {
  const surfaceOf = (element?: Element): string | undefined => element && sight.placeOf(element.id)?.surface;
  const top = surfaceOf(read.findLast(({ id }) => driver.inPopup(id)));
  return top === surfaceOf(opener) ? [] : read.filter((element) => surfaceOf(element) === top);
}

/** Those on the first line, where a menu bar is. */
function inFirstLine({ vision: sight }: Desktop, read: Element[]): Element[] {
  const [line = []] = groupIntoLines(
    read.map((element) => ({ element, box: sight.placeOf(element.id)!.box })),
  );
  return line.map(({ element }) => element);
}

export async function chooseMenu(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  path: Pattern[],
  vet: Vet,
): Promise<Outcome> {
  const goal = `choose ${path.map(describePattern).join(" > ")}`;
  let opened: Picked | undefined;
  let before = new Set<string>();
  function itemsOf(tree: Element): Element[] {
    const all = descendants(tree);
    const items = all.filter(({ role }) => MENU_ITEM_ROLES.has(role));
    // With a context menu open, the path starts there.
    const inPopup = items.filter(({ id }) => desktop.driver.inPopup(id));
    const inside = opened
      ? menuItems(all.find(({ id }) => id === opened!.id))
      : inPopup.length
      ? inPopup
      : menuItems(tree);
    // Some toolkits put an opened submenu elsewhere than under its item.
    const found = inside.length ? inside : items.filter(({ id }) => !before.has(id));
    seen = new Set(items.map(({ id }) => id));
    return found;
  }
  let seen = before;
  try {
    for (const [index, name] of path.entries()) {
      opened = await pick(desktop, deadline, window, {
        goal,
        name,
        itemsOf,
        seenItemsOf: (read) =>
          opened || read.some(({ id }) => desktop.driver.inPopup(id))
            ? inNewPopup(desktop, read, opened)
            : inFirstLine(desktop, read),
        vet: (item) => vet(item, index === path.length - 1),
      });
      before = seen;
    }
  } catch (error) {
    if (opened) await closeMenus(desktop, window, deadline.waits);
    throw error;
  }
  return { route: opened?.route };
}

function pickOrClose(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  choice: Choice,
): Promise<Picked> {
  return pick(desktop, deadline, window, choice).catch(async (error) => {
    await closeMenus(desktop, window, deadline.waits);
    throw error;
  });
}

const CHOICES = ["option", "listitem", "tab", "row", "treeitem"];

export async function selectOption(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  option: Pattern,
  vet: Vet,
): Promise<Outcome> {
  const { element, window } = match;
  const goal = `select ${describePattern(option)} in ${describeElement(element)}`;
  const choices = (tree: Element): Element[] => {
    const all = descendants(
      descendants(tree).find(({ id }) => id === element.id) ?? { ...element, children: [] },
    );
    // A row goes by any of its cells.
    const rows = all.filter(({ role }) => role === "row");
    return rows.length
      ? all.filter(({ role }) => role === "cell")
      : all.filter(({ role }) => CHOICES.includes(role));
  };
  const choice: Choice = {
    goal,
    name: option,
    itemsOf: choices,
    seenItemsOf: (read) => inNewPopup(desktop, read),
    vet: (item) => vet(item, true),
  };
  if (element.foundBy) {
    // By sight a drop-down cannot be told from a button, so it is judged as one.
    vet(element, false);
    const opened = await click(desktop, deadline, match);
    if (opened instanceof NotYet) return opened;
    await confirmShown(
      desktop,
      deadline,
      match,
      goal,
      (await pickOrClose(desktop, deadline, window, choice)).name,
    );
    return { route: "pointer" };
  }
  if (element.role !== "combobox") {
    if (!["list", "listbox", "tablist", "table", "tree"].includes(element.role)) {
      throw new AgentError({ goal, found: "it is no drop-down, list, table or row of tabs" });
    }
    const picked = await pick(desktop, deadline, window, choice);
    await readBack(
      desktop,
      deadline,
      { window, element: picked },
      goal,
      ({ states }) =>
        !states!.includes("selected") &&
        "it was clicked, but is not selected",
    );
    return { route: picked.route };
  }

  const [now] = await desktop.driver.inspect(deadline, [element.id], { value: 1000 });
  if (now?.value !== undefined && matching(option, [now.value])[0]) return {};
  if (!choices({ ...element, children: [element] }).length) {
    // The middle of an editable drop-down is its field, which does not open it.
    const editable = element.states.includes("editable") ||
      element.children.some(({ role }) => role === "textbox");
    const opened = editable
      ? await click(desktop, deadline, match, { via: "accessibility" })
      : await point(desktop, deadline, match);
    if (opened instanceof NotYet) return opened;
  }
  const picked = await pickOrClose(desktop, deadline, window, choice);
  await until(
    deadline,
    { goal },
    async () =>
      (await desktop.windows(deadline)).some(({ kind, pid }) => kind === "popup" && pid === window.pid) &&
      await desktop.driver.inputGrabbed(deadline) && new NotYet("its list stays open"),
  );
  await readBack(
    desktop,
    deadline,
    match,
    goal,
    ({ value = "" }) => !matching(picked.name, [value])[0] && `it shows ${quote(value)}`,
  );
  return { route: picked.route };
}

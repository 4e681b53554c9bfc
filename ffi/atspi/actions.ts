/** Acts on accessible objects without real input. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Action, ActionKind, Details } from "../../core/element.ts";
import { AgentError, hasCode, NoAnswer, unlessGone } from "../../core/errors.ts";
import type { Argument, Method } from "../dbus/connection.ts";
import type { App, Toolkit } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE, SCROLL_ANYWHERE } from "./constants.ts";
import {
  coordinateType,
  hasState,
  isOnPage,
  type Node,
  range,
  readExtents,
  selfAndAncestors,
  supports,
} from "./node.ts";
import { readTextLength, selectAll, selectPhrase } from "./text.ts";

import { readNumber } from "./values.ts";

/** The names of actions that click. Action 0 is not always a click: on a GTK 4 text view it edits the text. */
const CLICK_ACTIONS = [
  "click",
  "press",
  "toggle",
  "check",
  "uncheck",
  "jump",
  "open",
  "select",
  "showmenu",
  "togglepopup",
];
/** The names of the actions that do more than a click. */
const OTHER_ACTIONS = { expand: ["expand or contract", "toggleexpand"], toggle: ["toggle"], edit: ["edit"] };
const MAX_ACTIONS = 6;
/** These toolkits show a button as pressed for a while before it fires, and drop a press meanwhile. */
const PRESS_MS: Partial<Record<Toolkit, number>> = { gtk4: 260, qt: 120 };
/** How long to wait for an action's reply before checking whether the action is running a dialog. */
const REPLY_WAIT_MS = 10;

async function readActionNames(deadline: Deadline, app: App, node: Node): Promise<string[]> {
  if (!await supports(deadline, app, node, "action")) return [];
  const count = Math.min(
    await app.getProperty<number>(deadline, node.path, IFACE.action, "NActions") ?? 0,
    MAX_ACTIONS,
  );
  const names = await Promise.all(
    range(0, count).map((n) => app.call<string>(deadline, node.path, CALL.actionName, ["i", n])),
  );
  return names.map((name) => name?.toLowerCase() ?? "");
}

function actionIndex(
  app: App,
  node: Node,
  names: string[],
  kind: "click" | keyof typeof OTHER_ACTIONS,
): number {
  // On a Qt row "toggle" adds to the selection, and elsewhere "activate" is a double click or Enter.
  if (app.toolkit === "qt" && node.parent?.rows) return -1;
  if (kind !== "click") return names.findIndex((name) => OTHER_ACTIONS[kind].includes(name));
  return names.findIndex((name) =>
    CLICK_ACTIONS.includes(name) || name === "activate" && ariaRole(node.role) === "button"
  );
}

/** Returns the object whose actions work the node. A composed drop-down is opened by its button. */
function actorOf(node: Node): Node {
  return node.isComposed && node.children.find(({ role }) => role === ROLE.toggleButton) || node;
}

export async function readActions(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const names = await readActionNames(deadline, app, actorOf(node));
  const isInBrowser = isOnPage(app, node);
  const supported: Partial<Record<ActionKind, boolean>> = {
    click: actionIndex(app, node, names, "click") >= 0,
    expand: actionIndex(app, node, names, "expand") >= 0,
    toggle: actionIndex(app, node, names, "toggle") >= 0,
    edit: actionIndex(app, node, names, "edit") >= 0,
    selectText: await supports(deadline, app, node, "text"),
    focus: app.toolkit !== "gtk4",
    select: hasState(node, "selectable") && !!node.parent && !node.parent.rows &&
      await supports(deadline, app, node.parent, "selection"),
    // A browser accepts both calls, and then acts late or not at all. A Qt field selects properly only by its
    // shortcut, which leaves out a spin button's unit and a mask's literals. GTK 4.8 may never answer.
    selectAll: !isInBrowser && app.toolkit === "atk" && await supports(deadline, app, node, "text"),
    setText: !isInBrowser && await supports(deadline, app, node, "editableText"),
    // Swing's wrapper accepts a new number, and ignores it.
    setNumber: app.toolkit !== "swing" && await supports(deadline, app, node, "value"),
  };
  return { actions: (Object.keys(supported) as ActionKind[]).filter((kind) => supported[kind]) };
}

/**
 * Makes a call that may run a modal dialog, and returns whether the program accepted it. Until the dialog
 * closes, GTK 3 ignores the connection that brought the call, so the call uses a borrowed connection. The
 * call itself may get no reply, so it counts as accepted once the program answers later requests.
 */
async function invoke(
  deadline: Deadline,
  app: App,
  path: string,
  method: Method,
  ...args: Argument[]
): Promise<boolean> {
  const connection = await app.borrowConnection(deadline);
  const stopWaiting = new AbortController();
  try {
    const replyDeadline = deadline.child(Infinity, stopWaiting.signal);
    const reply = app.callOn<boolean>(connection, replyDeadline, path, method, ...args).then((result) =>
      result === true
    );
    try {
      let result = await deadline.child(REPLY_WAIT_MS).race(reply);
      // GTK 3 replies before it acts, so a further round trip is needed to wait for the effect.
      await app.call(deadline, PATH.root, CALL.role);
      if (result === undefined) {
        await app.call(deadline, PATH.root, CALL.role);
        result = await deadline.child(REPLY_WAIT_MS).race(reply);
      }
      return result ?? true;
    } catch (error) {
      // Ending the program is what some controls are for.
      if (hasCode(error, "gone")) return true;
      if (!(error instanceof NoAnswer)) throw error;
      throw new AgentError({
        goal: "confirm the action",
        found: `it was sent, but ${error.found}`,
        hint: "Look before you repeat it.",
        code: "timeout",
      });
    }
  } finally {
    stopWaiting.abort();
    if (connection) app.returnConnection(connection);
  }
}

function setNumber(deadline: Deadline, app: App, node: Node, value: number): Promise<boolean> {
  const variant: Argument = ["v", ["d", value]];
  return invoke(deadline, app, node.path, CALL.set, ["s", IFACE.value], ["s", "CurrentValue"], variant);
}

/** The scroll bars of a container: its children, or for Qt one level further down. */
function scrollBars(container: Node): Node[] {
  return container.children.flatMap((child) =>
    child.children.length === 1 ? [child, child.children[0]] : child
  )
    .filter(({ role }) => role === ROLE.scrollBar);
}

/** Moves one scroll bar so that the object comes to the middle of its container, or to `height` in it. */
async function scrollToward(
  deadline: Deadline,
  app: App,
  node: Node,
  container: Node,
  bar: Node,
  height?: number,
): Promise<void> {
  // GTK 4 keeps the value on the bar's inner part.
  const valueNode = await supports(deadline, app, bar, "value") ? bar : bar.children[0];
  const [view, track] = await Promise.all([
    readExtents(deadline, app, container.path),
    readExtents(deadline, app, bar.path),
  ]);
  const { value, range } = valueNode ? await readNumber(deadline, app, valueNode) : {};
  if (!view || !track || !range) return;
  const [start, size] = track.height > track.width ? ["y", "height"] as const : ["x", "width"] as const;
  if (height !== undefined && start === "x") return;
  const distanceToGo = async (): Promise<number | undefined> => {
    const area = await readExtents(deadline, app, node.path);
    return area && area[start] + area[size] / 2 - view[start] - view[size] * (height ?? 0.5);
  };
  const scrollTo = (to: number): Promise<boolean> =>
    setNumber(deadline, app, valueNode, Math.max(range.min, Math.min(range.max, to)));
  const before = await distanceToGo();
  if (before === undefined) {
    // GTK 3 reports no position for an object that is out of view, so scroll by half pages until it has one.
    for (let offset = range.min; offset < range.max + view[size]; offset += view[size] / 2) {
      if (await distanceToGo() !== undefined) break;
      await scrollTo(offset);
    }
  } else if (height !== undefined || Math.abs(before) > view[size] / 4) {
    // Qt's lists scroll by rows, and most else by pixels.
    let unit = 1;
    if (app.toolkit === "qt" && container.rows) {
      const row = await readExtents(deadline, app, node.path);
      unit = row?.[size] ?? 1;
    }
    await scrollTo(Number(value) + Math.round(before / unit));
    // wxWidgets scrolls in steps of any size, which only the distance that was covered shows.
    const [after, { value: reached }] = await Promise.all([
      distanceToGo(),
      readNumber(deadline, app, valueNode),
    ]);
    const pixelsPerStep = (before - (after ?? before)) / (Number(reached) - Number(value));
    if (Number.isFinite(pixelsPerStep) && pixelsPerStep >= 2 * unit) {
      await scrollTo(Number(value) + Math.round(before / pixelsPerStep));
    }
  }
}

/** The nearest container on a web page whose content overflows it, or else the page. */
async function findScroller(deadline: Deadline, app: App, node: Node, page: Node): Promise<Node> {
  const chain = selfAndAncestors(node);
  for (const container of chain.slice(1, chain.indexOf(page))) {
    const { children } = container;
    const [area, ...ends] = await Promise.all(
      [container, children[0], children.at(-1)!].map(({ path }) => readExtents(deadline, app, path)),
    );
    const overflows = area &&
      ends.some((end) =>
        end && (end.y < area.y - end.height / 2 || end.y + end.height / 2 > area.y + area.height)
      );
    if (overflows) return container;
  }
  return page;
}

async function scrollPageTo(
  deadline: Deadline,
  app: App,
  node: Node,
  page: Node,
  height: number,
): Promise<boolean> {
  const scroller = await findScroller(deadline, app, node, page);
  const [bounds, pageArea, view] = await Promise.all(
    [node, page, scroller].map(({ path }) => readExtents(deadline, app, path)),
  );
  if (!bounds || !pageArea || !view) return false;
  // Chromium applies the point's offset in the page to each container that scrolls.
  const origin = app.toolkit === "chromium" ? pageArea : view;
  const moveTo = ({ path }: Node, x: number, y: number): Promise<boolean> =>
    invoke(deadline, app, path, CALL.scrollToPoint, coordinateType(app), ["i", x], ["i", Math.round(y)]);
  // The container may itself lie under a bar of the page. Scrolling to a neighbour moves the container, and
  // leaves its content as it is.
  const siblings = scroller === page ? [] : scroller.parent!.children;
  const neighbour = siblings[siblings.indexOf(scroller) + 1] ?? siblings[siblings.indexOf(scroller) - 1];
  const beside = neighbour && await readExtents(deadline, app, neighbour.path);
  const accepted = await moveTo(
    node,
    origin.x + bounds.x - view.x,
    origin.y + view.height * height - bounds.height / 2,
  );
  if (beside) {
    await moveTo(neighbour, beside.x, pageArea.y + (pageArea.height - view.height) / 2 + beside.y - view.y);
  }
  return accepted;
}

/** Returns false if the object lies in nothing that scrolls. */
async function reveal(deadline: Deadline, app: App, node: Node, height?: number): Promise<boolean> {
  // Swing's scroll bars cannot be set, so only the wheel scrolls there.
  if (app.toolkit === "swing") return false;
  const ancestors = selfAndAncestors(node).slice(1);
  const page = ancestors.find(({ role }) => role === ROLE.documentWeb);
  if (page && height !== undefined) return await scrollPageTo(deadline, app, node, page, height);
  if (page || app.toolkit === "chromium") {
    return height === undefined &&
      await invoke(deadline, app, node.path, CALL.scrollTo, ["u", SCROLL_ANYWHERE]);
  }
  // A GTK menu that is too long for the screen scrolls to its highlighted item.
  if (app.toolkit === "atk" && node.parent?.role === ROLE.menu) {
    return height === undefined && await perform(deadline, app, node, { kind: "select" });
  }
  const isInText = ancestors.some(({ role }) => role === ROLE.documentText);
  if ((node.parent?.rows || isInText) && app.toolkit === "atk" && height === undefined) {
    return await invoke(deadline, app, node.path, CALL.grabFocus);
  }
  const bars = ancestors.flatMap((container) => scrollBars(container).map((bar) => ({ container, bar })));
  for (const { container, bar } of bars) await scrollToward(deadline, app, node, container, bar, height);
  return bars.length > 0;
}

export async function perform(deadline: Deadline, app: App, node: Node, action: Action): Promise<boolean> {
  const { path } = node;
  switch (action.kind) {
    case "click":
    case "expand":
    case "toggle":
    case "edit": {
      const index = actionIndex(app, node, await readActionNames(deadline, app, actorOf(node)), action.kind);
      if (index < 0) return false;
      const accepted = await invoke(deadline, app, actorOf(node).path, CALL.doAction, ["i", index]);
      if (!accepted) return false;
      const delay = PRESS_MS[app.toolkit];
      if (delay) {
        await sleep(delay, deadline.signal);
        await unlessGone(invoke(deadline, app, PATH.root, CALL.role));
      }
      return true;
    }
    case "focus":
      return await invoke(deadline, app, actorOf(node).path, CALL.grabFocus);
    case "reveal":
      return await reveal(deadline, app, node, action.height);
    case "select": {
      const index = await app.call<number>(deadline, path, CALL.indexInParent) ?? -1;
      if (index < 0) return false;
      return await invoke(deadline, app, node.parent!.path, CALL.selectChild, ["i", index]);
    }
    case "caretToEnd": {
      const length = await readTextLength(deadline, app, path);
      return await invoke(deadline, app, path, CALL.setCaret, ["i", length]);
    }
    case "selectAll":
      return await selectAll(deadline, app, node);
    case "selectText":
      return await selectPhrase(deadline, app, node, action);
    case "setText":
      return await invoke(deadline, app, path, CALL.setText, ["s", action.text]);
    case "setNumber":
      return await setNumber(deadline, app, node, action.value);
  }
}

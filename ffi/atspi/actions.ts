/** Acts on accessible objects without real input. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Action, ActionKind, Details } from "../../core/element.ts";
import { unlessGone } from "../../core/errors.ts";
import type { App, Toolkit } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./constants.ts";
import { invoke, selectInParent, setNumber } from "./invoke.ts";
import { hasState, isOnPage, type Node, range, supports } from "./node.ts";
import { reveal, scrollPages } from "./reveal.ts";
import { isInVclText } from "./text-flow.ts";
import { readTextLength, selectAll, selectPhrase } from "./text.ts";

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
const OTHER_ACTIONS = { expand: ["expand or contract", "toggleexpand"], edit: ["edit"] };
const MAX_ACTIONS = 6;
/** These toolkits show a button as pressed for a while before it fires, and drop a press meanwhile. */
const PRESS_MS: Partial<Record<Toolkit, number>> = { gtk4: 260, qt: 120 };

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
    edit: actionIndex(app, node, names, "edit") >= 0,
    selectText: await supports(deadline, app, node, "text"),
    // The text of a shape takes the focus in a way in which the keys after the first one go to the drawing.
    focus: app.toolkit !== "gtk4" &&
      !(app.usesVcl && ariaRole(node.role) === "paragraph" && !isInVclText(app, node)),
    select: hasState(node, "selectable") && !!node.parent && !node.parent.rows &&
      await supports(deadline, app, node.parent, "selection"),
    // A browser accepts both calls, and then acts late or not at all. A Qt field selects properly only by its
    // shortcut, which leaves out a spin button's unit and a mask's literals. GTK 4.8 may never answer.
    selectAll: !isInBrowser && app.toolkit === "atk" && await supports(deadline, app, node, "text"),
    setText: !isInBrowser && await supports(deadline, app, node, "editableText"),
    // GTK 4 takes many notches of the wheel that come at once for a few.
    scrollPages: app.toolkit === "gtk4",
    // Swing's wrapper accepts a new number, and ignores it.
    setNumber: app.toolkit !== "swing" && await supports(deadline, app, node, "value"),
  };
  return { actions: (Object.keys(supported) as ActionKind[]).filter((kind) => supported[kind]) };
}

export async function perform(deadline: Deadline, app: App, node: Node, action: Action): Promise<boolean> {
  const { path } = node;
  switch (action.kind) {
    case "click":
    case "expand":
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
    case "scrollPages":
      return await scrollPages(deadline, app, node, action.pages);
    case "select":
      return await selectInParent(deadline, app, node);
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

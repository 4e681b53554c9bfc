/** Acts on accessible objects without real input. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Action, ActionKind, Details } from "../../core/element.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import type { Argument, Method } from "../dbus/connection.ts";
import type { App, Toolkit } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE, SCROLL_ANYWHERE } from "./constants.ts";
import { extents, has, lineage, type Node, supports } from "./node.ts";
import { range } from "./tree-reader.ts";
import { readNumber, textLength } from "./values.ts";

/** Action 0 is not always a click: on a GTK 4 text view it edits the text. */
const CLICKS = ["click", "press", "toggle", "check", "uncheck", "jump", "open", "select", "showmenu"];
const MAX_ACTIONS = 6;
/** These toolkits show a button as pressed for a while before it fires, and drop a press meanwhile. */
const PRESS_MS: Partial<Record<Toolkit, number>> = { gtk4: 260, qt: 120 };
/** How long an action may be silent before we check whether it is running a dialog. */
const SILENCE_MS = 10;

async function actionNames(deadline: Deadline, app: App, node: Node): Promise<string[]> {
  if (!await supports(deadline, app, node, "action")) return [];
  const count = Math.min(
    await app.get<number>(deadline, node.path, IFACE.action, "NActions") ?? 0,
    MAX_ACTIONS,
  );
  const names = await Promise.all(
    range(0, count).map((n) => app.ask<string>(deadline, node.path, CALL.actionName, ["i", n])),
  );
  return names.map((name) => name?.toLowerCase() ?? "");
}

function clickIndex(app: App, node: Node, names: string[]): number {
  // On a Qt row "toggle" adds to the selection, and elsewhere "activate" is a double click or Enter.
  if (app.toolkit === "qt" && node.parent?.rows) return -1;
  return names.findIndex((name) =>
    CLICKS.includes(name) || name === "activate" && ariaRole(node.role) === "button"
  );
}

export async function readActions(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const names = await actionNames(deadline, app, node);
  const able: Partial<Record<ActionKind, boolean>> = {
    click: clickIndex(app, node, names) >= 0,
    expand: names.includes("expand or contract"),
    focus: app.toolkit !== "gtk4",
    select: has(node, "selectable") && !!node.parent && !node.parent.rows &&
      await supports(deadline, app, node.parent, "selection"),
    setText: await supports(deadline, app, node, "editableText"),
    setNumber: await supports(deadline, app, node, "value"),
  };
  // A GTK 3 submenu that is opened this way does not fill itself as it does under the pointer.
  const directClick = app.toolkit === "atk" && able.click && node.role !== ROLE.menu &&
    !lineage(node).some((n) => n.popup);
  return { actions: (Object.keys(able) as ActionKind[]).filter((kind) => able[kind]), directClick };
}

/**
 * Makes a call that may run a modal dialog. Until the dialog closes, GTK 3 is deaf on the connection that
 * brought the call, so that is a borrowed one; and the call itself may not return, so it counts as made once
 * the program answers later questions.
 */
async function command(
  deadline: Deadline,
  app: App,
  path: string,
  method: Method,
  ...args: Argument[]
): Promise<boolean> {
  const line = await app.borrow(deadline);
  const answered = new AbortController();
  try {
    const patient = deadline.child(Infinity, answered.signal);
    const reply = app.askOn<boolean>(line, patient, path, method, ...args).then((done) => done === true);
    try {
      let done = await deadline.child(SILENCE_MS).race(reply);
      // GTK 3 replies before it acts, so this also waits for the effect.
      for (let round = 0; round < (done === undefined ? 2 : 1); round++) {
        await app.ask(deadline, PATH.root, CALL.role);
      }
      done ??= await deadline.child(SILENCE_MS).race(reply);
      return done ?? true;
    } catch (error) {
      // Ending the program is what some controls are for.
      if (hasCode(error, "gone")) return true;
      if (!(error instanceof NoAnswer)) throw error;
      throw new AgentError({
        goal: "confirm the action",
        found: `it was sent, but ${error.message}`,
        hint: "Look before you repeat it.",
        code: "timeout",
      });
    }
  } finally {
    answered.abort();
    if (line) app.giveBack(line);
  }
}

function setNumber(deadline: Deadline, app: App, node: Node, value: number): Promise<boolean> {
  return command(deadline, app, node.path, CALL.set, ["s", IFACE.value], ["s", "CurrentValue"], ["v", [
    "d",
    value,
  ]]);
}

/** The scroll bars of a container: its children, or for Qt one level further down. */
function scrollBars(container: Node): Node[] {
  return container.children.flatMap((child) =>
    child.children.length === 1 ? [child, child.children[0]] : child
  )
    .filter(({ role }) => role === ROLE.scrollBar);
}

/** Moves one scroll bar so that the object comes to the middle of its container. */
async function scrollToward(
  deadline: Deadline,
  app: App,
  node: Node,
  container: Node,
  bar: Node,
): Promise<void> {
  // GTK 4 keeps the value on the bar's inner part.
  const holder = await supports(deadline, app, bar, "value") ? bar : bar.children[0];
  const [view, track] = await Promise.all([
    extents(deadline, app, container.path),
    extents(deadline, app, bar.path),
  ]);
  const { value, range } = holder ? await readNumber(deadline, app, holder) : {};
  if (!view || !track || !range) return;
  const [start, size] = track.height > track.width ? ["y", "height"] as const : ["x", "width"] as const;
  const distance = async (): Promise<number | undefined> => {
    const area = await extents(deadline, app, node.path);
    return area && area[start] + area[size] / 2 - view[start] - view[size] / 2;
  };
  const scrollTo = (to: number): Promise<boolean> =>
    setNumber(deadline, app, holder, Math.max(range.min, Math.min(range.max, to)));
  const before = await distance();
  if (before === undefined) {
    // GTK 3 gives no place to what is out of view, so the pages are tried in turn.
    for (
      let at = range.min;
      at < range.max + view[size] && await distance() === undefined;
      at += view[size] / 2
    ) await scrollTo(at);
  } else if (Math.abs(before) > view[size] / 4) {
    // Qt's lists scroll by rows, everything else by pixels.
    const unit = app.toolkit === "qt" && container.rows
      ? (await extents(deadline, app, node.path))?.[size] ?? 1
      : 1;
    await scrollTo(Number(value) + Math.round(before / unit));
  }
}

async function reveal(deadline: Deadline, app: App, node: Node): Promise<boolean> {
  if (app.toolkit === "chromium") {
    return await command(deadline, app, node.path, CALL.scrollTo, ["u", SCROLL_ANYWHERE]);
  }
  if (node.parent?.rows && app.toolkit === "atk") {
    return await command(deadline, app, node.path, CALL.grabFocus);
  }
  for (const container of lineage(node).slice(1)) {
    for (const bar of scrollBars(container)) await scrollToward(deadline, app, node, container, bar);
  }
  return true;
}

export async function perform(deadline: Deadline, app: App, node: Node, action: Action): Promise<boolean> {
  const { path } = node;
  switch (action.kind) {
    case "click":
    case "expand": {
      const names = await actionNames(deadline, app, node);
      const index = action.kind === "click"
        ? clickIndex(app, node, names)
        : names.indexOf("expand or contract");
      if (index < 0 || !await command(deadline, app, path, CALL.doAction, ["i", index])) return false;
      const delay = PRESS_MS[app.toolkit];
      if (delay) {
        await sleep(delay, deadline.signal);
        await command(deadline, app, PATH.root, CALL.role).catch((error) =>
          hasCode(error, "gone") || Promise.reject(error)
        );
      }
      return true;
    }
    case "focus":
      return await command(deadline, app, path, CALL.grabFocus);
    case "reveal":
      return await reveal(deadline, app, node);
    case "select": {
      const index = await app.ask<number>(deadline, path, CALL.indexInParent) ?? -1;
      return index >= 0 && await command(deadline, app, node.parent!.path, CALL.selectChild, ["i", index]);
    }
    case "caretToEnd":
      return await command(deadline, app, path, CALL.setCaret, ["i", await textLength(deadline, app, node)]);
    case "setText":
      return await command(deadline, app, path, CALL.setText, ["s", action.text]);
    case "setNumber":
      return await setNumber(deadline, app, node, action.value);
  }
}

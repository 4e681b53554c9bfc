/** Operates one control by the best route, and reads back what it set. */
import type { Deadline } from "../core/deadline.ts";
import { type Action, descendants, type Details, type State } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { holding, parseChord, typable } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { chooseByKeys, openByKeys } from "./arrows.ts";
import type { Desktop } from "./desktop.ts";
import { sendKeys, typeText } from "./keyboard.ts";
import { describeElement, type Match, wholeTree } from "./locate.ts";
import { type Click, clickEvents, inView, uncovered, withPointer } from "./pointer.ts";

export type Route = "accessibility" | "pointer" | "keyboard";
/** No route means that it was as wanted already. */
export type Outcome = { route?: Route } | NotYet;

export const MAX_TEXT = 4_000_000;

async function abilities({ driver }: Desktop, deadline: Deadline, { element }: Match): Promise<Details> {
  return (await driver.inspect(deadline, [element.id], { actions: true }))[0] ?? { actions: [] };
}

/** Acts through the accessibility API, but only where a person could have. */
export async function perform(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  action: Action,
): Promise<Outcome> {
  const seen = await inView(desktop, deadline, match);
  const hindered = seen instanceof NotYet ? seen : await uncovered(desktop, deadline, match);
  if (hindered) return hindered;
  deadline.log(`sending the accessibility action ${action.kind}`);
  if (await desktop.driver.perform(deadline, match.element.id, action)) return { route: "accessibility" };
  throw new AgentError({
    goal: `operate ${describeElement(match.element)}`,
    found: "its program refused",
    hint: "Try the pointer or keys.",
  });
}

/** `differs` says what is wrong with fresh details, if anything. */
export async function readBack(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  differs: (now: Details) => string | false,
): Promise<void> {
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const [now] = await desktop.driver.inspect(deadline, [match.element.id], {
      states: true,
      value: MAX_TEXT,
    });
    if (!now) {
      throw new AgentError({
        goal: `confirm that it worked to ${goal}`,
        found: "it has gone since",
        hint: "Look before you repeat it.",
        code: "gone",
      });
    }
    const wrong = differs(now);
    return wrong && new NotYet(wrong);
  });
}

export async function click(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  how: Click & { via?: Route } = {},
): Promise<Outcome> {
  const plain = (how.button ?? "left") === "left" && (how.count ?? 1) === 1 && !how.modifiers?.length;
  const can = plain && how.via !== "pointer" ? await abilities(desktop, deadline, match) : undefined;
  if (how.via === "accessibility" && !can?.actions?.includes("click")) {
    const lack = match.element.foundBy
      ? "it is in no accessibility tree, and was found by sight"
      : "it offers no click";
    throw new AgentError({
      goal: `click ${describeElement(match.element)} via accessibility`,
      found: plain ? lack : "that is one plain left click only",
      hint: "Leave out via.",
    });
  }
  if (how.via === "accessibility" || can?.directClick) {
    return await perform(desktop, deadline, match, { kind: "click" });
  }
  if (can?.positionUnknown && desktop.driver.inPopup(match.element.id)) {
    return await chooseByKeys(desktop, deadline, match) ?? { route: "keyboard" };
  }
  if (can?.positionUnknown && match.element.role === "menuitem") {
    return await openByKeys(desktop, deadline, match) ?? { route: "keyboard" };
  }
  // A click on a tab or an item of a list selects it.
  if (can?.positionUnknown && can.actions?.includes("select")) {
    return await perform(desktop, deadline, match, { kind: "select" });
  }
  return await withPointer(desktop, deadline, match, (point) => clickEvents(point, how)) ??
    { route: "pointer" };
}

export async function fill(
  desktop: Desktop,
  deadline: Deadline,
  outer: Match,
  text: string,
): Promise<Outcome> {
  const inner = outer.element.role === "combobox" &&
    descendants(outer.element).find(({ role }) => role === "textbox");
  const match = inner ? { ...outer, element: inner } : outer;
  const { role, states } = match.element;
  const goal = `fill ${describeElement(outer.element)}`;
  const value = text.replace(/\r\n?/g, "\n");
  if (match.element.foundBy) {
    return await (await import("./vision/visual-actions.ts")).fillVisually(desktop, deadline, match, value);
  }
  const settable = (await abilities(desktop, deadline, match)).actions!.includes("setText");
  const refuse = (cause: string): never => {
    throw new AgentError(`Cannot ${goal}: ${cause}`);
  };
  if (!settable && role !== "textbox" && role !== "spinbutton" && !states.includes("editable")) {
    refuse("it takes no text. Use select, check or setValue, or find its field with getByLabel.");
  }
  if (states.includes("readonly")) return new NotYet("it is read-only");
  if (value.includes("\n") && !states.includes("multiline")) {
    refuse("it holds one line, and the text has more. To submit it, press Enter.");
  }
  if (value.includes("\0") || !value.isWellFormed()) {
    refuse("the text holds a NUL or half of a surrogate pair.");
  }
  if (!settable && value.includes("\t")) {
    refuse("it can only be typed into, and a tab would leave it. Paste the text.");
  }

  let outcome: Outcome = { route: "keyboard" };
  if (settable) outcome = await perform(desktop, deadline, match, { kind: "setText", text: value });
  else {
    const keys = typable(value);
    const clear = [...holding(parseChord("Mod+A")), ...keys ? [] : holding(["Backspace"])];
    outcome = await desktop.exclusive(deadline, async () =>
      await sendKeys(desktop, deadline, match, clear) ?? await typeText(desktop, deadline, match, keys)) ??
      outcome;
  }
  if (outcome instanceof NotYet) return outcome;
  await readBack(desktop, deadline, match, goal, ({ value: now = "" }) => {
    if (!states.includes("password")) return now !== value && `it holds ${quote(now)} instead`;
    return now.length !== value.length && now.length !== [...value].length &&
      `it holds ${now.length} characters instead`;
  });
  return outcome;
}

export async function setNumber(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  value: number,
): Promise<Outcome> {
  const goal = `set ${describeElement(match.element)} to ${value}`;
  const [{ range } = {}] = await desktop.driver.inspect(deadline, [match.element.id], { value: 100 });
  if (!range) throw new AgentError({ goal, found: "it holds no number", hint: "Use fill or select." });
  if (value < range.min || value > range.max) {
    throw new AgentError({ goal, found: `it takes ${range.min} to ${range.max}` });
  }
  const outcome = await perform(desktop, deadline, match, { kind: "setNumber", value });
  if (outcome instanceof NotYet) return outcome;
  await readBack(
    desktop,
    deadline,
    match,
    goal,
    (now) =>
      Math.abs(now.range!.now - value) > 1e-6 * Math.max(1, Math.abs(value)) && `it is at ${now.value}`,
  );
  return outcome;
}

/** Clicks the control if it is not in the state yet. A menu item is gone once clicked, so it is not read back. */
export async function setState(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  state: State & ("checked" | "expanded"),
  wanted: boolean,
): Promise<Outcome> {
  const { role, states } = match.element;
  const verb = state === "checked" ? (wanted ? "check" : "uncheck") : wanted ? "expand" : "collapse";
  const goal = `${verb} ${describeElement(match.element)}`;
  const reached = (now: State[]): boolean => now.includes(state) === wanted && !now.includes("mixed");
  const able = state === "checked"
    ? states.includes("checkable")
    : states.includes("expanded") || states.includes("collapsed");
  if (!able) throw new AgentError({ goal, found: "it has no such state", hint: "Use click." });
  if (reached(states)) return {};
  if (role === "radio" && !wanted) {
    throw new AgentError({ goal, found: "a radio button is cleared by checking another" });
  }
  const direct = state === "expanded" &&
    (await abilities(desktop, deadline, match)).actions!.includes("expand");
  const outcome =
    await (direct ? perform(desktop, deadline, match, { kind: "expand" }) : click(desktop, deadline, match));
  if (outcome instanceof NotYet || role.startsWith("menuitem")) return outcome;
  // Some controls change their name with their state, so the tree is read again.
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const { id, foundBy: seen } = match.element;
    const tree = seen ? undefined : await wholeTree(desktop, deadline, match.window);
    const now = !tree
      ? (await desktop.driver.inspect(deadline, [id], { states: true }))[0]
      : tree instanceof NotYet
      ? undefined
      : descendants(tree).find((other) => other.id === id);
    return now && reached(now.states!) ||
      new NotYet(now ? "it was clicked, but did not change" : "it was clicked, and has gone since");
  });
  return outcome;
}

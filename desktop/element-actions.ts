/** Operates one control by the best route, and reads back what was set. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details, type State } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { parseChord, toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { click } from "./click.ts";
import type { Desktop } from "./desktop.ts";
import { sendKeys, typeText } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome, outcomeOf } from "./outcome.ts";
import { perform, supports } from "./perform.ts";
import { requireTree } from "./tree.ts";

/** The most characters that are filled into a field or read from it. */
export const MAX_TEXT = 4_000_000;

const STATE_VERBS = {
  checked: { set: "check", clear: "uncheck" },
  expanded: { set: "expand", clear: "collapse" },
};

/** Reads the element's states and value again and again, until `check` no longer returns `NotYet`. */
export async function readBack(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  check: (details: Details) => NotYet | undefined,
): Promise<void> {
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const [details] = await desktop.driver.inspect(deadline, [match.element.id], {
      states: true,
      value: MAX_TEXT,
    });
    if (!details) {
      throw new AgentError({
        goal: `confirm that it worked to ${goal}`,
        found: "it has gone since",
        hint: "Look before you repeat it.",
        code: "gone",
      });
    }
    return check(details);
  });
}

/** The text field inside an editable drop-down, or else the match itself. */
function fieldOf(match: Match): Match {
  if (match.element.role !== "combobox") return match;
  const textbox = descendants(match.element).find(({ role }) => role === "textbox");
  return textbox ? { ...match, element: textbox } : match;
}

async function replaceByTyping(
  desktop: Desktop,
  deadline: Deadline,
  field: Match,
  value: string,
): Promise<Outcome> {
  const text = toTypableText(value);
  const clearKeys = withKeysHeld(parseChord("Mod+A"));
  // Typed text replaces the selection. Without any text, the selection has to be deleted.
  if (!text) clearKeys.push(...withKeysHeld(["Backspace"]));
  return await desktop.exclusive(deadline, async () => {
    const notCleared = await sendKeys(desktop, deadline, field, clearKeys);
    if (notCleared) return notCleared;
    return outcomeOf("keyboard", await typeText(desktop, deadline, field, text));
  });
}

export async function fill(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  text: string,
): Promise<Outcome> {
  const field = fieldOf(match);
  const { role, states, foundBy } = field.element;
  const goal = `fill ${describeElement(match.element)}`;
  const value = text.replace(/\r\n?/g, "\n");
  if (foundBy) {
    const { fillVisually } = await import("./vision/visual-actions.ts");
    return await fillVisually(desktop, deadline, field, value);
  }
  const settable = await supports(desktop, deadline, field, "setText");
  if (!settable && role !== "textbox" && role !== "spinbutton" && !states.includes("editable")) {
    throw new AgentError({
      goal,
      found: "it takes no text",
      hint: "Use select, check or setValue, or find its field with getByLabel.",
    });
  }
  if (states.includes("readonly")) {
    return new NotYet("it is read-only", { hint: "Fill another field, or first do what unlocks this one." });
  }
  if (value.includes("\n") && !states.includes("multiline")) {
    throw new AgentError({
      goal,
      found: "it holds one line, and the text has more",
      hint: "To submit it, press Enter.",
    });
  }
  if (value.includes("\0") || !value.isWellFormed()) {
    throw new AgentError({ goal, found: "the text holds a NUL or half of a surrogate pair" });
  }
  if (!settable && value.includes("\t")) {
    throw new AgentError({
      goal,
      found: "it can only be typed into, and a tab would leave it",
      hint: "Paste the text.",
    });
  }

  const outcome = settable
    ? await perform(desktop, deadline, field, { kind: "setText", text: value })
    : await replaceByTyping(desktop, deadline, field, value);
  if (outcome instanceof NotYet) return outcome;
  await readBack(desktop, deadline, field, goal, ({ value: actual = "" }) => {
    if (!states.includes("password")) {
      return actual === value ? undefined : new NotYet(`it holds ${quote(actual)} instead`);
    }
    // A password field shows only dots, one for each UTF-16 unit or for each code point.
    const sameLength = actual.length === value.length || actual.length === [...value].length;
    return sameLength ? undefined : new NotYet(`it holds ${actual.length} characters instead`);
  });
  return confirmed(outcome);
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
  const tolerance = 1e-6 * Math.max(1, Math.abs(value));
  await readBack(desktop, deadline, match, goal, (details) => {
    const error = Math.abs(details.range!.now - value);
    return error > tolerance ? new NotYet(`it is at ${details.value}`) : undefined;
  });
  return confirmed(outcome);
}

/** Returns the element with its current states, or `undefined` if it has gone. */
async function reread(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<Details | undefined> {
  if (element.foundBy) {
    const [details] = await desktop.driver.inspect(deadline, [element.id], { states: true });
    return details;
  }
  // Some controls change their name with their state, and `inspect` takes a renamed element for gone.
  const tree = await requireTree(desktop, deadline, window);
  if (tree instanceof NotYet) return undefined;
  return descendants(tree).find(({ id }) => id === element.id);
}

/**
 * Clicks the control if it is not in the state yet. A menu item is gone once clicked, so it is not read back.
 */
export async function setState(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  state: "checked" | "expanded",
  wanted: boolean,
): Promise<Outcome> {
  const { role, states } = match.element;
  const verb = STATE_VERBS[state][wanted ? "set" : "clear"];
  const goal = `${verb} ${describeElement(match.element)}`;
  const isAsWanted = (current: State[]): boolean =>
    current.includes(state) === wanted && !current.includes("mixed");
  const hasSuchState = state === "checked"
    ? states.includes("checkable")
    : states.includes("expanded") || states.includes("collapsed");
  if (!hasSuchState) throw new AgentError({ goal, found: "it has no such state", hint: "Use click." });
  if (isAsWanted(states)) return { effect: "confirmed" };
  if (role === "radio" && !wanted) {
    throw new AgentError({ goal, found: "a radio button is cleared by checking another" });
  }
  const canExpand = state === "expanded" && await supports(desktop, deadline, match, "expand");
  const outcome = canExpand
    ? await perform(desktop, deadline, match, { kind: "expand" })
    : await click(desktop, deadline, match);
  if (outcome instanceof NotYet || role.startsWith("menuitem")) return outcome;
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const current = await reread(desktop, deadline, match);
    if (!current) return new NotYet("it was clicked, and has gone since");
    if (!isAsWanted(current.states!)) return new NotYet("it was clicked, but did not change");
  });
  return confirmed(outcome);
}

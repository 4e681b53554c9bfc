/** Selects a phrase in a field or a document, and reads what is selected. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, type Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { isTextField } from "./focus.ts";
import { focus } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome } from "./outcome.ts";
import { perform, supports } from "./perform.ts";
import { MAX_TEXT } from "./read-back.ts";
import { withWholeText } from "./read.ts";

const TEXT_ROLES: ReadonlySet<Role> = new Set(["textbox", "paragraph", "heading", "text", "terminal"]);

/** The innermost elements that hold a text of their own. */
function textHoldersIn(element: Element): Element[] {
  const inner = element.content === undefined ? element.children.flatMap(textHoldersIn) : [];
  if (inner.length) return inner;
  return TEXT_ROLES.has(element.role) || isTextField(element) ? [element] : [];
}

/** Returns the selected text. Parts that lie in different paragraphs get a line each. */
export async function selectedTextOf(
  { driver }: Desktop,
  deadline: Deadline,
  element: Element,
): Promise<string> {
  const holders = textHoldersIn(element);
  const details = await driver.inspect(deadline, holders.map(({ id }) => id), { selectedText: true });
  const texts = details.flatMap((holder) => holder?.selectedText ?? []);
  if (texts.length) return texts.filter(Boolean).join("\n");
  throw new AgentError({
    goal: `read the selected text of ${describeElement(element)}`,
    found: "its program does not tell it",
    hint: "Copy it, and read the clipboard.",
  });
}

/** `occurrence` counts from 0. Without it, the phrase must occur once. */
export async function selectText(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { phrase, occurrence }: { phrase: string; occurrence?: number },
): Promise<Outcome> {
  const goal = `select ${quote(phrase)} in ${describeElement(match.element)}`;
  const scope = await withWholeText(desktop, deadline, match);
  const holders = textHoldersIn(scope.element).filter(({ states }) => !states.includes("password"));
  const details = await desktop.driver.inspect(deadline, holders.map(({ id }) => id), { value: MAX_TEXT });
  const places = holders.flatMap((element, index) => {
    const text = details[index]?.value ?? element.name;
    return text.split(phrase).slice(1).map((_, occurrence) => ({ element, occurrence }));
  });
  if (places.length > 1 && occurrence === undefined) {
    throw new AgentError({
      goal,
      found: `it occurs ${places.length} times`,
      hint: "Give more of the text, or the occurrence, which counts from 0.",
    });
  }
  const place = places[occurrence ?? 0];
  if (!place) {
    return new NotYet(
      places.length ? `it occurs only ${places.length} times` : "its text does not hold that phrase",
      {
        hint: places.length ? undefined : "The case counts, and a phrase must lie within one paragraph.",
      },
    );
  }
  const holder = { ...scope, element: place.element };
  if (place.element.foundBy || !await supports(desktop, deadline, holder, "selectText")) {
    throw new AgentError({ goal, found: "its program offers no way to", hint: "Use the pointer or keys." });
  }
  return await desktop.exclusive(deadline, async () => {
    // The commands that follow act on the selection of the field that has the focus.
    const field = [scope.element, ...descendants(scope.element)].findLast((element) =>
      isTextField(element) && (element === place.element || descendants(element).includes(place.element))
    );
    const notFocused = field &&
      await focus(desktop, deadline, { ...scope, element: field }, { keepsCaret: true });
    if (notFocused) return notFocused;
    const outcome = await perform(desktop, deadline, holder, {
      kind: "selectText",
      phrase,
      occurrence: place.occurrence,
    });
    if (outcome instanceof NotYet) return outcome;
    await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      const selected = await selectedTextOf(desktop, deadline, place.element);
      if (selected !== phrase) return new NotYet(`${quote(selected)} is selected instead`);
    });
    return confirmed(outcome);
  });
}

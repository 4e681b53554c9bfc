/** Reads the facts, the value or the text of one element. */
import type { Deadline } from "../core/deadline.ts";

import { descendants, type Element, type ElementInfo, FIELD_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { readDate } from "./date-field.ts";
import type { Desktop } from "./desktop.ts";
import { MAX_TEXT } from "./read-back.ts";

import { describeUnread } from "./gaps.ts";
import { describeElement, type Match } from "./match.ts";
import { hasRole } from "./matching.ts";
import { readWholeTree } from "./tree.ts";
import { withSeenChoice } from "./vision/drop-down-text.ts";

export async function infoOf(
  { driver, refs }: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<ElementInfo> {
  const [{ value, automationId: id, bounds, range, formula, confidence } = {}] = await driver.inspect(
    deadline,
    [
      element.id,
    ],
    {
      value: 10_000,
      formula: true,
      automationId: true,
      bounds: true,
    },
  );
  const { role, name, states, foundBy, checkUnknown } = element;
  return {
    ref: refs.issue(window.id, element),
    role,
    name,
    states,
    value,
    id,
    bounds,
    range,
    ...formula && { formula },
    ...checkUnknown && { checkUnknown },
    ...foundBy ? { seen: foundBy, confidence: confidence ?? element.confidence } : {},
    app: window.names[0],
    window: window.title,
  };
}

/** Returns `undefined` if the element holds no value. */
export async function valueOf(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
): Promise<string | undefined> {
  if (element.isDateField) return await readDate(desktop, deadline, element);
  const [details] = await desktop.driver.inspect(deadline, [element.id], { value: MAX_TEXT });
  if (details?.valueCut) {
    throw new AgentError({
      goal: `read ${describeElement(element)}`,
      found: `it holds over ${MAX_TEXT} characters`,
      hint: "Save it to a file.",
    });
  }
  return (await withSeenChoice(desktop, deadline, element, details))?.value;
}

/** Returns how sure OCR is of the element's text, or `undefined` if the program itself tells that text. */
export async function ocrConfidenceOf(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
): Promise<number | undefined> {
  if (element.role !== "combobox" || !element.opaque) return element.confidence;
  const [details] = await desktop.driver.inspect(deadline, [element.id], { value: 1 });
  return (await withSeenChoice(desktop, deadline, element, details))?.confidence;
}

/** Returns a field's content, a control's name, or the lines inside a container. */
export async function textOf(desktop: Desktop, deadline: Deadline, element: Element): Promise<string> {
  const { role, name, children } = element;
  const holdsValue = FIELD_ROLES.has(role) || element.isDateField ||
    ["cell", "paragraph", "terminal", "progressbar", "meter"].includes(role);
  const value = holdsValue ? await valueOf(desktop, deadline, element) : undefined;
  if (value !== undefined || FIELD_ROLES.has(role)) return value ?? "";
  const nameIsText = name !== "" && ["tab", "button", "link", "menuitem", "listitem", "cell"].includes(role);
  if (nameIsText || !children.length) return element.content ?? name;
  const parts = await textsOfChildren(desktop, deadline, element);
  return parts.join(hasRole(element, "row") || role === "paragraph" ? " " : "\n");
}

/** In GTK a tab or an expander has its content as its children, which are a part of the text around it. */
async function textsOfChildren(
  desktop: Desktop,
  deadline: Deadline,
  { children }: Element,
): Promise<string[]> {
  const parts = await Promise.all(
    children.filter(({ role }) => role !== "img").map(async (child) => {
      const text = await textOf(desktop, deadline, child);
      const holdsContent = text === child.name &&
        (child.role === "tab" || child.role === "button" && child.states.includes("expanded"));
      const content = holdsContent ? await textsOfChildren(desktop, deadline, child) : [];
      return [text, ...content.filter((line) => line !== text)];
    }),
  );
  return parts.flat().filter(Boolean);
}

/** Says which part of the element `textOf` leaves out because it was not read, if there is one. */
export function unreadInside(element: Element): string | undefined {
  return [element, ...descendants(element)].map(describeUnread).find(Boolean);
}

/** Reads the element again with all that it left out, as far as its program describes that. */
export async function readAgainWhole(desktop: Desktop, deadline: Deadline, match: Match): Promise<Match> {
  const root = await readWholeTree(desktop, deadline, match.window, { wholeTables: true });
  const element = [root, ...descendants(root)].find(({ id }) => id === match.element.id);
  return element ? { ...match, element, root } : match;
}

/** Adds the paragraphs that a document leaves out because they are not in view. */
export async function withWholeText(desktop: Desktop, deadline: Deadline, match: Match): Promise<Match> {
  const lacksText = [match.element, ...descendants(match.element)].some(({ omits }) => omits === "text");
  return lacksText ? await readAgainWhole(desktop, deadline, match) : match;
}

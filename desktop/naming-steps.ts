/** Makes the step for one element, and tries steps on a tree that has already been read. */
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import type { Step } from "../core/target.ts";
import { filterByStep } from "./matching.ts";

export function stepFor({ role, name, label, foundBy }: Element): Step {
  if (FIELD_ROLES.has(role) && label) return { label };
  if (!name) return { role };
  // Vision may see the same control as a button at one time and as a text at another.
  if (role === "text" || foundBy && role === "button") return { text: name };
  return { role, name };
}

/** Whether `findByStepsIn` can follow the step. Other steps need more than the tree. */
export function needsOnlyTree(step: Step): boolean {
  const { role: _role, name: _name, exact: _exact, text: _text, label: _label, nth: _nth, filter, ...rest } =
    step;
  const { has = [], ...otherFilters } = filter ?? {};
  return Object.values({ ...rest, ...otherFilters }).every((value) => value === undefined) &&
    has.every(needsOnlyTree);
}

export function findByStepsIn(root: Element, steps: Step[]): Element[] {
  let matches = [root];
  for (const step of steps) {
    const { role, name, text, label, filter, nth } = step;
    if ((role ?? name ?? text ?? label) !== undefined) {
      matches = filterByStep([...new Set(matches.flatMap((scope) => descendants(scope)))], step);
    }
    if (filter?.has) matches = matches.filter((match) => findByStepsIn(match, filter.has!).length > 0);
    if (nth !== undefined) matches = matches.slice(nth).slice(0, 1);
  }
  return matches;
}

/** Whether the steps find the element and nothing else. */
export function findsOnly(root: Element, steps: Step[], { id }: Element): boolean {
  const matches = findByStepsIn(root, steps);
  return matches.length === 1 && matches[0].id === id;
}

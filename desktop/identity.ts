/** The last check before an action: that the element, and the row around it, are still those that were found. */
import type { Deadline } from "../core/deadline.ts";
import type { Inspection } from "../core/driver.ts";
import type { Details, Element } from "../core/element.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";
import { chainOf, isInSameRows, markRows, type RowMark } from "./rows.ts";
import { hasNoTree, readWholeTree } from "./tree.ts";

export const GONE = "it has gone or changed";

/** The tree in which the match was found, or else the newest one of its window. */
export function rootOf({ shared }: Desktop, { root, window }: Match): Element | undefined {
  return root ?? shared.trees.get(window.id);
}

/** Reads the element afresh. The stand-in for a window without a tree is answered from the window. */
export async function inspectMatch(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
  wanted: Inspection,
): Promise<Details | undefined> {
  if (!hasNoTree(element)) return (await desktop.driver.inspect(deadline, [element.id], wanted))[0];
  const current = (await desktop.windows(deadline)).find(({ id }) => id === window.id);
  return current && { states: [], bounds: current.bounds, visible: current.bounds };
}

function findChange(tree: Element, { id, role, name }: Element, marks: RowMark[]): NotYet | undefined {
  if (tree.id === id) return undefined;
  const [current] = chainOf(tree, id);
  // Some toolkits name a drop-down by its choice.
  if (current?.role !== role || current.name !== name && role !== "combobox") return new NotYet(GONE);
  return isInSameRows(tree, id, marks) ? undefined : new NotYet("its row shows another item now");
}

/**
 * Returns the element's states and the `wanted` details, if it is enabled and still the same element in the
 * same row. All of that is read in one request, so that input can follow at once.
 */
export async function confirmIdentity(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  wanted: Inspection = {},
): Promise<Details | NotYet> {
  const { element, window } = match;
  const inspection = { ...wanted, states: true };
  const root = element.foundBy || hasNoTree(element) ? undefined : rootOf(desktop, match);
  const marks = root ? markRows(root, element.id) : [];
  const witnesses = marks.flatMap((mark) => mark.witnesses).filter((id) => id !== element.id);
  let [details, witnessDetails] = await Promise.all([
    inspectMatch(desktop, deadline, match, inspection),
    witnesses.length ? desktop.driver.inspect(deadline, witnesses, { states: true }) : [],
  ]);
  if (details && witnessDetails.some((witness) => !witness)) {
    // A text of the row has changed. Only a new tree shows whether that is harmless.
    await readWholeTree(desktop, deadline, window);
    details = await inspectMatch(desktop, deadline, match, inspection);
  }
  if (!details) return new NotYet(GONE);
  if (details.states!.includes("disabled")) return new NotYet("it is disabled");
  const newest = root && desktop.shared.trees.get(window.id);
  return (newest && findChange(newest, element, marks)) ?? details;
}

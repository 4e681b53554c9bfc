/** Builds a snapshot: keeps the useful elements, and reads their details. `snapshot-lines.ts` prints it. */
import type { Deadline } from "../core/deadline.ts";
import type { CacheableRead, WindowInfo } from "../core/driver.ts";
import {
  descendants,
  type Details,
  type Element,
  FIELD_ROLES,
  type FoundBy,
  type Role,
  type State,
} from "../core/element.ts";
import { NoAnswer } from "../core/errors.ts";
import type { Rect } from "../core/geometry.ts";
import { plainName } from "../core/target.ts";
import type { Desktop } from "./desktop.ts";
import { treeWithOcr } from "./vision/ocr-tree.ts";
import { hasNoTree } from "./vision/search-regions.ts";

export interface SnapshotNode {
  role: Role;
  name: string;
  states: (State | "active" | "modal" | "minimized")[];
  ref?: string;
  value?: string;
  bounds?: Rect;
  /** The rows in `children`, counted from 0, where those are not all. */
  page?: Element["page"];
  /** How the element was found, if it is in no accessibility tree. */
  seen?: FoundBy;
  /** What is left out, and why. */
  note?: string;
  children: SnapshotNode[];
}

/** A longer name or value is cut. */
export const MAX_VALUE_LENGTH = 500;
/** The share of the time that reading the trees may take; the rest is for values. */
const TREE_SHARE = 0.75;
const LATE = "its content is left out: the program did not answer in time";
const WITH_VALUE: ReadonlySet<Role> = new Set([
  ...FIELD_ROLES,
  ...["progressbar", "meter", "terminal", "cell", "paragraph"] as const,
]);

function isUseful({ role, name, page, cut, children }: Element): boolean {
  if (page || cut) return true;
  if (role === "scrollbar" || role === "separator") return false;
  if (role === "paragraph") return !children.length;
  return name !== "" || !["generic", "text", "img", "group", "region", "form"].includes(role);
}

/** The useful elements below one, without the labels that only repeat the name of the field after them. */
export function prune(element: Element): Element[] {
  const kept = element.children.flatMap((child) =>
    isUseful(child) ? [{ ...child, children: prune(child) }] : prune(child)
  );
  return kept.filter(({ role, name }, index) =>
    role !== "text" || !kept[index + 1]?.label || plainName(kept[index + 1].name) !== plainName(name)
  );
}

interface Part {
  root?: Element;
  /** Every element gets its bounds. */
  full?: boolean;
}

interface Content extends CacheableRead {
  root: Element;
  details: Map<Element, Details | undefined>;
  note?: string;
}

async function contentOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  part: Part,
): Promise<Content> {
  const brief = deadline.child(deadline.remaining() * TREE_SHARE);
  const { tree, note } = await treeWithOcr(desktop, brief, window, part.root);
  const root = { ...tree, children: prune(tree) };
  const all = [root, ...descendants(root)];
  const asked = all.filter((element) => !hasNoTree(element) && (part.full || WITH_VALUE.has(element.role)));
  const answers = await desktop.driver.inspect(deadline, asked.map(({ id }) => id), {
    value: MAX_VALUE_LENGTH,
    bounds: part.full,
  }).catch((error) => {
    if (!(error instanceof NoAnswer)) throw error;
  });
  return {
    root,
    details: new Map(asked.map((element, index) => [element, answers?.[index]])),
    note: note ?? (answers ? undefined : "values are left out: the program did not answer in time"),
    complete: !!answers && !note && !all.some(({ cut }) => cut),
  };
}

export async function snapshotOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options: Part,
): Promise<SnapshotNode> {
  const { driver, refs } = desktop;
  const windowStates = (["active", "modal", "minimized"] as const).filter((state) => window[state]);
  const read = (): Promise<Content> => contentOf(desktop, deadline, window, options);
  const { root, details, note } =
    await (options.root || !driver.cachedRead
      ? read()
      : driver.cachedRead(deadline, window, options.full ? "full" : "brief", read));
  function convert(element: Element): SnapshotNode {
    const { role, name, states, page, cut, foundBy: seen, children } = element;
    const { value, valueCut, bounds } = details.get(element) ?? {};
    const note = cut ? LATE : valueCut ? "its value is cut; read it for the whole" : undefined;
    const ref = element === root && !options.root ? undefined : refs.issue(window.id, element);
    return { role, name, states, ref, value, bounds, page, seen, note, children: children.map(convert) };
  }
  const snapshot = convert(root);
  if (!options.root) snapshot.states = windowStates;
  if (hasNoTree(root)) snapshot.bounds = window.bounds;
  snapshot.note ??= note;
  return snapshot;
}

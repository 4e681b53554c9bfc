/** Finds where an element is seen, and what lies over it. */
import { descendants, type Role } from "../../../core/element.ts";
import { centre, contains, overlap, type Point, type Rect } from "../../../core/geometry.ts";
import { quote } from "../../../core/text.ts";
import { handleOf, topLevelAt } from "../handles.ts";
import { type Client, ifThere } from "./client.ts";
import { unlessRefused } from "./com.ts";
import {
  current,
  type Facts,
  isClassic,
  lineage,
  nativeHandle,
  type Node,
  offers,
  rectOf,
  type Remote,
  text,
  type Tree,
} from "./node.ts";
import { roleOf } from "./roles.ts";

const DEEPEST = 200;
/** These pass their clicks to the control around them. */
const PASSIVE: ReadonlySet<Role> = new Set(["text", "img", "cell"]);
/** These often lie behind or around the siblings that come before them. */
const BACKDROPS: ReadonlySet<Role> = new Set(["generic", "group", "text", "img", "tablist", "scrollbar"]);

export function boundsNow({ remote }: Node): Rect | undefined {
  return rectOf(ifThere(() => current(remote, "BoundingRectangle")));
}

/** What its containers leave of `bounds`. `place` gives theirs. */
export function clipped(node: Node, bounds: Rect | undefined, place = boundsNow): Rect | undefined {
  return lineage(node).slice(1)
    .filter(({ popup, parent, facts }) => popup === node.popup && (!parent || offers(facts, "Scroll")))
    .map((container) => place(container)).reduce((rest, clip) => clip ? overlap(rest, clip) : rest, bounds);
}

function describe(facts?: Facts): string {
  const [role, name] = facts ? [roleOf(facts), text(facts.Name)] : ["generic", ""];
  return role === "generic" && !name ? "another part of the window" : `${role} ${quote(name, 60)}`;
}

function byHit(client: Client, node: Node, hit: Remote): string | undefined {
  const chain = lineage(node);
  using held = new DisposableStack();
  let link: Remote | undefined = hit;
  for (let depth = 0; link && depth < DEEPEST; depth++) {
    const key = String(current(link, "RuntimeId") ?? "");
    const met = key && chain.find(({ facts }) => String(facts.RuntimeId) === key);
    if (met === node) return undefined;
    if (met && link !== hit) break;
    // A backdrop that is no element is reported as its container. A classic control has none.
    if (met) return PASSIVE.has(node.role) || isClassic(node.facts) ? undefined : describe();
    link = held.use(client.walker.get("IUIAutomationElement", "GetParentElement", link));
  }
  return describe(client.factsNow(hit));
}

/** Later siblings are drawn on top, unless they are windows. */
function byOrder(node: Node, point: Point): string | undefined {
  const at = (area?: Rect): boolean => !!area && contains(area, point);
  const over = lineage(node)
    .flatMap((link) => link.parent?.children.slice(link.parent.children.indexOf(link) + 1) ?? [])
    .filter(({ facts }) => !nativeHandle(facts)).flatMap((later) => [later, ...descendants(later)])
    .find((other) =>
      !BACKDROPS.has(other.role) && !other.popup && !other.facts.IsOffscreen &&
      at(rectOf(other.facts.BoundingRectangle)) && at(clipped(other, boundsNow(other)))
    );
  return over && describe(over.facts);
}

export function coverOf(client: Client, { window }: Tree, node: Node): string | undefined {
  const area = node.parent && !node.popup && clipped(node, boundsNow(node));
  if (!area) return undefined;
  const point = centre(area);
  const [packed] = new BigUint64Array(Int32Array.of(point.x, point.y).buffer);
  // The system's hit test sees only the window that is on top.
  const onTop = topLevelAt(point) === handleOf(window.id);
  using hit = onTop
    ? unlessRefused(() => client.api.get("IUIAutomationElement", "ElementFromPoint", packed))
    : undefined;
  return hit ? byHit(client, node, hit) : byOrder(node, point);
}

/** Finds the visible part of an element, and what covers it. */
import { descendants, type Role } from "../../../core/element.ts";
import { centre, contains, overlap, type Point, type Rect } from "../../../core/geometry.ts";
import { quote } from "../../../core/text.ts";
import { handleOf, topLevelAt } from "../handles.ts";
import { type Client, ignoreGone } from "./client.ts";
import { unlessRefused } from "./com.ts";
import { CONTROL } from "./constants.ts";
import {
  asString,
  currentProperty,
  type Facts,
  hasPattern,
  isClassic,
  nativeHandle,
  type Node,
  rectOf,
  type Remote,
  selfAndAncestors,
  type Tree,
} from "./node.ts";
import { roleOf } from "./roles.ts";
import { isInWebPage, isPopupContainer } from "./toolkits.ts";

const MAX_DEPTH = 200;
/** Elements with these roles pass their clicks to the control around them. */
const PASSIVE: ReadonlySet<Role> = new Set(["text", "img", "cell"]);
/** Elements with these roles often lie behind or around the siblings that come before them. */
const BACKDROPS: ReadonlySet<Role> = new Set(["generic", "group", "text", "img", "tablist", "scrollbar"]);

export function currentBounds({ remote }: Node): Rect | undefined {
  return rectOf(ignoreGone(() => currentProperty(remote, "BoundingRectangle")));
}

/** Clips `bounds` to the node's window and scrolling containers. `boundsOf` returns the bounds of those. */
export function clipToContainers(
  node: Node,
  bounds: Rect | undefined,
  boundsOf = currentBounds,
): Rect | undefined {
  return selfAndAncestors(node).slice(1)
    .filter(({ popup, parent, facts }) => popup === node.popup && (!parent || hasPattern(facts, "Scroll")))
    .map((container) => boundsOf(container)).reduce(
      (rest, clip) => clip ? overlap(rest, clip) : rest,
      bounds,
    );
}

function describe(facts?: Facts): string {
  const [role, name] = facts ? [roleOf(facts), asString(facts.Name)] : ["generic", ""];
  return role === "generic" && !name ? "another part of the window" : `${role} ${quote(name, 60)}`;
}

function coverByHitTest(client: Client, node: Node, hit: Remote, point: Point): string | undefined {
  const chain = selfAndAncestors(node);
  using held = new DisposableStack();
  let link: Remote | undefined = hit;
  for (let depth = 0; link && depth < MAX_DEPTH; depth++) {
    const key = String(currentProperty(link, "RuntimeId") ?? "");
    const common = key ? chain.find(({ facts }) => String(facts.RuntimeId) === key) : undefined;
    if (common === node) return undefined;
    if (common && link !== hit) break;
    if (common) {
      // The hit is an ancestor. A web page reports so a backdrop that is not an element. Elsewhere, a hit test
      // often stops at a container.
      if (!isInWebPage(common)) return coverByTreeOrder(node, point);
      return PASSIVE.has(node.role) ? undefined : describe();
    }
    link = held.use(client.walker.get("IUIAutomationElement", "GetParentElement", link));
  }
  const facts = client.currentFacts(hit);
  // XAML lays windows that only host its content or take its input over that content.
  const isHost = facts && roleOf(facts) === "generic" && (!facts.Name || nativeHandle(facts));
  return isHost && !isClassic(node.facts) && !isInWebPage(node)
    ? coverByTreeOrder(node, point)
    : describe(facts);
}

/** A dialog inside the window, or the layer under an open XAML popup, takes the clicks of all that is outside it. */
function coverByLayer(client: Client, { root, lightDismiss }: Tree, node: Node): string | undefined {
  const chain = selfAndAncestors(node);
  if (chain.some(({ facts }) => isPopupContainer(facts))) return undefined;
  const dialog = descendants(root).find((other) =>
    isPopupContainer(other.facts) && other.role === "dialog" && currentBounds(other)
  );
  if (dialog) return describe(dialog.facts);
  // A menu bar takes clicks while one of its menus is open.
  if (!lightDismiss || chain.some(({ role }) => role === "menubar")) return undefined;
  return client.currentFacts(lightDismiss)?.ControlType === CONTROL.Button
    ? "an open menu or flyout"
    : undefined;
}

/**
 * Finds a cover by the order of the tree: later siblings are drawn on top, unless they are native windows. A XAML
 * popup lies above all that is outside it.
 */
function coverByTreeOrder(node: Node, point: Point): string | undefined {
  const containsPoint = (area?: Rect): boolean => !!area && contains(area, point);
  const covering = selfAndAncestors(node)
    .filter((_, index, chain) => !chain.slice(0, index + 1).some(({ facts }) => isPopupContainer(facts)))
    .flatMap((link) => link.parent?.children.slice(link.parent.children.indexOf(link) + 1) ?? [])
    .filter(({ facts }) => !nativeHandle(facts)).flatMap((later) => [later, ...descendants(later)])
    .find((other) =>
      !BACKDROPS.has(other.role) && !other.popup && !other.facts.IsOffscreen &&
      containsPoint(rectOf(other.facts.BoundingRectangle)) &&
      containsPoint(clipToContainers(other, currentBounds(other)))
    );
  return covering && describe(covering.facts);
}

export function coverOf(client: Client, tree: Tree, node: Node, at?: Point): string | undefined {
  if (!node.parent || node.popup) return undefined;
  const layer = coverByLayer(client, tree, node);
  if (layer) return layer;
  const area = clipToContainers(node, currentBounds(node));
  if (!area) return undefined;
  const point = at ?? centre(area);
  const [packed] = new BigUint64Array(Int32Array.of(point.x, point.y).buffer);
  // The system's hit test reaches only the window that is on top.
  const onTop = topLevelAt(point) === handleOf(tree.window.id);
  using hit = onTop
    ? unlessRefused(() => client.api.get("IUIAutomationElement", "ElementFromPoint", packed))
    : undefined;
  return hit ? coverByHitTest(client, node, hit, point) : coverByTreeOrder(node, point);
}

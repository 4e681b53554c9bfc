/**
 * Tree views. An item is opened by a click on its arrow, because TVM_EXPAND notifies the program only the first
 * time that it opens an item.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { Point } from "../../core/geometry.ts";
import { pointBeforeLabel } from "./classic-hit-test.ts";
import { checkStatesOf, type Items, type Part, type Traits, type WantedItems } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { hasStyle } from "./handles.ts";
import { sendAndWait, sendForHandle } from "./messages.ts";
import { remoteBounds, remoteRect, remoteStruct } from "./remote.ts";

/** The most children of one item that are read. */
const MAX_CHILDREN = { usual: 300, whole: 20_000 };

/** Yields the handles of an item's children, or without a `parent` those of the top items. */
function* childItems(deadline: Deadline, hwnd: bigint, parent = 0n): Generator<bigint> {
  let item = sendForHandle(
    deadline,
    hwnd,
    WIN.TVM_GETNEXTITEM,
    parent ? WIN.TVGN_CHILD : WIN.TVGN_ROOT,
    parent,
  );
  while (item) {
    yield item;
    item = sendForHandle(deadline, hwnd, WIN.TVM_GETNEXTITEM, WIN.TVGN_NEXT, item);
  }
}

/** An item's handle is an address, and one that was freed may crash the program. Each is therefore found anew. */
function isStillThere(deadline: Deadline, hwnd: bigint, path: bigint[]): boolean {
  return path.every((item, depth) =>
    childItems(deadline, hwnd, path[depth - 1]).some((child) => child === item)
  );
}

function readChildren(deadline: Deadline, hwnd: bigint, path: bigint[], { whole }: WantedItems): Items {
  const limit = whole ? MAX_CHILDREN.whole : MAX_CHILDREN.usual;
  const children = childItems(deadline, hwnd, path.at(-1)).take(limit + 1).toArray();
  const parts = children.slice(0, limit).map((child) => describeItem(deadline, hwnd, [...path, child]));
  return children.length > limit ? { parts, omits: "later rows" } : { parts };
}

/** `path` holds the handles from a top item down to this one. */
function describeItem(deadline: Deadline, hwnd: bigint, path: bigint[]): Part {
  const item = path.at(-1)!;
  const { text, field } = remoteStruct(deadline, { hwnd, message: WIN.TVM_GETITEMW, index: 0 }, "TVITEMW", {
    mask: WIN.TVIF_TEXT | WIN.TVIF_STATE | WIN.TVIF_CHILDREN,
    hItem: item,
    stateMask: 0xffff,
  });
  const state = field("state");
  const isOpen = !!(state & WIN.TVIS_EXPANDED);
  const labelRequest = { hwnd, message: WIN.TVM_GETITEMRECT, index: 1 };
  const handleBytes = new Uint8Array(BigInt64Array.of(item).buffer);
  const pointOn = (area: number): Point | undefined =>
    pointBeforeLabel(hwnd, remoteRect(deadline, labelRequest, handleBytes), (point) => {
      const hit = remoteStruct(
        deadline,
        { hwnd, message: WIN.TVM_HITTEST, index: 0 },
        "TVHITTESTINFO",
        point,
      );
      return !!(hit.field("flags") & area);
    });
  return {
    hwnd,
    item: `${item}`,
    role: "treeitem",
    name: text,
    states: [
      !!(state & WIN.TVIS_SELECTED) && "selected",
      !!field("cChildren") && (isOpen ? "expanded" : "collapsed"),
      ...hasStyle(hwnd, WIN.TVS_CHECKBOXES) ? checkStatesOf(state) : [],
    ],
    reread: (later) => isStillThere(later, hwnd, path) ? describeItem(later, hwnd, path) : undefined,
    bounds: () => remoteBounds(deadline, labelRequest, handleBytes),
    items: (wanted) => isOpen ? readChildren(deadline, hwnd, path, wanted) : { parts: [] },
    toggles: () => ({ expanded: pointOn(WIN.TVHT_ONITEMBUTTON), checked: pointOn(WIN.TVHT_ONITEMSTATEICON) }),
    actions: { reveal: () => sendAndWait(deadline, hwnd, WIN.TVM_ENSUREVISIBLE, 0, item) },
  };
}

export function describeTree(deadline: Deadline, hwnd: bigint): Traits {
  return { role: "tree", items: (wanted) => readChildren(deadline, hwnd, [], wanted) };
}

/** Finds the pages that Chromium shows in a window. It describes a page only some time after it was asked for it. */
import { descendants } from "../../../core/element.ts";
import { overlap, type Rect } from "../../../core/geometry.ts";
import { WIN } from "../constants.ts";
import { className, walkWindows } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { ignoreGone } from "./client.ts";
import { currentProperty, type Node, rectOf, type Tree } from "./node.ts";
import { isWeb } from "./toolkits.ts";

const PAGE_CLASS = "Chrome_RenderWidgetHostHWND";
/** A page that takes this share of its window is all that the window has to show. */
const WHOLE_WINDOW = 0.9;

export const UNDESCRIBED_PAGE =
  "It is built on Chromium, which has not described its page. Start it with --force-renderer-accessibility.";

/** The child windows that stand for the pages in view. */
export function pageWindowsIn(window: bigint): bigint[] {
  return walkWindows(user32().GetWindow(window, WIN.GW_CHILD), WIN.GW_HWNDNEXT)
    .filter((child) => user32().IsWindowVisible(child))
    .flatMap((child) => className(child) === PAGE_CLASS ? [child] : pageWindowsIn(child));
}

/** Whether the tree has a described page in the area. An empty page has at least its address as its value. */
export function hasPageIn(root: Node, area: Rect): boolean {
  return descendants(root).some(({ role, facts, children, remote }) =>
    role === "document" && isWeb(facts) && overlap(rectOf(facts.BoundingRectangle), area) &&
    (children.length || ignoreGone(() => currentProperty(remote, "ValueValue")))
  );
}

/** Whether the window has next to nothing but a page that is not described. */
export function isOnlyUndescribedPage({ window: { bounds }, undescribedPages }: Tree): boolean {
  return undescribedPages.some(({ facts }) => {
    const { width = 0, height = 0 } = rectOf(facts.BoundingRectangle) ?? {};
    return width * height >= WHOLE_WINDOW * bounds.width * bounds.height;
  });
}

/** Tells which toolkit an element belongs to, where toolkits must be treated differently. */
import { asString, type Facts, type Node, selfAndAncestors } from "./node.ts";

export function isWeb({ FrameworkId: framework }: Facts): boolean {
  return framework === "Chrome" || framework === "Gecko";
}

/** Chromium also draws Electron programs, Edge and WebView2. */
export function isChromium({ FrameworkId: framework, ClassName: name }: Facts): boolean {
  return framework === "Chrome" || asString(name).startsWith("Chrome_");
}

/** Whether the element is a web page or lies in one, and is not part of the browser around the page. */
export function isInWebPage(node: Node): boolean {
  return selfAndAncestors(node).some(({ role, facts }) => role === "document" && isWeb(facts));
}

/** LibreOffice hangs when it is asked for a whole subtree. The classes of its windows start with SAL. */
export function hangsOnSubtrees({ ClassName: name }: Facts): boolean {
  return asString(name).startsWith("SAL");
}

/** XAML and WPF put each menu, drop-down, flyout and dialog of a window into such an element. */
export function isPopupContainer({ ClassName: name }: Facts): boolean {
  return name === "Popup";
}

/** While a XAML menu or flyout is open, this invisible button fills the window and takes the next click. */
export function isLightDismissLayer({ ClassName: name }: Facts): boolean {
  return name === "PopupRoot";
}

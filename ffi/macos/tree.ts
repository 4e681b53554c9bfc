/** Reads one window, with its program's menu bar and open menus, into elements. */
import type { Deadline } from "../../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES, type Role, type TreeOptions } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import { centre, overlap } from "../../core/geometry.ts";
import { Ax, ignoreGone } from "./ax.ts";
import { STATUS_ITEM_TITLE } from "./bars.ts";
import { panelFacts } from "./file-panels.ts";
import {
  clipFrame,
  clippingAncestors,
  type Facts,
  inWebPage,
  isPopup,
  type Node,
  readFacts,
  selfAndAncestors,
} from "./node.ts";
import { asElement, asElements, asText, type Ref } from "./pool.ts";
import { ariaRole, OMITTED_ROLES } from "./roles.ts";
import { isCollection, readRows, type Rows } from "./rows.ts";
import { openMenus, type Surface, withoutAppleMenu } from "./surfaces.ts";
import { cf } from "./symbols.ts";

export const MAX_DEPTH = 200;
const POPUP_MARK = "popup ";
const MAY_BE_BUSY: ReadonlySet<Role> = new Set(["document", "table", "tree", "list"]);
// deno-fmt-ignore
const NAMED_BY_CONTENT: ReadonlySet<Role> = new Set([
  "button", "checkbox", "radio", "switch", "tab", "link", "heading", "cell", "columnheader", "menuitem", "option",
]);

export function inPopup(id: string): boolean {
  return id.startsWith(POPUP_MARK);
}

/**
 * macOS still describes a closed menu with all its items, so a menu is open only if it overlaps a menu
 * surface.
 */
export function isClosedMenu({ facts, parent }: Node, menus: Surface[]): boolean {
  return facts.axRole === "AXMenu" && isPopup(facts, parent) &&
    !menus.some(({ frame }) => overlap(facts.frame, frame));
}

function roleOf({ axRole, subrole, states, isStaticText }: Facts, parent?: Node): Role {
  const role = ariaRole(axRole, subrole);
  if (selfAndAncestors(parent).some(({ role }) => role === "combobox")) {
    if (role === "menu" || role === "list") return "listbox";
    if (parent!.role === "listbox") return "option";
  }
  if (isStaticText) return parent?.role === "row" ? "cell" : "text";
  if (role === "menuitem" && states.includes("checkable")) return "menuitemcheckbox";
  return parent?.role === "list" && role === "generic" ? "listitem" : role;
}

/** The tree of one window. It owns the native objects behind its elements. */
export class Tree implements Disposable {
  readonly ax: Ax;
  readonly nodes = new Map<string, Node>();
  readonly #byHash = new Map<bigint, Node[]>();
  readonly #menus: Surface[];
  #previous?: Tree;
  /** The tree is that of this one status item. */
  #statusItem?: Ref;

  /** Elements that were in the `previous` tree keep their ids. */
  constructor(
    deadline: Deadline,
    readonly pid: number,
    private readonly options: TreeOptions,
    previous?: Tree,
  ) {
    this.#menus = openMenus().filter((menu) => menu.pid === pid);
    this.#previous = previous;
    this.ax = new Ax(deadline);
  }

  /** Finds an object's node. Each reply holds new references, so they are compared by `CFEqual`. */
  find(ref: Ref): Node | undefined {
    return this.#byHash.get(cf().CFHash(ref))?.find((node) => cf().CFEqual(node.ref, ref));
  }

  readWindow(window: Ref): Element | undefined {
    const root = this.#readElement(window);
    if (!root || root.cut) return root;
    const button = asElement(ignoreGone(() => this.ax.get(window, "AXDefaultButton")));
    const id = button && this.find(button)?.id;
    const element = descendants(root).find((other) => other.id === id);
    if (element) element.isDefault = true;
    return root;
  }

  readStatusItem({ bar, item }: { bar: Ref; item: Ref }): Element | undefined {
    this.#statusItem = item;
    const root = this.#readElement(bar);
    // Most status items show only an icon.
    for (const child of root?.children ?? []) {
      child.name ||= asText(this.ax.get(item, "AXHelp")) || STATUS_ITEM_TITLE;
    }
    return root;
  }

  /** Reads open menus that belong to nothing in the window, such as some context menus, and perhaps the menu bar. */
  readMenus(app: Ref, root: Element, { withBar }: { withBar: boolean }): Element[] {
    const { ax } = this;
    const parent = this.nodes.get(root.id);
    const bar = withBar ? asElement(ax.get(app, "AXMenuBar")) : undefined;
    const found = [bar && this.#readElement(bar, parent)];
    for (const { frame } of this.#menus.toReversed()) {
      ignoreGone(() => {
        let ref = ax.elementAt(app, centre(frame));
        if (ref && ax.get(ref, "AXRole") === "AXMenuItem") ref = asElement(ax.get(ref, "AXParent"));
        if (!ref || ax.get(ref, "AXRole") !== "AXMenu") return;
        const owner = asElement(ax.get(ref, "AXParent")) ?? app;
        // This leaves out the Apple menu and its submenus.
        if (/^AXMenu(Bar)?Item$/.test(asText(ax.get(owner, "AXRole")))) return;
        found.push(this.#readElement(ref, parent));
      });
    }
    return found.filter((element) => !!element);
  }

  /** Drops the reference to the previous tree, which its owner may then free. */
  finish(): void {
    this.#previous = undefined;
  }

  [Symbol.dispose](): void {
    this.ax[Symbol.dispose]();
  }

  #readElement(ref: Ref, parent?: Node): Element | undefined {
    // Some programs list an object twice, or inside itself.
    if (this.find(ref)) return undefined;
    const facts = ignoreGone(() => readFacts(this.ax, ref, parent));
    if (!facts || parent && (OMITTED_ROLES.has(facts.axRole) || OMITTED_ROLES.has(facts.subrole))) {
      return undefined;
    }
    const role = roleOf(facts, parent);
    const mark = isPopup(facts, parent) || parent && inPopup(parent.id) ? POPUP_MARK : "";
    const previousId = this.#previous?.find(ref)?.id;
    const id = previousId && inPopup(previousId) === !!mark ? previousId : mark + crypto.randomUUID();
    const node: Node = { id, ref, role, facts, parent, namedBy: [] };
    if (isClosedMenu(node, this.#menus)) return undefined;
    const hash = cf().CFHash(ref);
    this.#byHash.set(hash, [...this.#byHash.get(hash) ?? [], node]);
    this.nodes.set(id, node);

    const element: Element = { id, role, name: facts.name, states: [...facts.states], children: [] };
    const chain = selfAndAncestors(node);
    Object.assign(element, panelFacts(facts.identifier, chain.at(-1)!.facts.identifier));
    if (facts.frame && !clipFrame(facts.frame, clippingAncestors(node).map(({ facts }) => facts.frame))) {
      element.states.push("offscreen");
    }
    try {
      ignoreGone(() => {
        this.#setLabel(node, element);
        this.#setStructure(node, element);
        if (chain.length >= MAX_DEPTH) element.omits = "depth";
        else if (isCollection(node)) this.#readRows(node, element, readRows(this.ax, node, this.options));
        else for (const child of this.#childrenOf(node)) this.#append(child, node, element);
      });
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      element.cut = true;
    }
    this.#setName(node, element);
    return element;
  }

  #setLabel(node: Node, element: Element): void {
    const label = asElement(node.facts.labelledBy);
    const text = label && node.parent ? ignoreGone(() => readFacts(this.ax, label).name) : undefined;
    // A pop-up button may have its choice as its title.
    if (node.facts.axRole === "AXPopUpButton" && this.ax.get(node.ref, "AXValue") === element.name) {
      element.name = "";
    }
    if (text) element.label = text;
    else if (FIELD_ROLES.has(node.role) && element.name) element.label = element.name;
    element.name ||= element.label ?? "";
  }

  #setStructure({ ref, role, facts }: Node, element: Element): void {
    if (role === "tree") element.secondRole = "table";
    if (facts.subrole === "AXOutlineRow") {
      element.secondRole = "treeitem";
      element.level = 1 + (Number(this.ax.get(ref, "AXDisclosureLevel")) || 0);
    }
    if (MAY_BE_BUSY.has(role) && this.ax.get(ref, "AXElementBusy")) element.busy = true;
  }

  #append(ref: Ref, node: Node, element: Element): Element | undefined {
    const child = this.#readElement(ref, node);
    if (child) element.children.push(child);
    return child;
  }

  #readRows(node: Node, element: Element, { header, rows, firstIndex, facts }: Rows): void {
    Object.assign(element, facts);
    if (header) this.#append(header, node, element);
    for (const [offset, ref] of rows.entries()) {
      const row = this.#append(ref, node, element);
      if (row?.role !== "row") continue;
      const index = firstIndex + offset;
      for (const [column, cell] of row.children.entries()) {
        if (index < 0) cell.role = "columnheader";
        else cell.position = { row: index, column };
      }
    }
  }

  #childrenOf(node: Node): Ref[] {
    const { ref, role, parent } = node;
    if (["text", "slider", "scrollbar"].includes(role) || role === "textbox" && !inWebPage(node)) return [];
    if (this.#statusItem && !parent) return [this.#statusItem];
    const children = asElements(this.ax.get(ref, "AXChildren"));
    return role === "menubar" && !inWebPage(node) ? withoutAppleMenu(children) : children;
  }

  #setName(node: Node, element: Element): void {
    const { role, children } = element;
    if (role === "generic" && node.facts.axRole === "AXGroup" && element.name) element.role = "group";
    if (role === "menuitem" && node.facts.axRole === "AXMenuItem" && !element.name && !children.length) {
      element.role = "separator";
    }
    const namedByContent = NAMED_BY_CONTENT.has(role);
    if (!element.name && (namedByContent || role === "row" || role === "listitem")) {
      const texts = descendants(element).filter(({ role }) => role === "text" || role === "cell");
      node.namedBy = texts.flatMap(({ id }) => [this.nodes.get(id)!, ...this.nodes.get(id)!.namedBy]);
      const words = role === "row" ? children : texts;
      element.name = words.map(({ name }) => name).filter(Boolean).join(" ");
    }
    if (namedByContent) {
      element.children = children.filter(({ role, children }) =>
        children.length || role !== "text" && role !== "img"
      );
    }
  }
}

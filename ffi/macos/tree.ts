/** Reads one window, with its program's menu bar and open menus, into elements. */
import type { Deadline } from "../../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES, type Role } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import { centre, overlap } from "../../core/geometry.ts";
import { Ax, ifThere } from "./ax.ts";
import { clipped, clippers, type Facts, inWebPage, isPopup, lineage, type Node, readFacts } from "./node.ts";
import { asElement, asElements, asText, type Ref } from "./pool.ts";
import { ariaRole, LEFT_OUT } from "./roles.ts";
import { openMenus, ownMenus, type Surface } from "./surfaces.ts";
import { cf } from "./symbols.ts";

/** A table or list with more rows than this is read one page at a time. */
const MAX_ROWS = 200;
const PAGE_ROWS = 30;
export const DEEPEST = 200;
const POPUP_MARK = "popup ";
// deno-fmt-ignore
const NAMED_BY_CONTENT: ReadonlySet<Role> = new Set([
  "button", "checkbox", "radio", "switch", "tab", "link", "heading", "cell", "columnheader", "menuitem", "option",
]);

export function inPopup(id: string): boolean {
  return id.startsWith(POPUP_MARK);
}

/** A closed menu is still described, with all its items. */
export function isClosedMenu({ facts, parent }: Node, menus: Surface[]): boolean {
  return facts.axRole === "AXMenu" && isPopup(facts, parent) &&
    !menus.some(({ frame }) => overlap(facts.frame, frame));
}

function roleOf({ axRole, subrole, states, worded }: Facts, parent?: Node): Role {
  const role = ariaRole(axRole, subrole);
  if (lineage(parent).some(({ role }) => role === "combobox")) {
    if (role === "menu" || role === "list") return "listbox";
    if (parent!.role === "listbox") return "option";
  }
  if (worded) return parent?.role === "row" ? "cell" : "text";
  if (role === "menuitem" && states.includes("checkable")) return "menuitemcheckbox";
  return parent?.role === "list" && role === "generic" ? "listitem" : role;
}

/** It owns the objects behind its elements. */
export class Tree implements Disposable {
  readonly ax: Ax;
  readonly nodes = new Map<string, Node>();
  readonly #byHash = new Map<bigint, Node[]>();
  readonly #menus: Surface[];
  #before?: Tree;

  /** Elements that were in `before` keep their ids. */
  constructor(deadline: Deadline, readonly pid: number, before?: Tree) {
    this.#menus = openMenus().filter((menu) => menu.pid === pid);
    this.#before = before;
    this.ax = new Ax(deadline);
  }

  /** Each reply holds new references, so only their content tells whether two are the same object. */
  find(ref: Ref): Node | undefined {
    return this.#byHash.get(cf().CFHash(ref))?.find((node) => cf().CFEqual(node.ref, ref));
  }

  readWindow(window: Ref): Element | undefined {
    return this.#element(window);
  }

  /** The menu bar, and open menus that hang from nothing in the window, as context menus may. */
  readMenus(app: Ref, root: Element): Element[] {
    const [{ ax }, parent] = [this, this.nodes.get(root.id)];
    const bar = asElement(ax.get(app, "AXMenuBar"));
    const found = [bar && this.#element(bar, parent)];
    for (const { frame } of this.#menus.toReversed()) {
      ifThere(() => {
        let ref = ax.at(app, centre(frame));
        if (ref && ax.get(ref, "AXRole") === "AXMenuItem") ref = asElement(ax.get(ref, "AXParent"));
        const above = ref && ax.get(ref, "AXRole") === "AXMenu" &&
          (asElement(ax.get(ref, "AXParent")) ?? app);
        // Apple's menu and its submenus stay out.
        if (above && !/^AXMenu(Bar)?Item$/.test(asText(ax.get(above, "AXRole")))) {
          found.push(this.#element(ref!, parent));
        }
      });
    }
    return found.filter((element) => !!element);
  }

  /** Lets go of the tree before, which its owner may now free. */
  finish(): void {
    this.#before = undefined;
  }

  [Symbol.dispose](): void {
    this.ax[Symbol.dispose]();
  }

  #element(ref: Ref, parent?: Node): Element | undefined {
    // Some programs list an object twice, or inside itself.
    const facts = !this.find(ref) && lineage(parent).length < DEEPEST &&
      ifThere(() => readFacts(this.ax, ref, parent));
    if (!facts || parent && (LEFT_OUT.has(facts.axRole) || LEFT_OUT.has(facts.subrole))) return undefined;
    const role = roleOf(facts, parent);
    const mark = isPopup(facts, parent) || parent && inPopup(parent.id) ? POPUP_MARK : "";
    const known = this.#before?.find(ref)?.id;
    const id = known && inPopup(known) === !!mark ? known : mark + crypto.randomUUID();
    const node: Node = { id, ref, role, facts, parent, namedBy: [] };
    if (isClosedMenu(node, this.#menus)) return undefined;
    const hash = cf().CFHash(ref);
    this.#byHash.set(hash, [...this.#byHash.get(hash) ?? [], node]);
    this.nodes.set(id, node);

    const element: Element = { id, role, name: facts.name, states: [...facts.states], children: [] };
    if (facts.frame && !clipped(facts.frame, clippers(node).map(({ facts }) => facts.frame))) {
      element.states.push("offscreen");
    }
    try {
      ifThere(() => {
        this.#label(node, element);
        for (const child of this.#childrenOf(node, element)) {
          const inner = this.#element(child, node);
          if (inner) element.children.push(inner);
        }
      });
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      element.cut = true;
    }
    this.#name(node, element);
    return element;
  }

  #label(node: Node, element: Element): void {
    const label = asElement(node.facts.labelledBy);
    const text = label && node.parent && ifThere(() => readFacts(this.ax, label).name);
    // A pop-up button may have its choice as its title.
    if (node.facts.axRole === "AXPopUpButton" && this.ax.get(node.ref, "AXValue") === element.name) {
      element.name = "";
    }
    if (text) element.label = text;
    else if (FIELD_ROLES.has(node.role) && element.name) element.label = element.name;
    element.name ||= element.label ?? "";
  }

  #childrenOf(node: Node, element: Element): Ref[] {
    const [{ ax }, { ref, role, facts }] = [this, node];
    if (["text", "slider", "scrollbar"].includes(role) || role === "textbox" && !inWebPage(node)) return [];
    if (!["AXTable", "AXOutline", "AXList"].includes(facts.axRole)) {
      const children = asElements(ax.get(ref, "AXChildren"));
      return role === "menubar" && !inWebPage(node) ? ownMenus(children) : children;
    }
    const [all, inView] = facts.axRole === "AXList"
      ? ["AXChildren", "AXVisibleChildren"]
      : ["AXRows", "AXVisibleRows"];
    const total = ax.count(ref, all);
    const header = inWebPage(node) ? [] : asElements([ax.get(ref, "AXHeader")]);
    if (total <= MAX_ROWS) return [...header, ...ax.slice(ref, all, 0, total)];
    const shown = ax.slice(ref, inView, 0, Math.min(MAX_ROWS, ax.count(ref, inView)));
    const from = shown[0] && Number(ax.get(shown[0], "AXIndex")) || 0;
    const rows = shown.length ? shown : ax.slice(ref, all, 0, PAGE_ROWS);
    element.page = { from, count: rows.length, total };
    return [...header, ...rows];
  }

  #name(node: Node, element: Element): void {
    const { role, children } = element;
    if (role === "generic" && node.facts.axRole === "AXGroup" && element.name) element.role = "group";
    if (role === "menuitem" && !element.name && !children.length) element.role = "separator";
    const merges = NAMED_BY_CONTENT.has(role);
    if (!element.name && (merges || role === "row" || role === "listitem")) {
      const texts = descendants(element).filter(({ role }) => role === "text" || role === "cell");
      node.namedBy = texts.flatMap(({ id }) => [this.nodes.get(id)!, ...this.nodes.get(id)!.namedBy]);
      const words = role === "row" ? children : texts;
      element.name = words.map(({ name }) => name).filter(Boolean).join(" ");
    }
    if (merges) {
      element.children = children.filter(({ role, children }) =>
        children.length || role !== "text" && role !== "img"
      );
    }
  }
}

/**
 * Converts a toolkit's coordinates to physical screen pixels, by comparing the toolkit's frame with the real
 * window.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Details } from "../../core/element.ts";
import { boundingBox, centre, overlap, type Point, type Rect } from "../../core/geometry.ts";
import type { Toolkit } from "./app.ts";
import { ariaRole, CALL, ROLE } from "./constants.ts";
import {
  coordinateType,
  hasState,
  isGtk3Popover,
  isVclSheet,
  type Node,
  readAttribute,
  readExtents,
  selfAndAncestors,
  type Tree,
} from "./node.ts";
import { readParts } from "./parts.ts";

export interface Mapping extends Point {
  scale: number;
}

/** The arrow of a Qt branch lies this far left of its cell, and the cell's check box this far inside it. */
const QT_TOGGLE_OFFSET = 10;

export function place({ x, y, width, height }: Rect, mapping: Mapping): Rect {
  const scaled = (length: number): number => Math.round(length * mapping.scale);
  return {
    x: Math.round(mapping.x) + scaled(x),
    y: Math.round(mapping.y) + scaled(y),
    width: scaled(width),
    height: scaled(height),
  };
}

/** Maps the centre of `reported` to the centre of `real`. What the toolkit leaves out lies evenly around it. */
function centreMapping(reported: Rect, real: Rect, scale: number): Mapping {
  return {
    x: real.x + real.width / 2 - (reported.x + reported.width / 2) * scale,
    y: real.y + real.height / 2 - (reported.y + reported.height / 2) * scale,
    scale,
  };
}

/** `frame` is the window as the toolkit reports it, and `real` as the X server has it. */
export function windowMapping(toolkit: Toolkit, frame: Rect, real: Rect): Mapping {
  const ratio = real.width / frame.width;
  const integerScale = Math.max(1, Math.round(ratio));
  // GTK 3 gets its position from the server each time, and counts the title bar as part of its frame.
  if (toolkit === "atk") return { x: 0, y: 0, scale: integerScale };
  return centreMapping(frame, real, toolkit === "gtk4" ? integerScale : ratio);
}

/** Finds the current screen rectangles of one window's objects. Each object's extents are read only once. */
export class Placer {
  readonly #extents = new Map<Node, Promise<Rect | undefined>>();
  readonly #window?: WindowInfo;
  readonly #popups: WindowInfo[];
  readonly #mappings = new Map<Node, Promise<Mapping | undefined>>();

  constructor(private readonly deadline: Deadline, private readonly tree: Tree, windows: WindowInfo[]) {
    this.#window = windows.find(({ id }) => id === tree.window.id);
    this.#popups = windows.filter(({ kind, pid }) => kind === "popup" && pid === tree.window.pid);
  }

  reportedExtents(node: Node): Promise<Rect | undefined> {
    let reading = this.#extents.get(node);
    if (!reading) {
      reading = this.#readExtents(node);
      this.#extents.set(node, reading);
    }
    return reading;
  }

  /**
   * Swing adds an object's position to that of its accessible parent. For the content of a tab and the items
   * of a menu, that parent is not the widget which they lie in.
   */
  async #readExtents(node: Node): Promise<Rect | undefined> {
    const { app, frame } = this.tree;
    const read = ({ path }: Node): Promise<Rect | undefined> => readExtents(this.deadline, app, path);
    const { parent } = node;
    if (app.toolkit !== "swing") return await read(node);
    if (node === frame) return frame.children[0] && await read(frame.children[0]);
    if (node.role === ROLE.popupMenu) {
      return await read(parent!.role === ROLE.comboBox ? node.children[0] : parent!);
    }
    if (node.position?.row === -1) return await this.#readSwingHeader(node);
    if (parent?.role === ROLE.pageTab) {
      const [own, tab, tabs] = await Promise.all([node, parent, parent.parent!].map(read));
      return own && tab && tabs && { ...own, x: own.x - tab.x + tabs.x, y: own.y - tab.y + tabs.y };
    }
    if (parent?.role !== ROLE.popupMenu || parent.parent!.role === ROLE.comboBox) return await read(node);
    const [own, menu, first, last] = await Promise.all([
      read(node),
      this.reportedExtents(parent),
      read(parent.children[0]),
      read(parent.children.at(-1)!),
    ]);
    return own && menu && first && last && place(own, centreMapping(boundingBox([first, last]), menu, 1));
  }

  /** Swing gives a header no height. A header reaches down to its table's viewport. */
  async #readSwingHeader({ path, parent: table }: Node): Promise<Rect | undefined> {
    const { deadline, tree: { app } } = this;
    const [x, y, width] = await app.call<number[]>(deadline, path, CALL.extents, coordinateType(app)) ?? [];
    const view = await this.reportedExtents(table!.parent!);
    return view && width > 0 && view.y > y ? { x, y, width, height: view.y - y } : undefined;
  }

  /** Qt has no action that opens a branch or checks a cell, so its arrow and its check box must be clicked. */
  async toggles(node: Node): Promise<Details["toggles"]> {
    if (!node.position || this.tree.app.toolkit !== "qt") return undefined;
    const [bounds, mapping] = await Promise.all([this.bounds(node), this.#mappingFor(node)]);
    if (!bounds || !mapping) return undefined;
    const offset = Math.round(QT_TOGGLE_OFFSET * mapping.scale);
    const { y } = centre(bounds);
    return { expanded: { x: bounds.x - offset, y }, checked: { x: bounds.x + offset, y } };
  }

  async bounds(node: Node): Promise<Rect | undefined> {
    if (node === this.tree.frame) return this.#window?.bounds;
    const [reported, mapping] = await Promise.all([this.reportedExtents(node), this.#mappingFor(node)]);
    return reported && mapping ? place(reported, mapping) : undefined;
  }

  /** Chromium places the options of an open drop-down as if their list had not scrolled. */
  async isInScrollingDropDown({ parent }: Node): Promise<boolean> {
    if (this.tree.app.toolkit !== "chromium" || parent?.parent?.role !== ROLE.comboBox) return false;
    const [first, last] = await Promise.all(
      [parent.children[0], parent.children.at(-1)!].map((item) => this.bounds(item)),
    );
    const [popup] = this.#popups.filter(({ tooltip }) => !tooltip);
    return Boolean(first && last && popup) && boundingBox([first!, last!]).height > popup.bounds.height;
  }

  /** Returns the areas that take the node's clicks, unless all of it does. */
  async parts(node: Node): Promise<Rect[] | undefined> {
    const reported = await readParts(this.deadline, this.tree.app, node);
    const mapping = reported && await this.#mappingFor(node);
    return mapping && reported?.map((part) => place(part, mapping));
  }

  /** Converts a point of the screen to the coordinates in which the node's toolkit reports it. */
  async toReported(node: Node, { x, y }: Point): Promise<Point | undefined> {
    const mapping = await this.#mappingFor(node);
    if (!mapping) return undefined;
    return {
      x: Math.floor((x - Math.round(mapping.x)) / mapping.scale),
      y: Math.floor((y - Math.round(mapping.y)) / mapping.scale),
    };
  }

  /** Returns the part of the node that is not clipped by a scrolling container or the window's edge. */
  async visible(node: Node): Promise<Rect | undefined> {
    const chain = selfAndAncestors(node);
    const popup = chain.findIndex((link) => link.popup);
    // The header of a Swing table lies outside the table and its viewport.
    const isSwingHeader = this.tree.app.toolkit === "swing" && node.position?.row === -1;
    const containers = chain.slice(isSwingHeader ? 3 : 1, popup < 0 ? undefined : popup + 1).filter((link) =>
      this.#clipsChildren(link)
    );
    const [bounds, ...clips] = await Promise.all([node, ...containers].map((link) => this.bounds(link)));
    const area = clips.reduce((rest, clip) => clip ? overlap(rest, clip) : rest, bounds);
    if (this.tree.app.toolkit === "atk" && node.parent?.role === ROLE.menu) {
      return await this.#inMenu(node, area);
    }
    if (ariaRole(node.role) !== "cell") return area;
    // Rows scroll away under their table's headers.
    const header = node.parent?.rows?.[0]?.find(({ role }) => ariaRole(role) === "columnheader");
    if (!header || !hasState(header, "showing")) return area;
    const headerArea = await this.bounds(header);
    if (!area || !headerArea) return area;
    return overlap(area, { ...area, y: Math.max(area.y, headerArea.y + headerArea.height) });
  }

  /** A GTK menu that is too long for the screen shows arrows at its ends, under which its items lie. */
  async #inMenu({ parent }: Node, area: Rect | undefined): Promise<Rect | undefined> {
    if (!area || !this.#popups.length) return area;
    const ends = await Promise.all(
      [parent!.children[0], parent!.children.at(-1)!].map((item) => this.bounds(item)),
    );
    // An open submenu may overlap the edge of the item that has opened it.
    const touching = this.#popups.filter(({ bounds, tooltip }) => !tooltip && overlap(bounds, area));
    const popup =
      (touching.find(({ bounds }) => overlap(bounds, area)!.width > area.width / 2) ?? touching[0])?.bounds;
    if (!popup) return undefined;
    const [above, below] = ends.map((end) => end && !overlap(end, popup) ? area.height / 2 : 0);
    return overlap(area, {
      ...popup,
      y: popup.y + Math.ceil(above),
      height: popup.height - Math.ceil(above + below),
    });
  }

  #clipsChildren(node: Node): boolean {
    if (node === this.tree.frame || this.tree.app.toolkit === "qt" || node.rows) return true;
    // The page of a popover's menu slides in from outside the popover.
    if (isGtk3Popover(this.tree.app, node)) return true;
    return node.role === ROLE.scrollPane || node.role === ROLE.viewport || ariaRole(node.role) === "document";
  }

  /** Returns the node's mapping, which is computed once for all nodes that share it. */
  #mappingFor(node: Node): Promise<Mapping | undefined> {
    const origin = this.#originOf(node);
    let mapping = this.#mappings.get(origin);
    if (!mapping) {
      mapping = this.#computeMapping(origin);
      this.#mappings.set(origin, mapping);
    }
    return mapping;
  }

  /** Returns the outermost object whose mapping is known to be the node's too. */
  #originOf(node: Node): Node {
    const { app, frame } = this.tree;
    // In LibreOffice, GTK widgets lie among what the program draws itself, but not among cells or paragraphs.
    if (app.usesVcl) {
      const isContent = isVclSheet(app, node.parent) ||
        node.parent?.role === ROLE.documentText && node.content !== undefined;
      return isContent ? node.parent! : node;
    }
    for (let link: Node | undefined = node; link; link = link.parent) {
      if (link.popup || link.role === ROLE.documentWeb) return link;
    }
    return frame;
  }

  async #computeMapping(node: Node): Promise<Mapping | undefined> {
    const { app: { toolkit }, frame } = this.tree;
    const reported = await this.reportedExtents(frame);
    if (!reported || !this.#window) return undefined;
    const mapping = windowMapping(toolkit, reported, this.#window.bounds);
    // Chromium scales its own controls, but reports a page in physical pixels.
    if (toolkit === "chromium" && selfAndAncestors(node).some(({ role }) => role === ROLE.documentWeb)) {
      return { ...mapping, scale: 1 };
    }
    if (this.tree.app.usesVcl) return { ...mapping, y: await this.#menuBarOffset(node) * mapping.scale };
    const popup = toolkit === "gtk4" ? selfAndAncestors(node).find((link) => link.popup) : undefined;
    return popup ? await this.#popoverMapping(popup, mapping.scale) : mapping;
  }

  /**
   * Returns the vertical correction for LibreOffice, which reports what it draws itself as if its window had
   * no menu bar. The GTK widgets in its window need no correction.
   */
  async #menuBarOffset(node: Node): Promise<number> {
    const pane = selfAndAncestors(node).find(({ role }) => role === ROLE.rootPane);
    if (!pane?.parent) return 0;
    const [reported, parentArea] = await Promise.all(
      [pane, pane.parent].map((link) => this.reportedExtents(link)),
    );
    const offset = reported && parentArea?.height === reported.height ? parentArea.y - reported.y : 0;
    const isNative = offset &&
      await readAttribute(this.deadline, this.tree.app, node.path, "toolkit") === "gtk";
    return isNative ? 0 : offset;
  }

  /** GTK 4.8 does not know where its popovers are, so a popover is matched to the X window closest in size. */
  async #popoverMapping(popover: Node, scale: number): Promise<Mapping | undefined> {
    const reported = await this.reportedExtents(popover);
    if (!reported) return undefined;
    const sizeDifference = ({ bounds }: WindowInfo): number =>
      Math.abs(bounds.width - reported.width * scale) + Math.abs(bounds.height - reported.height * scale);
    // Among popovers of one size, a submenu is the higher window.
    const nested = selfAndAncestors(popover).filter((link) => link.popup).length > 1;
    const candidates = nested ? this.#popups : this.#popups.toReversed();
    const [closest] = candidates.toSorted((a, b) => sizeDifference(a) - sizeDifference(b));
    return closest ? centreMapping(reported, closest.bounds, scale) : undefined;
  }
}

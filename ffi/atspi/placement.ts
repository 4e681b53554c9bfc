/** Turns a toolkit's coordinates into physical pixels of the screen, by holding them against the X window. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { overlap, type Point, type Rect } from "../../core/geometry.ts";
import type { Toolkit } from "./app.ts";
import { ariaRole, CALL, ROLE } from "./constants.ts";
import { extents, has, lineage, type Node, type Tree } from "./node.ts";

export interface Mapping extends Point {
  scale: number;
}

export function place({ x, y, width, height }: Rect, mapping: Mapping): Rect {
  const scaled = (length: number): number => Math.round(length * mapping.scale);
  return {
    x: Math.round(mapping.x) + scaled(x),
    y: Math.round(mapping.y) + scaled(y),
    width: scaled(width),
    height: scaled(height),
  };
}

/** Puts the middle of `own` on the middle of `real`, since what the toolkit leaves out lies evenly around it. */
function centred(own: Rect, real: Rect, scale: number): Mapping {
  return {
    x: real.x + real.width / 2 - (own.x + own.width / 2) * scale,
    y: real.y + real.height / 2 - (own.y + own.height / 2) * scale,
    scale,
  };
}

/** `frame` is the window as the toolkit reports it, and `real` as the X server has it. */
export function windowMapping(toolkit: Toolkit, frame: Rect, real: Rect): Mapping {
  const ratio = real.width / frame.width;
  const whole = Math.max(1, Math.round(ratio));
  // GTK 3 asks the server where it is each time, and counts the title bar into its frame.
  if (toolkit === "atk") return { x: 0, y: 0, scale: whole };
  return centred(frame, real, toolkit === "gtk4" ? whole : ratio);
}

/** Places the objects of one window as they are now. Each is asked once. */
export class Placer {
  readonly #extents = new Map<Node, Promise<Rect | undefined>>();
  readonly #window?: WindowInfo;
  readonly #popups: WindowInfo[];
  #usual?: Promise<Mapping | undefined>;

  constructor(private readonly deadline: Deadline, private readonly tree: Tree, windows: WindowInfo[]) {
    this.#window = windows.find(({ id }) => id === tree.window.id);
    this.#popups = windows.filter(({ kind, pid }) => kind === "popup" && pid === tree.window.pid);
  }

  own(node: Node): Promise<Rect | undefined> {
    let found = this.#extents.get(node);
    if (!found) this.#extents.set(node, found = extents(this.deadline, this.tree.app, node.path));
    return found;
  }

  async bounds(node: Node): Promise<Rect | undefined> {
    if (node === this.tree.frame) return this.#window?.bounds;
    const [own, mapping] = await Promise.all([this.own(node), this.#mappingFor(node)]);
    return own && mapping && place(own, mapping);
  }

  /** The part that scrolling containers and the window's edge leave. */
  async visible(node: Node): Promise<Rect | undefined> {
    const chain = lineage(node);
    const popup = chain.findIndex((link) => link.popup);
    const containers = chain.slice(1, popup < 0 ? undefined : popup + 1).filter((link) => this.#clips(link));
    const [bounds, ...clips] = await Promise.all([node, ...containers].map((link) => this.bounds(link)));
    const rest = clips.reduce((rest, clip) => clip ? overlap(rest, clip) : rest, bounds);
    // Rows scroll away under their table's headers.
    const header = ariaRole(node.role) === "cell" &&
      node.parent?.rows?.[0]?.find(({ role }) => ariaRole(role) === "columnheader");
    const top = header && has(header, "showing") && await this.bounds(header);
    return rest && top ? overlap(rest, { ...rest, y: Math.max(rest.y, top.y + top.height) }) : rest;
  }

  #clips(node: Node): boolean {
    if (node === this.tree.frame || this.tree.app.toolkit === "qt" || node.rows) return true;
    return node.role === ROLE.scrollPane || node.role === ROLE.viewport || ariaRole(node.role) === "document";
  }

  /** Nearly all nodes share the frame's. */
  #mappingFor(node: Node): Promise<Mapping | undefined> {
    for (let link: Node | undefined = node; link; link = link.parent) {
      if (link.popup || link.role === ROLE.documentWeb || link.role === ROLE.rootPane) {
        return this.#mapping(node);
      }
    }
    return this.#usual ??= this.#mapping(node);
  }

  async #mapping(node: Node): Promise<Mapping | undefined> {
    const { app: { toolkit }, frame } = this.tree;
    const own = await this.own(frame);
    if (!own || !this.#window) return undefined;
    const mapping = windowMapping(toolkit, own, this.#window.bounds);
    // Chromium scales its own controls, but reports a page in physical pixels.
    if (toolkit === "chromium" && lineage(node).some(({ role }) => role === ROLE.documentWeb)) {
      return { ...mapping, scale: 1 };
    }
    if (toolkit === "atk") return { ...mapping, y: await this.#menuBarGap(node) * mapping.scale };
    const popup = toolkit === "gtk4" && lineage(node).find((link) => link.popup);
    return popup ? await this.#popoverMapping(popup, mapping.scale) : mapping;
  }

  /** LibreOffice places what it draws itself as if its window had no menu bar. GTK's widgets in it are right. */
  async #menuBarGap(node: Node): Promise<number> {
    const pane = lineage(node).find(({ role }) => role === ROLE.rootPane);
    if (!pane?.parent) return 0;
    const [own, holder, attributes] = await Promise.all([
      this.own(pane),
      this.own(pane.parent),
      this.tree.app.ask<[string, string][]>(this.deadline, node.path, CALL.attributes),
    ]);
    const native = attributes?.some(([key, value]) => key === "toolkit" && value === "gtk");
    return own && holder?.height === own.height && !native ? holder.y - own.y : 0;
  }

  /** GTK 4.8 does not know where its popovers are. Each has an X window of about its size. */
  async #popoverMapping(popover: Node, scale: number): Promise<Mapping | undefined> {
    const own = await this.own(popover);
    if (!own) return undefined;
    const excess = ({ bounds }: WindowInfo): number =>
      Math.abs(bounds.width - own.width * scale) + Math.abs(bounds.height - own.height * scale);
    // Among popovers of one size, a submenu is the higher window.
    const nested = lineage(popover).filter((link) => link.popup).length > 1;
    const [real] = (nested ? this.#popups : this.#popups.toReversed()).toSorted((a, b) =>
      excess(a) - excess(b)
    );
    return real && centred(own, real.bounds, scale);
  }
}

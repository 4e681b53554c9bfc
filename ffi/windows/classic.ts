/** The elements of classic Win32 controls, read and worked through their window handles. */
import { createHash } from "node:crypto";
import type { Deadline } from "../../core/deadline.ts";
import type { Inspection, TableData, WindowInfo } from "../../core/driver.ts";
import type { Action, ActionKind, Details, Element, State } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { centre, contains, overlap, type Rect } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { control } from "./classic-controls.ts";
import { menuOf } from "./classic-menus.ts";
import type { Part } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import {
  chainOf,
  className,
  clientRect,
  handleOf,
  parentsOf,
  processOf,
  rootOf,
  windowRect,
} from "./handles.ts";
import { ask } from "./messages.ts";
import { user32 } from "./symbols.ts";
import { idOf, MENU_CLASS } from "./windows.ts";

/** What UI Automation has described already. */
export interface Described {
  handles: Set<bigint>;
  hasMenuBar: boolean;
}

/** Items move up and down their lists, so their name is a part of what they are. */
function idOfPart({ hwnd, item, name }: Part): string {
  const id = `w${hwnd}-${processOf(hwnd)}`;
  return item === undefined
    ? id
    : `${id}-${item}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
}

function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

function visiblePart({ hwnd, item, inFrame }: Part, bounds: Rect | undefined): Rect | undefined {
  if (inFrame) return overlap(bounds, windowRect(hwnd));
  return [...item === undefined ? [] : [hwnd], ...parentsOf(hwnd)].map(clientRect).reduce(overlap, bounds);
}

/** A top-level window is disabled while its dialog shows, which is not the state of its controls. */
function statesOf(part: Part, visible: Rect | undefined): State[] {
  const disabled = [part.hwnd, ...parentsOf(part.hwnd)].slice(0, -1).some((hwnd) =>
    !user32().IsWindowEnabled(hwnd)
  );
  const all: Part["states"] = [...part.states, disabled && "disabled", !visible && "offscreen"];
  return all.filter((state) => state !== false);
}

function detailsOf(part: Part, wanted: Inspection): Details {
  const bounds = part.bounds();
  const visible = visiblePart(part, bounds);
  return {
    ...wanted.states && { states: statesOf(part, visible) },
    ...wanted.bounds && { bounds },
    ...wanted.visible && { visible },
    ...wanted.value !== undefined && part.value?.(wanted.value),
    ...wanted.actions && { actions: Object.keys(part.actions ?? {}) as ActionKind[] },
    // UI Automation gives a classic control the same id.
    ...wanted.automationId && part.item === undefined &&
      { automationId: String(user32().GetDlgCtrlID(part.hwnd)) },
  };
}

export class Classic {
  /** The parts of the last tree of each window. */
  readonly #trees = new Map<string, Map<string, Part>>();

  read(
    deadline: Deadline,
    window: WindowInfo,
    popups: WindowInfo[],
    { handles, hasMenuBar }: Described,
  ): Element {
    const top = handleOf(window.id);
    if (idOf(top) !== window.id) {
      throw new AgentError({ goal: "read the window", found: "it has closed", code: "gone" });
    }
    const known = new Map<string, Part>();
    function elementOf(part: Part, inner: Element[] = []): Element {
      const { role, name, label } = part;
      const { parts = [], page } = part.items?.() ?? {};
      const [id, states] = [idOfPart(part), statesOf(part, visiblePart(part, part.bounds()))];
      known.set(id, part);
      return {
        id,
        role,
        name,
        label,
        states,
        page,
        children: [...inner, ...parts.map((item) => elementOf(item))],
      };
    }
    function inside(parent: bigint): Element[] {
      const children = chainOf(user32().GetWindow(parent, WIN.GW_CHILD), WIN.GW_HWNDNEXT);
      return children.filter((hwnd) => user32().IsWindowVisible(hwnd)).flatMap((hwnd) =>
        ifPresent(() => {
          const part = handles.has(hwnd) ? undefined : control(deadline, hwnd);
          return part ? [elementOf(part, inside(hwnd))] : inside(hwnd);
        }) ?? []
      );
    }
    const menu = (hwnd: bigint, role: "menubar" | "menu"): Element[] =>
      ifPresent(() => {
        const part = menuOf(deadline, hwnd, role);
        return part && [elementOf(part)];
      }) ?? [];
    const open = popups.map(({ id }) => handleOf(id)).filter((hwnd) =>
      className(hwnd) === MENU_CLASS && !handles.has(hwnd)
    );
    const root = elementOf(windowPart(top, window), [
      ...hasMenuBar ? [] : menu(top, "menubar"),
      ...inside(top),
      ...window.active ? open.reverse().flatMap((hwnd) => menu(hwnd, "menu")) : [],
    ]);
    for (const id of this.#trees.keys()) if (idOf(handleOf(id)) !== id) this.#trees.delete(id);
    this.#trees.set(window.id, known);
    return root;
  }

  inspect(deadline: Deadline, ids: string[], wanted: Inspection): (Details | undefined)[] {
    return ids.map((id) =>
      ifPresent(() => {
        const part = this.#fresh(deadline, id);
        return part && detailsOf(part, wanted);
      })
    );
  }

  async perform(deadline: Deadline, id: string, action: Action): Promise<boolean> {
    const part = this.#present(deadline, id);
    // Messages reach controls that a person could not use.
    if (![part.hwnd, ...parentsOf(part.hwnd)].every((hwnd) => user32().IsWindowEnabled(hwnd))) return false;
    const act = part.actions?.[action.kind] as ((action: Action) => boolean | Promise<boolean>) | undefined;
    return await act?.(action) ?? false;
  }

  table(
    deadline: Deadline,
    id: string,
    { from, count }: { from: number; count: number },
  ): TableData | undefined {
    return this.#present(deadline, id).table?.(from, count);
  }

  /** Group boxes and the like lie over their controls, but let clicks through. */
  cover(deadline: Deadline, id: string): string | undefined {
    const part = this.#present(deadline, id);
    const visible = visiblePart(part, part.bounds());
    if (!visible) return undefined;
    const point = centre(visible);
    const over = [part.hwnd, ...parentsOf(part.hwnd)].slice(0, -1)
      .flatMap((hwnd) => chainOf(hwnd, WIN.GW_HWNDPREV).slice(1))
      .find((hwnd) =>
        user32().IsWindowVisible(hwnd) && user32().IsWindowEnabled(hwnd) &&
        contains(windowRect(hwnd), point) &&
        ask(deadline, hwnd, WIN.WM_NCHITTEST, 0, point.y << 16 | point.x & 0xffff) !== WIN.HTTRANSPARENT
      );
    if (!over) return undefined;
    const known = control(deadline, over);
    return known ? `${known.role} ${quote(known.name, 80)}` : "another part of its window";
  }

  inPopup(id: string): boolean {
    return [...this.#trees].some(([window, parts]) =>
      parts.has(id) && rootOf(parts.get(id)!.hwnd) !== handleOf(window)
    );
  }

  #fresh(deadline: Deadline, id: string): Part | undefined {
    const before = [...this.#trees.values()].find((parts) => parts.has(id))?.get(id);
    const now = before && user32().IsWindowVisible(before.hwnd) ? before.again(deadline) : undefined;
    return now && now.name === before!.name && idOfPart(now) === id ? now : undefined;
  }

  #present(deadline: Deadline, id: string): Part {
    const part = this.#fresh(deadline, id);
    if (!part) {
      throw new AgentError({ goal: "use the element", found: "it has gone or changed", code: "gone" });
    }
    return part;
  }
}

function windowPart(hwnd: bigint, { kind, title }: WindowInfo): Part {
  const part: Part = {
    hwnd,
    role: kind === "dialog" ? "dialog" : "window",
    name: title,
    states: [],
    again: () => part,
    bounds: () => clientRect(hwnd),
  };
  return part;
}

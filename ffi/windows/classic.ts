/** Reads and operates classic Win32 controls through their window handles. */
import { createHash } from "node:crypto";
import type { Deadline } from "../../core/deadline.ts";
import type { Inspection, Probe, TableData, WindowInfo } from "../../core/driver.ts";
import type { Action, ActionKind, Details, Element, State, TreeOptions } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { centre, contains, overlap, type Rect } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { describeControl } from "./classic-controls.ts";
import { fileDialogFacts } from "./classic-file-dialog.ts";
import { describeMenu } from "./classic-menus.ts";
import { childrenOf, mayHideCheck, type Part } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import {
  className,
  clientRect,
  handleOf,
  parentsOf,
  processOf,
  rootOf,
  walkWindows,
  windowRect,
} from "./handles.ts";
import { sendMessage } from "./messages.ts";
import { sharingBuffers } from "./remote.ts";
import { user32 } from "./symbols.ts";
import { MENU_CLASS } from "./surfaces.ts";
import { idOf } from "./windows.ts";

/** The parts of a window that UI Automation has described already, which are left out here. */
export interface Described {
  handles: Set<bigint>;
  hasMenuBar: boolean;
}

/**
 * Items move up and down their lists, so an item's id includes a hash of its name. A cell keeps its id when it is
 * edited, and is told apart by the row around it.
 */
function idOfPart({ hwnd, item, name, facts }: Part): string {
  const id = `w${hwnd}-${processOf(hwnd)}`;
  if (item === undefined) return id;
  if (facts?.position) return `${id}-${item}`;
  return `${id}-${item}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
}

function ignoreGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

/** What the windows around a part mean for it. All items of one control have the same surroundings. */
interface Surroundings {
  /** The area outside which the part is clipped. */
  area?: Rect;
  disabled: boolean;
}

function surroundingsOf({ hwnd, item, inFrame, viewport }: Part): Surroundings {
  const parents = parentsOf(hwnd);
  // A top-level window is disabled while its dialog shows, so its state does not count for its controls.
  const disabled = [hwnd, ...parents].slice(0, -1).some((window) => !user32().IsWindowEnabled(window));
  if (inFrame) return { area: windowRect(hwnd), disabled };
  const own = item === undefined ? windowRect(hwnd) : viewport?.() ?? clientRect(hwnd);
  return { area: parents.map(clientRect).reduce<Rect | undefined>(overlap, own), disabled };
}

function placeOf(part: Part, { area, disabled } = surroundingsOf(part)): Details & { states: State[] } {
  const bounds = part.bounds();
  const visible = area && overlap(bounds, area);
  const states: Part["states"] = [...part.states, disabled && "disabled", !visible && "offscreen"];
  return { bounds, visible, states: states.filter((state) => state !== false) };
}

function detailsOf(part: Part, wanted: Inspection): Details {
  const { bounds, visible, states } = placeOf(part);
  const details: Details = {};
  if (wanted.states) details.states = states;
  if (wanted.bounds) details.bounds = bounds;
  if (wanted.visible) details.visible = visible;
  if (wanted.value !== undefined) Object.assign(details, part.value?.(wanted.value));
  if (wanted.parts && part.clickAreas) details.parts = part.clickAreas();
  if (wanted.selectedText) details.selectedText = part.selectedText?.();
  if (wanted.toggles && visible) details.toggles = part.toggles?.();
  if (wanted.shortcuts) details.shortcuts = part.shortcuts;
  if (wanted.actions) details.actions = Object.keys(part.actions ?? {}) as ActionKind[];
  // UI Automation gives a classic control the same id.
  if (wanted.automationId) {
    const id = part.item === undefined ? user32().GetDlgCtrlID(part.hwnd) : part.commandId;
    details.automationId = id?.toString();
  }
  return details;
}

export class ClassicControls {
  /** The parts of the last tree of each window. */
  readonly #trees = new Map<string, Map<string, Part>>();

  read(
    deadline: Deadline,
    window: WindowInfo,
    popups: WindowInfo[],
    { handles, hasMenuBar }: Described,
    { wholeTables, cell }: TreeOptions = {},
  ): Element {
    const top = handleOf(window.id);
    if (idOf(top) !== window.id) {
      throw new AgentError({ goal: "read the window", found: "it has closed", code: "gone" });
    }
    const known = new Map<string, Part>();
    using _buffers = sharingBuffers();
    const dialogFacts = fileDialogFacts(deadline, top);
    function elementOf(part: Part, inner: Element[] = [], surroundings?: Surroundings): Element {
      const { role, name, label } = part;
      const [id, states] = [idOfPart(part), placeOf(part, surroundings).states];
      const wanted = { whole: wholeTables, row: cell?.table === id ? cell.row : undefined };
      const { parts = [], ...extent } = part.items?.(wanted) ?? {};
      const aroundItems = parts[0] && (surroundings ?? surroundingsOf(parts[0]));
      known.set(id, part);
      return {
        id,
        role,
        name,
        label,
        states,
        ...extent,
        ...mayHideCheck(part) && { checkUnknown: true },
        ...part.facts,
        ...dialogFacts.get(part.hwnd),
        children: [...inner, ...parts.map((item) => elementOf(item, [], aroundItems))],
      };
    }
    function elementsIn(parent: bigint): Element[] {
      return childrenOf(parent).filter((hwnd) => user32().IsWindowVisible(hwnd)).flatMap((hwnd) =>
        ignoreGone(() => {
          const part = handles.has(hwnd) ? undefined : describeControl(deadline, hwnd);
          return part ? [elementOf(part, elementsIn(hwnd))] : elementsIn(hwnd);
        }) ?? []
      );
    }
    const menu = (hwnd: bigint, role: "menubar" | "menu"): Element[] =>
      ignoreGone(() => {
        const part = describeMenu(deadline, hwnd, role);
        return part && [elementOf(part)];
      }) ?? [];
    const openMenus = popups.map(({ id }) => handleOf(id)).filter((hwnd) =>
      className(hwnd) === MENU_CLASS && !handles.has(hwnd)
    );
    const root = elementOf(windowPart(top, window), [
      ...hasMenuBar ? [] : menu(top, "menubar"),
      ...elementsIn(top),
      ...window.active ? openMenus.reverse().flatMap((hwnd) => menu(hwnd, "menu")) : [],
    ]);
    for (const id of this.#trees.keys()) if (idOf(handleOf(id)) !== id) this.#trees.delete(id);
    this.#trees.set(window.id, known);
    return root;
  }

  inspect(deadline: Deadline, ids: string[], wanted: Inspection): (Details | undefined)[] {
    using _buffers = sharingBuffers();
    return ids.map((id) =>
      ignoreGone(() => {
        const part = this.#reread(deadline, id);
        return part && detailsOf(part, wanted);
      })
    );
  }

  async perform(deadline: Deadline, id: string, action: Action): Promise<boolean> {
    const part = this.#rereadOrThrow(deadline, id);
    // A message would reach a disabled control, which a person could not use.
    if (![part.hwnd, ...parentsOf(part.hwnd)].every((hwnd) => user32().IsWindowEnabled(hwnd))) return false;
    const act = part.actions?.[action.kind] as ((action: Action) => boolean | Promise<boolean>) | undefined;
    return await act?.(action) ?? false;
  }

  table(
    deadline: Deadline,
    id: string,
    { from, count }: { from: number; count: number },
  ): TableData | undefined {
    using _buffers = sharingBuffers();
    return this.#rereadOrThrow(deadline, id).table?.(from, count);
  }

  /**
   * Describes what covers the element. Group boxes and the like lie over their controls but let clicks
   * through, so each candidate is hit-tested.
   */
  findCover(deadline: Deadline, id: string, probe?: Probe): string | undefined {
    const part = this.#rereadOrThrow(deadline, id);
    const { visible } = placeOf(part);
    if (!visible) return undefined;
    const point = probe?.point ?? centre(visible);
    const above = [part.hwnd, ...parentsOf(part.hwnd)].slice(0, -1)
      .flatMap((hwnd) => walkWindows(hwnd, WIN.GW_HWNDPREV).slice(1));
    // A control's own windows, such as an editor or the arrows of a row of tabs, lie over its items.
    const inside = part.item === undefined || part.inFrame ? [] : childrenOf(part.hwnd);
    const covering = [...above, ...inside]
      .find((hwnd) =>
        user32().IsWindowVisible(hwnd) && user32().IsWindowEnabled(hwnd) &&
        contains(windowRect(hwnd), point) &&
        sendMessage(deadline, hwnd, WIN.WM_NCHITTEST, 0, point.y << 16 | point.x & 0xffff) !==
          WIN.HTTRANSPARENT
      );
    if (!covering) return undefined;
    const known = describeControl(deadline, covering);
    return known ? `${known.role} ${quote(known.name, 80)}` : "another part of its window";
  }

  inPopup(id: string): boolean {
    return [...this.#trees].some(([window, parts]) =>
      parts.has(id) && rootOf(parts.get(id)!.hwnd) !== handleOf(window)
    );
  }

  #reread(deadline: Deadline, id: string): Part | undefined {
    const previous = [...this.#trees.values()].find((parts) => parts.has(id))?.get(id);
    if (!previous || !user32().IsWindowVisible(previous.hwnd)) return undefined;
    const current = previous.reread(deadline);
    return current?.name === previous.name && idOfPart(current) === id ? current : undefined;
  }

  #rereadOrThrow(deadline: Deadline, id: string): Part {
    const part = this.#reread(deadline, id);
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
    reread: () => part,
    bounds: () => clientRect(hwnd),
  };
  return part;
}

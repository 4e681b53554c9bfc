/** List views, as a table with its header or as a plain list. */
import type { Deadline } from "../../core/deadline.ts";
import { overlap, type Point, type Rect } from "../../core/geometry.ts";
import { baseClass } from "./classic-classes.ts";
import { pointBeforeLabel } from "./classic-hit-test.ts";
import { checkStatesOf, indices, type Part, readPage, type Traits } from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { clientRect, hasStyle, parentsOf, styleOf, windowRect } from "./handles.ts";
import { type Bytes, Struct } from "./memory.ts";
import { sendAndWait, sendMessage } from "./messages.ts";
import { remoteBounds, remoteRect, type RemoteRequest, remoteStruct, remoteText } from "./remote.ts";
import { user32 } from "./symbols.ts";

/** A longer list is read from its first visible row on. */
const PAGE_ROWS = 60;
const MAX_WHOLE_CELLS = 5000;
const MAX_COLUMNS = 64;

interface Item {
  role: "listitem" | "row" | "cell";
  index: number;
  column: number;
}

function rectArgument(left: number, top = 0): Bytes {
  return new Struct(LAYOUTS.RECT, { left, top }).bytes;
}

function headingOf(deadline: Deadline, header: bigint, index: number): string {
  return remoteText(deadline, { hwnd: header, message: WIN.HDM_GETITEMW, index }, "HDITEMW", {
    mask: WIN.HDI_TEXT,
  });
}

function describeHeading(deadline: Deadline, hwnd: bigint, index: number): Part {
  return {
    hwnd,
    item: `${index}`,
    role: "columnheader",
    name: headingOf(deadline, hwnd, index),
    states: [],
    reread: (later) => describeHeading(later, hwnd, index),
    bounds: () => remoteBounds(deadline, { hwnd, message: WIN.HDM_GETITEMRECT, index }),
  };
}

export function describeHeader(deadline: Deadline, hwnd: bigint): Traits | undefined {
  // A list view without headings keeps its header, with no height.
  if (!windowRect(hwnd).height) return undefined;
  const count = Math.min(MAX_COLUMNS, sendMessage(deadline, hwnd, WIN.HDM_GETITEMCOUNT));
  return {
    role: baseClass(parentsOf(hwnd)[0]) === "syslistview32" ? "row" : "group",
    items: () => ({ parts: indices(0, count).map((index) => describeHeading(deadline, hwnd, index)) }),
  };
}

class ListView {
  /** Only a list view that shows columns has a header. */
  readonly header: bigint;
  readonly #extendedStyle: number;

  constructor(private readonly deadline: Deadline, private readonly hwnd: bigint) {
    const hasColumns = (styleOf(hwnd) & WIN.LVS_TYPEMASK) === WIN.LVS_REPORT;
    this.header = hasColumns ? BigInt(this.send(WIN.LVM_GETHEADER) >>> 0) : 0n;
    this.#extendedStyle = this.send(WIN.LVM_GETEXTENDEDLISTVIEWSTYLE);
  }

  send(message: number, wParam = 0, lParam = 0): number {
    return sendMessage(this.deadline, this.hwnd, message, wParam, lParam);
  }

  text(index: number, column: number): string {
    const request = { hwnd: this.hwnd, message: WIN.LVM_GETITEMTEXTW, index };
    return remoteText(this.deadline, request, "LVITEMW", { iSubItem: column });
  }

  describe(item: Item): Part {
    const { deadline, hwnd } = this;
    const { role, index, column } = item;
    const state = this.send(WIN.LVM_GETITEMSTATE, index, WIN.LVIS_SELECTED | WIN.LVIS_STATEIMAGEMASK);
    const hasBox = column === 0 && this.#extendedStyle & WIN.LVS_EX_CHECKBOXES;
    const request = { hwnd, message: column ? WIN.LVM_GETSUBITEMRECT : WIN.LVM_GETITEMRECT, index };
    const bounds = (area: number = WIN.LVIR_LABEL): Rect | undefined =>
      remoteBounds(deadline, request, rectArgument(area, column));
    const label = (): Rect | undefined => remoteRect(deadline, request, rectArgument(WIN.LVIR_LABEL, column));
    const part: Part = {
      hwnd,
      item: `${role}${index}.${column}`,
      role,
      name: this.text(index, column),
      states: [!!(state & WIN.LVIS_SELECTED) && "selected", ...hasBox ? checkStatesOf(state) : []],
      facts: role === "cell" ? { position: { row: index, column } } : {},
      reread: (later) => {
        const view = new ListView(later, hwnd);
        return index < view.send(WIN.LVM_GETITEMCOUNT) ? view.describe(item) : undefined;
      },
      bounds,
      viewport: () => this.#belowHeader(),
      toggles: () => hasBox ? { checked: this.#checkBoxAt(label()) } : {},
      actions: { reveal: () => this.#reveal(request, column) },
    };
    if (column > 0) return part;
    // Beside its text, a row takes clicks only if the whole row can be selected.
    part.clickAreas = () => {
      const selectable = bounds(WIN.LVIR_SELECTBOUNDS);
      const area = selectable && overlap(bounds(), selectable);
      return area ? [area] : [];
    };
    // A second click opens the editor of a label. The action says so, and is not sent.
    if (hasStyle(hwnd, WIN.LVS_EDITLABELS)) part.actions!.edit = () => false;
    return part;
  }

  /** A row that is scrolled out at the top lies under the header. */
  #belowHeader(): Rect {
    const client = clientRect(this.hwnd);
    const covered = user32().IsWindowVisible(this.header) ? windowRect(this.header).height : 0;
    return { ...client, y: client.y + covered, height: client.height - covered };
  }

  #checkBoxAt(label: Rect | undefined): Point | undefined {
    const { deadline, hwnd } = this;
    return pointBeforeLabel(hwnd, label, (point) => {
      const hit = remoteStruct(
        deadline,
        { hwnd, message: WIN.LVM_HITTEST, index: 0 },
        "LVHITTESTINFO",
        point,
      );
      return (hit.field("flags") & WIN.LVHT_ONITEM) === WIN.LVHT_ONITEMSTATEICON;
    });
  }

  /** LVM_ENSUREVISIBLE does not scroll a table sideways. */
  async #reveal(request: RemoteRequest, column: number): Promise<boolean> {
    const { deadline, hwnd } = this;
    if (!await sendAndWait(deadline, hwnd, WIN.LVM_ENSUREVISIBLE, request.index)) return false;
    const cell = remoteBounds(deadline, request, rectArgument(WIN.LVIR_LABEL, column));
    if (!this.header || !cell || overlap(cell, clientRect(hwnd))?.width === cell.width) return true;
    // The bounds of the first column include the row's check box and icon.
    const { x = 0 } = remoteRect(deadline, request, rectArgument(WIN.LVIR_BOUNDS, column)) ?? {};
    return await sendAndWait(deadline, hwnd, WIN.LVM_SCROLL, x);
  }
}

export function describeListView(deadline: Deadline, hwnd: bigint): Traits {
  const view = new ListView(deadline, hwnd);
  const { header } = view;
  const width = header ? sendMessage(deadline, header, WIN.HDM_GETITEMCOUNT) : 1;
  const columns = indices(0, Math.min(MAX_COLUMNS, width));
  const total = view.send(WIN.LVM_GETITEMCOUNT);
  const describeRow = (index: number): Part => ({
    ...view.describe({ role: "row", index, column: 0 }),
    items: () => ({ parts: columns.map((column) => view.describe({ role: "cell", index, column })) }),
  });
  const describeItem = (index: number): Part => view.describe({ role: "listitem", index, column: 0 });
  return {
    role: header ? "table" : "list",
    items(wanted) {
      const size = wanted.whole && total * width <= MAX_WHOLE_CELLS ? total : PAGE_ROWS;
      const top = view.send(WIN.LVM_GETTOPINDEX);
      const items = readPage({ total, top, size }, wanted, header ? describeRow : describeItem);
      return width > MAX_COLUMNS ? { ...items, omits: "columns" } : items;
    },
    table: (from, count) => ({
      headers: header ? columns.map((column) => headingOf(deadline, header, column)) : [],
      rows: indices(from, Math.min(total, from + count)).map((index) =>
        columns.map((column) => view.text(index, column))
      ),
      total,
      ...width > MAX_COLUMNS && { columns: width },
    }),
  };
}

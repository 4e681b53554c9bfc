/** The standard controls that hold items: list boxes, list views and tabs. */
import type { Deadline } from "../../core/deadline.ts";
import type { Rect } from "../../core/geometry.ts";
import { indices, type Part, type Traits, withoutMnemonic } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { hasStyle, onScreen, styleOf } from "./handles.ts";
import { readRect, readWide } from "./memory.ts";
import { ask, tell } from "./messages.ts";
import { remoteRect, remoteText } from "./remote.ts";

/** A longer list is read from its first visible item on. */
const PAGE = { options: 500, rows: 60 };
const MAX_COLUMNS = 64;
/** The text may have grown since its length was asked, and the message takes no limit. */
const SLACK = 4096;

function paged(
  total: number,
  most: number,
  top: number,
  part: (index: number) => Part,
): ReturnType<NonNullable<Part["items"]>> {
  const from = Math.max(0, Math.min(top, total - most));
  const parts = indices(from, Math.min(total, from + most)).map(part);
  return total > most ? { parts, page: { from, count: parts.length, total } } : { parts };
}

function placed(hwnd: bigint, rect: Rect | undefined): Rect | undefined {
  return rect && onScreen(hwnd, rect);
}

function option(deadline: Deadline, hwnd: bigint, index: number): Part {
  const drawn = styleOf(hwnd) & (WIN.LBS_OWNERDRAWFIXED | WIN.LBS_OWNERDRAWVARIABLE) &&
    !hasStyle(hwnd, WIN.LBS_HASSTRINGS);
  const length = drawn ? 0 : ask(deadline, hwnd, WIN.LB_GETTEXTLEN, index);
  return {
    hwnd,
    item: `${index}`,
    role: "option",
    name: length > 0
      ? readWide(length + SLACK, (bytes) => ask(deadline, hwnd, WIN.LB_GETTEXT, index, bytes))
      : "",
    states: [ask(deadline, hwnd, WIN.LB_GETSEL, index) > 0 && "selected"],
    again: (later) => option(later, hwnd, index),
    bounds: () =>
      placed(hwnd, readRect((bytes) => ask(deadline, hwnd, WIN.LB_GETITEMRECT, index, bytes) >= 0)),
    actions: { reveal: () => tell(deadline, hwnd, WIN.LB_SETTOPINDEX, index) },
  };
}

export function listBox(deadline: Deadline, hwnd: bigint): Traits {
  const total = (): number => ask(deadline, hwnd, WIN.LB_GETCOUNT);
  return {
    role: "listbox",
    items: () =>
      paged(
        total(),
        PAGE.options,
        ask(deadline, hwnd, WIN.LB_GETTOPINDEX),
        (index) => option(deadline, hwnd, index),
      ),
    table: (from, count) => ({
      headers: [],
      rows: indices(from, Math.min(total(), from + count)).map((
        index,
      ) => [option(deadline, hwnd, index).name]),
      total: total(),
    }),
  };
}

function tab(deadline: Deadline, hwnd: bigint, index: number): Part {
  return {
    hwnd,
    item: `${index}`,
    role: "tab",
    name: withoutMnemonic(
      remoteText(deadline, { hwnd, message: WIN.TCM_GETITEMW, index }, "TCITEMW", { mask: WIN.TCIF_TEXT }),
    ),
    states: [ask(deadline, hwnd, WIN.TCM_GETCURSEL) === index && "selected"],
    again: (later) => tab(later, hwnd, index),
    bounds: () => placed(hwnd, remoteRect(deadline, { hwnd, message: WIN.TCM_GETITEMRECT, index })),
  };
}

export function tabs(deadline: Deadline, hwnd: bigint): Traits {
  return {
    role: "tablist",
    items: () => ({
      parts: indices(0, ask(deadline, hwnd, WIN.TCM_GETITEMCOUNT)).map((index) => tab(deadline, hwnd, index)),
    }),
  };
}

function cellText(deadline: Deadline, hwnd: bigint, index: number, column: number): string {
  return remoteText(deadline, { hwnd, message: WIN.LVM_GETITEMTEXTW, index }, "LVITEMW", {
    iSubItem: column,
  });
}

function entry(
  deadline: Deadline,
  hwnd: bigint,
  index: number,
  role: "listitem" | "row" | "cell",
  column = 0,
): Part {
  const message = column ? WIN.LVM_GETSUBITEMRECT : WIN.LVM_GETITEMRECT;
  return {
    hwnd,
    item: `${role}${index}.${column}`,
    role,
    name: cellText(deadline, hwnd, index, column),
    states: [!!ask(deadline, hwnd, WIN.LVM_GETITEMSTATE, index, WIN.LVIS_SELECTED) && "selected"],
    again: (later) => entry(later, hwnd, index, role, column),
    bounds: () =>
      placed(hwnd, remoteRect(deadline, { hwnd, message, index }, { left: WIN.LVIR_LABEL, top: column })),
    actions: { reveal: () => tell(deadline, hwnd, WIN.LVM_ENSUREVISIBLE, index) },
  };
}

export function listView(deadline: Deadline, hwnd: bigint): Traits {
  const hasColumns = (styleOf(hwnd) & WIN.LVS_TYPEMASK) === WIN.LVS_REPORT;
  const header = hasColumns ? BigInt(ask(deadline, hwnd, WIN.LVM_GETHEADER) >>> 0) : 0n;
  const columns = indices(0, header ? Math.min(MAX_COLUMNS, ask(deadline, header, WIN.HDM_GETITEMCOUNT)) : 1);
  const total = ask(deadline, hwnd, WIN.LVM_GETITEMCOUNT);
  const row = (index: number): Part => ({
    ...entry(deadline, hwnd, index, "row"),
    items: () => ({ parts: columns.map((column) => entry(deadline, hwnd, index, "cell", column)) }),
  });
  const heading = (index: number): string =>
    remoteText(deadline, { hwnd: header, message: WIN.HDM_GETITEMW, index }, "HDITEMW", {
      mask: WIN.HDI_TEXT,
    });
  return {
    role: hasColumns ? "table" : "list",
    items: () =>
      paged(
        total,
        PAGE.rows,
        ask(deadline, hwnd, WIN.LVM_GETTOPINDEX),
        (index) => hasColumns ? row(index) : entry(deadline, hwnd, index, "listitem"),
      ),
    table: (from, count) => ({
      headers: header ? columns.map(heading) : [],
      rows: indices(from, Math.min(total, from + count)).map((index) =>
        columns.map((column) => cellText(deadline, hwnd, index, column))
      ),
      total,
    }),
  };
}

/** The standard controls that hold items: list boxes, list views and tabs. */
import type { Deadline } from "../../core/deadline.ts";
import type { Rect } from "../../core/geometry.ts";
import { indices, type Part, type Traits, withoutMnemonic } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { clientToScreen, hasStyle, styleOf } from "./handles.ts";
import { readRect, readWide } from "./memory.ts";
import { sendAndWait, sendMessage } from "./messages.ts";
import { remoteRect, remoteText } from "./remote.ts";

/** The most items that are read at once. A longer list is read from its first visible item on. */
const PAGE_SIZE = { options: 500, rows: 60 };
const MAX_COLUMNS = 64;
/** Extra room for an item's text, which may grow after its length was read. LB_GETTEXT takes no limit. */
const SPARE_CHARACTERS = 4096;

function readPage(
  total: number,
  pageSize: number,
  top: number,
  part: (index: number) => Part,
): ReturnType<NonNullable<Part["items"]>> {
  const from = Math.max(0, Math.min(top, total - pageSize));
  const parts = indices(from, Math.min(total, from + pageSize)).map(part);
  return total > pageSize ? { parts, page: { from, count: parts.length, total } } : { parts };
}

function toScreenIfKnown(hwnd: bigint, rect: Rect | undefined): Rect | undefined {
  return rect && clientToScreen(hwnd, rect);
}

function describeOption(deadline: Deadline, hwnd: bigint, index: number): Part {
  const ownerDrawn = styleOf(hwnd) & (WIN.LBS_OWNERDRAWFIXED | WIN.LBS_OWNERDRAWVARIABLE) &&
    !hasStyle(hwnd, WIN.LBS_HASSTRINGS);
  const length = ownerDrawn ? 0 : sendMessage(deadline, hwnd, WIN.LB_GETTEXTLEN, index);
  return {
    hwnd,
    item: `${index}`,
    role: "option",
    name: length > 0
      ? readWide(
        length + SPARE_CHARACTERS,
        (bytes) => sendMessage(deadline, hwnd, WIN.LB_GETTEXT, index, bytes),
      )
      : "",
    states: [sendMessage(deadline, hwnd, WIN.LB_GETSEL, index) > 0 && "selected"],
    reread: (later) => describeOption(later, hwnd, index),
    bounds: () =>
      toScreenIfKnown(
        hwnd,
        readRect((bytes) => sendMessage(deadline, hwnd, WIN.LB_GETITEMRECT, index, bytes) >= 0),
      ),
    actions: { reveal: () => sendAndWait(deadline, hwnd, WIN.LB_SETTOPINDEX, index) },
  };
}

export function describeListBox(deadline: Deadline, hwnd: bigint): Traits {
  const total = (): number => sendMessage(deadline, hwnd, WIN.LB_GETCOUNT);
  return {
    role: "listbox",
    items: () =>
      readPage(
        total(),
        PAGE_SIZE.options,
        sendMessage(deadline, hwnd, WIN.LB_GETTOPINDEX),
        (index) => describeOption(deadline, hwnd, index),
      ),
    table: (from, count) => ({
      headers: [],
      rows: indices(from, Math.min(total(), from + count)).map((
        index,
      ) => [describeOption(deadline, hwnd, index).name]),
      total: total(),
    }),
  };
}

function describeTab(deadline: Deadline, hwnd: bigint, index: number): Part {
  return {
    hwnd,
    item: `${index}`,
    role: "tab",
    name: withoutMnemonic(
      remoteText(deadline, { hwnd, message: WIN.TCM_GETITEMW, index }, "TCITEMW", { mask: WIN.TCIF_TEXT }),
    ),
    states: [sendMessage(deadline, hwnd, WIN.TCM_GETCURSEL) === index && "selected"],
    reread: (later) => describeTab(later, hwnd, index),
    bounds: () => toScreenIfKnown(hwnd, remoteRect(deadline, { hwnd, message: WIN.TCM_GETITEMRECT, index })),
  };
}

export function describeTabs(deadline: Deadline, hwnd: bigint): Traits {
  return {
    role: "tablist",
    items: () => ({
      parts: indices(0, sendMessage(deadline, hwnd, WIN.TCM_GETITEMCOUNT)).map((index) =>
        describeTab(deadline, hwnd, index)
      ),
    }),
  };
}

function cellText(deadline: Deadline, hwnd: bigint, index: number, column: number): string {
  return remoteText(deadline, { hwnd, message: WIN.LVM_GETITEMTEXTW, index }, "LVITEMW", {
    iSubItem: column,
  });
}

function describeListViewItem(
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
    states: [!!sendMessage(deadline, hwnd, WIN.LVM_GETITEMSTATE, index, WIN.LVIS_SELECTED) && "selected"],
    reread: (later) => describeListViewItem(later, hwnd, index, role, column),
    bounds: () =>
      toScreenIfKnown(
        hwnd,
        remoteRect(deadline, { hwnd, message, index }, { left: WIN.LVIR_LABEL, top: column }),
      ),
    actions: { reveal: () => sendAndWait(deadline, hwnd, WIN.LVM_ENSUREVISIBLE, index) },
  };
}

export function describeListView(deadline: Deadline, hwnd: bigint): Traits {
  const hasColumns = (styleOf(hwnd) & WIN.LVS_TYPEMASK) === WIN.LVS_REPORT;
  const header = hasColumns ? BigInt(sendMessage(deadline, hwnd, WIN.LVM_GETHEADER) >>> 0) : 0n;
  const columns = indices(
    0,
    header ? Math.min(MAX_COLUMNS, sendMessage(deadline, header, WIN.HDM_GETITEMCOUNT)) : 1,
  );
  const total = sendMessage(deadline, hwnd, WIN.LVM_GETITEMCOUNT);
  const row = (index: number): Part => ({
    ...describeListViewItem(deadline, hwnd, index, "row"),
    items: () => ({
      parts: columns.map((column) => describeListViewItem(deadline, hwnd, index, "cell", column)),
    }),
  });
  const heading = (index: number): string =>
    remoteText(deadline, { hwnd: header, message: WIN.HDM_GETITEMW, index }, "HDITEMW", {
      mask: WIN.HDI_TEXT,
    });
  return {
    role: hasColumns ? "table" : "list",
    items: () =>
      readPage(
        total,
        PAGE_SIZE.rows,
        sendMessage(deadline, hwnd, WIN.LVM_GETTOPINDEX),
        (index) => hasColumns ? row(index) : describeListViewItem(deadline, hwnd, index, "listitem"),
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

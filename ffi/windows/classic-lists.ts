/** The standard controls that hold items: list boxes, combo boxes and tabs. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { baseClass } from "./classic-classes.ts";
import {
  asValue,
  indices,
  type Part,
  readPage,
  type Traits,
  valueOf,
  withoutMnemonic,
} from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { clientToScreen, hasStyle, parentsOf, styleOf } from "./handles.ts";
import { readRect, readWide, Struct } from "./memory.ts";
import { sendAndWait, sendForHandle, sendMessage } from "./messages.ts";
import { remoteBounds, remoteText } from "./remote.ts";
import { user32 } from "./symbols.ts";

/** The most items that are read at once. A longer list is read from its first visible item on. */
const PAGE_SIZE = { usual: 500, whole: 20_000 };
/** Extra room for an item's text, which may grow after its length was read. LB_GETTEXT takes no limit. */
const SPARE_CHARACTERS = 4096;

type ItemText = (deadline: Deadline, index: number) => string;

/** Whether the program draws the items from data of its own, and gives the list box no texts. */
function lacksTexts(hwnd: bigint): boolean {
  return !!(styleOf(hwnd) & (WIN.LBS_OWNERDRAWFIXED | WIN.LBS_OWNERDRAWVARIABLE)) &&
    !hasStyle(hwnd, WIN.LBS_HASSTRINGS);
}

function listBoxText(deadline: Deadline, hwnd: bigint, index: number): string {
  const length = lacksTexts(hwnd) ? 0 : sendMessage(deadline, hwnd, WIN.LB_GETTEXTLEN, index);
  if (length <= 0) return "";
  return readWide(
    length + SPARE_CHARACTERS,
    (bytes) => sendMessage(deadline, hwnd, WIN.LB_GETTEXT, index, bytes),
  );
}

function describeOption(deadline: Deadline, hwnd: bigint, index: number, itemText: ItemText): Part {
  const name = itemText(deadline, index);
  const opaque = !name && lacksTexts(hwnd);
  return {
    hwnd,
    // Only its data tells an item without a text from the one that takes its place.
    item: opaque ? `${index}.${sendForHandle(deadline, hwnd, WIN.LB_GETITEMDATA, index)}` : `${index}`,
    role: "option",
    name,
    facts: opaque ? { opaque } : {},
    states: [sendMessage(deadline, hwnd, WIN.LB_GETSEL, index) > 0 && "selected"],
    reread: (later) => describeOption(later, hwnd, index, itemText),
    bounds() {
      const rect = readRect((bytes) => sendMessage(deadline, hwnd, WIN.LB_GETITEMRECT, index, bytes) >= 0);
      return rect && clientToScreen(hwnd, rect);
    },
    actions: { reveal: () => sendAndWait(deadline, hwnd, WIN.LB_SETTOPINDEX, index) },
  };
}

export function describeListBox(
  deadline: Deadline,
  hwnd: bigint,
  itemText: ItemText = (later, index) => listBoxText(later, hwnd, index),
): Traits {
  const total = (): number => sendMessage(deadline, hwnd, WIN.LB_GETCOUNT);
  return {
    role: "listbox",
    items(wanted) {
      const top = sendMessage(deadline, hwnd, WIN.LB_GETTOPINDEX);
      const size = wanted.whole ? PAGE_SIZE.whole : PAGE_SIZE.usual;
      return readPage(
        { total: total(), top, size },
        wanted,
        (index) => describeOption(deadline, hwnd, index, itemText),
      );
    },
    table(from, count) {
      const rows = indices(from, Math.min(total(), from + count)).map((index) => [itemText(deadline, index)]);
      if (!rows.length || !lacksTexts(hwnd)) return { headers: [], rows, total: total() };
      throw new AgentError({
        goal: "read the rows of the list",
        found: "its program draws them, and does not tell their texts",
        hint: "Take a screenshot.",
      });
    },
  };
}

/** A ComboBoxEx holds the texts, and draws them into the plain combo box inside it. */
function textsOfWrapper(hwnd: bigint): ItemText | undefined {
  const [parent] = parentsOf(hwnd);
  if (baseClass(parent) !== "comboboxex32") return undefined;
  return (deadline, index) =>
    remoteText(deadline, { hwnd: parent, message: WIN.CBEM_GETITEMW, index: 0 }, "COMBOBOXEXITEMW", {
      mask: WIN.CBEIF_TEXT,
      iItem: index,
    });
}

export function describeComboBox(deadline: Deadline, hwnd: bigint): Traits {
  const isAlwaysOpen = (styleOf(hwnd) & WIN.CBS_DROPDOWNLIST) === WIN.CBS_SIMPLE;
  const open = isAlwaysOpen || !!sendMessage(deadline, hwnd, WIN.CB_GETDROPPEDSTATE);
  const toggle = (): Promise<boolean> => sendAndWait(deadline, hwnd, WIN.CB_SHOWDROPDOWN, +!open);
  const itemText = textsOfWrapper(hwnd);
  const editable = !hasStyle(itemText ? parentsOf(hwnd)[0] : hwnd, WIN.CBS_DROPDOWNLIST);
  // Such a control answers a request for its text with the bytes of the item's data.
  const opaque = !itemText && !editable && !hasStyle(hwnd, WIN.CBS_HASSTRINGS) &&
    !!(styleOf(hwnd) & (WIN.CBS_OWNERDRAWFIXED | WIN.CBS_OWNERDRAWVARIABLE));
  return {
    role: "combobox",
    states: [!isAlwaysOpen && (open ? "expanded" : "collapsed"), editable && "editable"],
    facts: opaque ? { opaque } : {},
    value(maxLength) {
      if (opaque) return {};
      if (!itemText) return valueOf(deadline, hwnd, maxLength);
      if (editable) return valueOf(deadline, parentsOf(hwnd)[0], maxLength);
      const chosen = sendMessage(deadline, hwnd, WIN.CB_GETCURSEL);
      return asValue(chosen < 0 ? "" : itemText(deadline, chosen), maxLength);
    },
    actions: isAlwaysOpen ? {} : { click: toggle, expand: toggle },
    items(wanted) {
      const info = new Struct(LAYOUTS.COMBOBOXINFO, { cbSize: LAYOUTS.COMBOBOXINFO.size });
      if (!open || !user32().GetComboBoxInfo(hwnd, info.bytes)) return { parts: [] };
      return describeListBox(deadline, info.handle("hwndList"), itemText).items!(wanted);
    },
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
    bounds: () => remoteBounds(deadline, { hwnd, message: WIN.TCM_GETITEMRECT, index }),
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

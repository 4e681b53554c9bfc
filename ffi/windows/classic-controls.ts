/** Describes the standard Win32 controls by their class, style and messages. */
import type { Deadline } from "../../core/deadline.ts";
import { type Details, FIELD_ROLES, type Role } from "../../core/element.ts";
import { describeStatusBar, describeToolbar } from "./classic-bars.ts";
import { baseClass, isDialog } from "./classic-classes.ts";
import { describeEdit } from "./classic-edit.ts";
import { labelCandidates } from "./classic-labels.ts";
import { describeLinks } from "./classic-links.ts";
import { describeHeader, describeListView } from "./classic-list-view.ts";
import { describeComboBox, describeListBox, describeTabs } from "./classic-lists.ts";
import { mnemonicOf, type Part, textOf, type Traits, valueOf, withoutMnemonic } from "./classic-part.ts";
import { scrollPanesTo } from "./classic-scroll.ts";
import { describeTree } from "./classic-tree.ts";
import { WIN } from "./constants.ts";
import { hasStyle, inputStateOf, parentsOf, rootOf, styleOf, windowRect } from "./handles.ts";
import { sendAndWait, sendMessage } from "./messages.ts";
import { user32 } from "./symbols.ts";

const DEFAULT_BUTTON_TYPES: number[] = [WIN.BS_DEFPUSHBUTTON, WIN.BS_DEFSPLITBUTTON, WIN.BS_DEFCOMMANDLINK];
const LABELLED_ROLES: ReadonlySet<Role> = new Set([
  ...FIELD_ROLES,
  "listbox",
  "table",
  "list",
  "tree",
  "progressbar",
]);
/** The focus would check a radio button, and the other roles do not take it. */
const UNFOCUSED_ROLES: ReadonlySet<Role> = new Set([
  "text",
  "group",
  "status",
  "toolbar",
  "progressbar",
  "radio",
  "row",
]);

/** The id of the button that Enter presses. A window that names no such button is sent IDOK. */
function defaultButtonId(deadline: Deadline, top: bigint): number {
  const answer = isDialog(top) ? sendMessage(deadline, top, WIN.DM_GETDEFID) : 0;
  return answer >>> 16 === WIN.DC_HASDEFID ? answer & 0xffff : WIN.IDOK;
}

function describeButton(deadline: Deadline, hwnd: bigint): Traits {
  const type = styleOf(hwnd) & WIN.BS_TYPEMASK;
  const hasType = (...types: number[]): boolean => types.includes(type);
  const text = textOf(deadline, hwnd);
  const [name, shortcuts] = [withoutMnemonic(text), mnemonicOf(text)];
  if (hasType(WIN.BS_GROUPBOX)) return { role: "group", name };
  const actions = { click: () => sendAndWait(deadline, hwnd, WIN.BM_CLICK) };
  const radio = hasType(WIN.BS_RADIOBUTTON, WIN.BS_AUTORADIOBUTTON);
  if (!radio && !hasType(WIN.BS_CHECKBOX, WIN.BS_AUTOCHECKBOX, WIN.BS_3STATE, WIN.BS_AUTO3STATE)) {
    const id = user32().GetDlgCtrlID(hwnd);
    // An owner-drawn button has no style that marks it as the default one.
    const isDefault = hasType(...DEFAULT_BUTTON_TYPES) || id === defaultButtonId(deadline, rootOf(hwnd));
    if (id === WIN.IDCANCEL) shortcuts.push(["Escape"]);
    const facts = { ...isDefault && { isDefault }, ...hasType(WIN.BS_OWNERDRAW) && { checkUnknown: true } };
    return { role: "button", name, shortcuts, facts, actions };
  }
  const check = sendMessage(deadline, hwnd, WIN.BM_GETCHECK);
  return {
    role: radio ? "radio" : "checkbox",
    name,
    shortcuts,
    states: ["checkable", check === WIN.BST_CHECKED && "checked", check === WIN.BST_INDETERMINATE && "mixed"],
    actions,
  };
}

function describeStatic(deadline: Deadline, hwnd: bigint): Traits | undefined {
  const type = styleOf(hwnd) & WIN.SS_TYPEMASK;
  const text = type === WIN.SS_ICON || type === WIN.SS_BITMAP ? "" : textOf(deadline, hwnd);
  return text
    ? { role: "text", name: hasStyle(hwnd, WIN.SS_NOPREFIX) ? text : withoutMnemonic(text) }
    : undefined;
}

/** A date picker takes digits into the part that is highlighted, and shows its date in the user's format. */
function describeDatePicker(deadline: Deadline, hwnd: bigint): Traits {
  return { role: "spinbutton", value: (maxLength) => valueOf(deadline, hwnd, maxLength) };
}

function rangeDetails(min: number, max: number, now: number): Details {
  return { value: String(now), range: { min, max, now } };
}

function describeTrackbar(deadline: Deadline, hwnd: bigint): Traits {
  // TBM_SETPOS does not notify the program, so the program is also sent the messages that a drag would send.
  async function setNumber({ value }: { value: number }): Promise<boolean> {
    if (!Number.isInteger(value)) return false;
    sendMessage(deadline, hwnd, WIN.TBM_SETPOS, 1, value);
    const message = hasStyle(hwnd, WIN.TBS_VERT) ? WIN.WM_VSCROLL : WIN.WM_HSCROLL;
    for (const step of [WIN.TB_THUMBTRACK, WIN.TB_THUMBPOSITION, WIN.TB_ENDTRACK]) {
      if (!await sendAndWait(deadline, parentsOf(hwnd)[0], message, (value << 16 | step) >>> 0, hwnd)) {
        return false;
      }
    }
    return true;
  }
  const read = (message: number): number => sendMessage(deadline, hwnd, message);
  return {
    role: "slider",
    value: () => rangeDetails(read(WIN.TBM_GETRANGEMIN), read(WIN.TBM_GETRANGEMAX), read(WIN.TBM_GETPOS)),
    actions: { setNumber },
  };
}

function describeProgressBar(deadline: Deadline, hwnd: bigint): Traits {
  const limit = (low: number): number => sendMessage(deadline, hwnd, WIN.PBM_GETRANGE, low);
  return {
    role: "progressbar",
    value: () => rangeDetails(limit(1), limit(0), sendMessage(deadline, hwnd, WIN.PBM_GETPOS)),
  };
}

const DESCRIBERS_BY_CLASS = new Map<string, (deadline: Deadline, hwnd: bigint) => Traits | undefined>(
  Object.entries({
    button: describeButton,
    static: describeStatic,
    edit: describeEdit,
    combobox: describeComboBox,
    listbox: describeListBox,
    syslistview32: describeListView,
    systabcontrol32: describeTabs,
    msctls_trackbar32: describeTrackbar,
    msctls_progress32: describeProgressBar,
    msctls_statusbar32: describeStatusBar,
    richedit: describeEdit,
    sysdatetimepick32: describeDatePicker,
    sysheader32: describeHeader,
    syslink: describeLinks,
    systreeview32: describeTree,
    toolbarwindow32: describeToolbar,
  }),
);

function labelOf(deadline: Deadline, hwnd: bigint): string | undefined {
  const [parent] = parentsOf(hwnd);
  if (baseClass(parent) === "comboboxex32") return labelOf(deadline, parent);
  return labelCandidates(hwnd).values().map((text) => describeStatic(deadline, text)?.name).find(Boolean);
}

/**
 * A dialog moves its focus on request, and updates its default button. Elsewhere the control is sent WM_ACTIVATE,
 * at which the default window procedure takes the focus. Unlike `SetFocus`, neither blocks us if the field that
 * is left shows a message.
 */
async function giveFocus(deadline: Deadline, hwnd: bigint): Promise<boolean> {
  const top = rootOf(hwnd);
  if (isDialog(top)) return await sendAndWait(deadline, top, WIN.WM_NEXTDLGCTL, hwnd, 1);
  const before = inputStateOf(hwnd).focus;
  if (before === hwnd) return true;
  return await sendAndWait(deadline, hwnd, WIN.WM_ACTIVATE, WIN.WA_ACTIVE) &&
    inputStateOf(hwnd).focus !== before;
}

/** Describes a standard control. Returns `undefined` for a window that is hidden or of another class. */
export function describeControl(deadline: Deadline, hwnd: bigint): Part | undefined {
  if (!user32().IsWindowVisible(hwnd)) return undefined;
  const traits = DESCRIBERS_BY_CLASS.get(baseClass(hwnd))?.(deadline, hwnd);
  if (!traits) return undefined;
  const { role } = traits;
  const label = LABELLED_ROLES.has(role) ? labelOf(deadline, hwnd) : undefined;
  const actions: Part["actions"] = { reveal: () => scrollPanesTo(deadline, hwnd), ...traits.actions };
  if (!UNFOCUSED_ROLES.has(role)) actions.focus = () => giveFocus(deadline, hwnd);
  return {
    hwnd,
    name: label ?? "",
    label,
    reread: (later) => describeControl(later, hwnd),
    bounds: () => windowRect(hwnd),
    ...traits,
    states: [...traits.states ?? [], inputStateOf(hwnd).focus === hwnd && "focused"],
    actions,
  };
}

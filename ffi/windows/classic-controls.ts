/** Describes the standard Win32 controls by their class, style and messages. */
import type { Deadline } from "../../core/deadline.ts";
import { type Details, FIELD_ROLES } from "../../core/element.ts";
import { describeListBox, describeListView, describeTabs } from "./classic-lists.ts";
import { type Part, type Traits, withoutMnemonic } from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { className, hasStyle, inputStateOf, parentsOf, styleOf, windowRect } from "./handles.ts";
import { readWide, Struct, wide } from "./memory.ts";
import { sendAndWait, sendMessage } from "./messages.ts";
import { user32 } from "./symbols.ts";

const MAX_NAME_LENGTH = 2000;
const DIALOG_CLASS = "#32770";

/** Returns the standard class behind a class of Windows Forms, Delphi or another wrapper, in lower case. */
function baseClass(hwnd: bigint): string {
  const name = readWide(256, (bytes, capacity) => user32().RealGetWindowClassW(hwnd, bytes, capacity))
    .toLowerCase();
  return name.replace(/^windowsforms\d+\.(\w+)\..*/, "$1").replace(/^richedit.*/, "edit");
}

function textOf(deadline: Deadline, hwnd: bigint, maxLength = MAX_NAME_LENGTH): string {
  const length = Math.min(maxLength, Math.max(0, sendMessage(deadline, hwnd, WIN.WM_GETTEXTLENGTH)));
  return readWide(length, (bytes, capacity) => sendMessage(deadline, hwnd, WIN.WM_GETTEXT, capacity, bytes));
}

function valueOf(deadline: Deadline, hwnd: bigint, maxLength: number): Details {
  // A line end takes two characters in the control, and one in the result.
  const text = textOf(deadline, hwnd, 2 * maxLength + 2).replace(/\r\n?/g, "\n");
  return text.length > maxLength ? { value: text.slice(0, maxLength), valueCut: true } : { value: text };
}

function describeButton(deadline: Deadline, hwnd: bigint): Traits {
  const type = styleOf(hwnd) & WIN.BS_TYPEMASK;
  const hasType = (...types: number[]): boolean => types.includes(type);
  const name = withoutMnemonic(textOf(deadline, hwnd));
  if (hasType(WIN.BS_GROUPBOX)) return { role: "group", name };
  const actions = { click: () => sendAndWait(deadline, hwnd, WIN.BM_CLICK) };
  const radio = hasType(WIN.BS_RADIOBUTTON, WIN.BS_AUTORADIOBUTTON);
  if (!radio && !hasType(WIN.BS_CHECKBOX, WIN.BS_AUTOCHECKBOX, WIN.BS_3STATE, WIN.BS_AUTO3STATE)) {
    return { role: "button", name, actions };
  }
  const check = sendMessage(deadline, hwnd, WIN.BM_GETCHECK);
  return {
    role: radio ? "radio" : "checkbox",
    name,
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

function describeEdit(deadline: Deadline, hwnd: bigint): Traits {
  const [password, readonly, multiline] = [WIN.ES_PASSWORD, WIN.ES_READONLY, WIN.ES_MULTILINE].map((bit) =>
    hasStyle(hwnd, bit)
  );
  const length = (): number =>
    sendMessage(deadline, hwnd, password ? WIN.EM_LINELENGTH : WIN.WM_GETTEXTLENGTH);
  // Unlike WM_SETTEXT, EM_REPLACESEL counts as a change by the user, and respects the field's length limit.
  function setText({ text }: { text: string }): boolean {
    sendMessage(deadline, hwnd, WIN.EM_SETSEL, 0, -1);
    sendMessage(deadline, hwnd, WIN.EM_REPLACESEL, 1, wide(text.replaceAll("\n", "\r\n")));
    return true;
  }
  function caretToEnd(): Promise<boolean> {
    const end = length();
    sendMessage(deadline, hwnd, WIN.EM_SETSEL, end, end);
    return sendAndWait(deadline, hwnd, WIN.EM_SCROLLCARET);
  }
  return {
    role: "textbox",
    states: [readonly ? "readonly" : "editable", password && "password", multiline && "multiline"],
    value: (maxLength) =>
      password ? { value: "•".repeat(Math.min(maxLength, length())) } : valueOf(deadline, hwnd, maxLength),
    actions: readonly ? { caretToEnd } : { caretToEnd, setText },
  };
}

function describeComboBox(deadline: Deadline, hwnd: bigint): Traits {
  const open = !!sendMessage(deadline, hwnd, WIN.CB_GETDROPPEDSTATE);
  const toggle = (): Promise<boolean> => sendAndWait(deadline, hwnd, WIN.CB_SHOWDROPDOWN, +!open);
  return {
    role: "combobox",
    states: [open ? "expanded" : "collapsed", !hasStyle(hwnd, WIN.CBS_DROPDOWNLIST) && "editable"],
    value: (maxLength) => valueOf(deadline, hwnd, maxLength),
    actions: { click: toggle, expand: toggle },
    items() {
      const info = new Struct(LAYOUTS.COMBOBOXINFO, { cbSize: LAYOUTS.COMBOBOXINFO.size });
      if (!open || !user32().GetComboBoxInfo(hwnd, info.bytes)) return { parts: [] };
      return describeListBox(deadline, info.handle("hwndList")).items!();
    },
  };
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
    msctls_statusbar32: (deadline: Deadline, hwnd: bigint): Traits => ({
      role: "status",
      name: textOf(deadline, hwnd),
    }),
  }),
);

/** By the convention of Win32 dialogs, a field's label is the static text just before it in the z-order. */
function labelOf(deadline: Deadline, hwnd: bigint): string | undefined {
  const [parent] = parentsOf(hwnd);
  if (className(parent) === "ComboBoxEx32") return labelOf(deadline, parent);
  const previous = user32().GetWindow(hwnd, WIN.GW_HWNDPREV);
  if (!user32().IsWindowVisible(previous) || baseClass(previous) !== "static") return undefined;
  return describeStatic(deadline, previous)?.name;
}

/** Describes a standard control. Returns `undefined` for a window that is hidden or of another class. */
export function describeControl(deadline: Deadline, hwnd: bigint): Part | undefined {
  if (!user32().IsWindowVisible(hwnd)) return undefined;
  const traits = DESCRIBERS_BY_CLASS.get(baseClass(hwnd))?.(deadline, hwnd);
  if (!traits) return undefined;
  const { role } = traits;
  const label = FIELD_ROLES.has(role) || ["listbox", "table", "list", "progressbar"].includes(role)
    ? labelOf(deadline, hwnd)
    : undefined;
  const top = parentsOf(hwnd).at(-1) ?? hwnd;
  const focusable = className(top) === DIALOG_CLASS &&
    !["text", "group", "status", "progressbar", "radio"].includes(role);
  const actions: Part["actions"] = { ...traits.actions };
  if (focusable) actions.focus = () => sendAndWait(deadline, top, WIN.WM_NEXTDLGCTL, hwnd, 1);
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

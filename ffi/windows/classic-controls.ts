/** Describes the standard Win32 controls by their class, style and messages. */
import type { Deadline } from "../../core/deadline.ts";
import { type Details, FIELD_ROLES } from "../../core/element.ts";
import { listBox, listView, tabs } from "./classic-lists.ts";
import { type Part, type Traits, withoutMnemonic } from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { className, hasStyle, inputOf, parentsOf, styleOf, windowRect } from "./handles.ts";
import { readWide, Struct, wide } from "./memory.ts";
import { ask, tell } from "./messages.ts";
import { user32 } from "./symbols.ts";

const MAX_NAME_LENGTH = 2000;

/** The standard class behind those of Windows Forms, Delphi and other wrappers, in lower case. */
function baseClass(hwnd: bigint): string {
  const name = readWide(256, (bytes, room) => user32().RealGetWindowClassW(hwnd, bytes, room)).toLowerCase();
  return name.replace(/^windowsforms\d+\.(\w+)\..*/, "$1").replace(/^richedit.*/, "edit");
}

function textOf(deadline: Deadline, hwnd: bigint, most = MAX_NAME_LENGTH): string {
  const length = Math.min(most, Math.max(0, ask(deadline, hwnd, WIN.WM_GETTEXTLENGTH)));
  return readWide(length, (bytes, room) => ask(deadline, hwnd, WIN.WM_GETTEXT, room, bytes));
}

function valueOf(deadline: Deadline, hwnd: bigint, most: number): Details {
  // A line end takes two characters there, and one here.
  const text = textOf(deadline, hwnd, 2 * most + 2).replace(/\r\n?/g, "\n");
  return text.length > most ? { value: text.slice(0, most), valueCut: true } : { value: text };
}

function button(deadline: Deadline, hwnd: bigint): Traits {
  const type = styleOf(hwnd) & WIN.BS_TYPEMASK;
  const is = (...types: number[]): boolean => types.includes(type);
  const name = withoutMnemonic(textOf(deadline, hwnd));
  if (is(WIN.BS_GROUPBOX)) return { role: "group", name };
  const actions = { click: () => tell(deadline, hwnd, WIN.BM_CLICK) };
  const radio = is(WIN.BS_RADIOBUTTON, WIN.BS_AUTORADIOBUTTON);
  if (!radio && !is(WIN.BS_CHECKBOX, WIN.BS_AUTOCHECKBOX, WIN.BS_3STATE, WIN.BS_AUTO3STATE)) {
    return { role: "button", name, actions };
  }
  const check = ask(deadline, hwnd, WIN.BM_GETCHECK);
  return {
    role: radio ? "radio" : "checkbox",
    name,
    states: ["checkable", check === WIN.BST_CHECKED && "checked", check === WIN.BST_INDETERMINATE && "mixed"],
    actions,
  };
}

function caption(deadline: Deadline, hwnd: bigint): Traits | undefined {
  const type = styleOf(hwnd) & WIN.SS_TYPEMASK;
  const text = type === WIN.SS_ICON || type === WIN.SS_BITMAP ? "" : textOf(deadline, hwnd);
  return text
    ? { role: "text", name: hasStyle(hwnd, WIN.SS_NOPREFIX) ? text : withoutMnemonic(text) }
    : undefined;
}

function edit(deadline: Deadline, hwnd: bigint): Traits {
  const [password, readonly, multiline] = [WIN.ES_PASSWORD, WIN.ES_READONLY, WIN.ES_MULTILINE].map((bit) =>
    hasStyle(hwnd, bit)
  );
  const length = (): number => ask(deadline, hwnd, password ? WIN.EM_LINELENGTH : WIN.WM_GETTEXTLENGTH);
  // Unlike WM_SETTEXT, this counts as the user's change, and keeps to the field's limit.
  function setText({ text }: { text: string }): boolean {
    ask(deadline, hwnd, WIN.EM_SETSEL, 0, -1);
    ask(deadline, hwnd, WIN.EM_REPLACESEL, 1, wide(text.replaceAll("\n", "\r\n")));
    return true;
  }
  function caretToEnd(): Promise<boolean> {
    const end = length();
    ask(deadline, hwnd, WIN.EM_SETSEL, end, end);
    return tell(deadline, hwnd, WIN.EM_SCROLLCARET);
  }
  return {
    role: "textbox",
    states: [readonly ? "readonly" : "editable", password && "password", multiline && "multiline"],
    value: (most) =>
      password ? { value: "•".repeat(Math.min(most, length())) } : valueOf(deadline, hwnd, most),
    actions: readonly ? { caretToEnd } : { caretToEnd, setText },
  };
}

function comboBox(deadline: Deadline, hwnd: bigint): Traits {
  const open = !!ask(deadline, hwnd, WIN.CB_GETDROPPEDSTATE);
  const toggle = (): Promise<boolean> => tell(deadline, hwnd, WIN.CB_SHOWDROPDOWN, +!open);
  return {
    role: "combobox",
    states: [open ? "expanded" : "collapsed", !hasStyle(hwnd, WIN.CBS_DROPDOWNLIST) && "editable"],
    value: (most) => valueOf(deadline, hwnd, most),
    actions: { click: toggle, expand: toggle },
    items() {
      const info = new Struct(LAYOUTS.COMBOBOXINFO, { cbSize: LAYOUTS.COMBOBOXINFO.size });
      return open && user32().GetComboBoxInfo(hwnd, info.bytes)
        ? listBox(deadline, info.handle("hwndList")).items!()
        : { parts: [] };
    },
  };
}

function ranged(min: number, max: number, now: number): Details {
  return { value: String(now), range: { min, max, now } };
}

function trackbar(deadline: Deadline, hwnd: bigint): Traits {
  // Setting the position tells the program nothing, so it is told what a drag would.
  async function setNumber({ value }: { value: number }): Promise<boolean> {
    if (!Number.isInteger(value)) return false;
    ask(deadline, hwnd, WIN.TBM_SETPOS, 1, value);
    const message = hasStyle(hwnd, WIN.TBS_VERT) ? WIN.WM_VSCROLL : WIN.WM_HSCROLL;
    for (const step of [WIN.TB_THUMBTRACK, WIN.TB_THUMBPOSITION, WIN.TB_ENDTRACK]) {
      if (!await tell(deadline, parentsOf(hwnd)[0], message, (value << 16 | step) >>> 0, hwnd)) return false;
    }
    return true;
  }
  const read = (message: number): number => ask(deadline, hwnd, message);
  return {
    role: "slider",
    value: () => ranged(read(WIN.TBM_GETRANGEMIN), read(WIN.TBM_GETRANGEMAX), read(WIN.TBM_GETPOS)),
    actions: { setNumber },
  };
}

function progressBar(deadline: Deadline, hwnd: bigint): Traits {
  const limit = (low: number): number => ask(deadline, hwnd, WIN.PBM_GETRANGE, low);
  return {
    role: "progressbar",
    value: () => ranged(limit(1), limit(0), ask(deadline, hwnd, WIN.PBM_GETPOS)),
  };
}

const KINDS = new Map<string, (deadline: Deadline, hwnd: bigint) => Traits | undefined>(Object.entries({
  button,
  static: caption,
  edit,
  combobox: comboBox,
  listbox: listBox,
  syslistview32: listView,
  systabcontrol32: tabs,
  msctls_trackbar32: trackbar,
  msctls_progress32: progressBar,
  msctls_statusbar32: (deadline: Deadline, hwnd: bigint): Traits => ({
    role: "status",
    name: textOf(deadline, hwnd),
  }),
}));

/** By the rule of dialogs, a field's label is the text just before it. */
function labelOf(deadline: Deadline, hwnd: bigint): string | undefined {
  const [parent] = parentsOf(hwnd);
  if (className(parent) === "ComboBoxEx32") return labelOf(deadline, parent);
  const before = user32().GetWindow(hwnd, WIN.GW_HWNDPREV);
  return user32().IsWindowVisible(before) && baseClass(before) === "static"
    ? caption(deadline, before)?.name
    : undefined;
}

/** `undefined` for a window that is hidden or no standard control. */
export function control(deadline: Deadline, hwnd: bigint): Part | undefined {
  const traits = user32().IsWindowVisible(hwnd) ? KINDS.get(baseClass(hwnd))?.(deadline, hwnd) : undefined;
  if (!traits) return undefined;
  const { role } = traits;
  const label = FIELD_ROLES.has(role) || ["listbox", "table", "list", "progressbar"].includes(role)
    ? labelOf(deadline, hwnd)
    : undefined;
  const top = parentsOf(hwnd).at(-1) ?? hwnd;
  const focusable = className(top) === "#32770" &&
    !["text", "group", "status", "progressbar", "radio"].includes(role);
  return {
    hwnd,
    name: label ?? "",
    label,
    again: (later) => control(later, hwnd),
    bounds: () => windowRect(hwnd),
    ...traits,
    states: [...traits.states ?? [], inputOf(hwnd).focus === hwnd && "focused"],
    actions: {
      ...traits.actions,
      ...focusable && { focus: () => tell(deadline, top, WIN.WM_NEXTDLGCTL, hwnd, 1) },
    },
  };
}

/** Tells which standard control lies behind a window class. */
import { className } from "./handles.ts";
import { readWide } from "./memory.ts";
import { user32 } from "./symbols.ts";

export const DIALOG_CLASS = "#32770";

/**
 * The classes that Delphi and Visual Basic 6 derive from each standard one. Only exact names count, because the
 * messages of one control can mean something else to another.
 */
// deno-fmt-ignore
const DERIVED_CLASSES = {
  button: [
    "TButton", "TBitBtn", "TCheckBox", "TRadioButton", "TGroupButton",
    "ThunderRT6CommandButton", "ThunderRT6CheckBox", "ThunderRT6OptionButton",
  ],
  combobox: ["TComboBox", "ThunderRT6ComboBox"],
  comboboxex32: ["TComboBoxEx"],
  edit: ["TEdit", "TLabeledEdit", "TMaskEdit", "TMemo", "ThunderRT6TextBox"],
  listbox: ["TListBox", "ThunderRT6ListBox"],
  msctls_progress32: ["TProgressBar"],
  msctls_statusbar32: ["TStatusBar"],
  msctls_trackbar32: ["TTrackBar"],
  msctls_updown32: ["TUpDown"],
  richedit: ["TRichEdit"],
  static: ["TStaticText"],
  syslistview32: ["TListView"],
  systabcontrol32: ["TPageControl", "TTabControl"],
  systreeview32: ["TTreeView"],
  toolbarwindow32: ["TToolBar"],
};

const BASE_CLASSES = new Map(
  Object.entries(DERIVED_CLASSES).flatMap(([base, names]) => names.map((name) => [name.toLowerCase(), base])),
);

/** Returns the standard class behind a class of Windows Forms, Delphi or another wrapper, in lower case. */
export function baseClass(hwnd: bigint): string {
  const name = readWide(256, (bytes, capacity) => user32().RealGetWindowClassW(hwnd, bytes, capacity))
    .toLowerCase()
    .replace(/^windowsforms\d+\.(\w+)\..*/, "$1")
    .replace(/^afx:toolbar:.*/, "toolbarwindow32")
    .replace(/^richedit.*/, "richedit");
  return BASE_CLASSES.get(name) ?? name;
}

export function isDialog(hwnd: bigint): boolean {
  return className(hwnd) === DIALOG_CLASS;
}

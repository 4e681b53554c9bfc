/** The definition of the matrix: the toolkits, the controls of the form, and the disturbances. */

export type Kind = keyof typeof KIND_TITLES;
export type Way = keyof typeof WAY_TITLES;
export type Disturbance = keyof typeof DISTURBANCE_TITLES;
export type ToolkitName = keyof typeof TOOLKITS;

export interface Toolkit {
  title: string;
  /** The toolkit has no accessibility tree, so Deskhand works it by OCR. */
  bySight?: boolean;
  /** The toolkit's weight when a run's actions are shared out. A slower toolkit has less. */
  share: number;
}

export const TOOLKITS = {
  gtk3: { title: "GTK 3", share: 36 },
  gtk4: { title: "GTK 4", share: 12 },
  qt5: { title: "Qt 5", share: 20 },
  qt6: { title: "Qt 6", share: 20 },
  wx: { title: "wxWidgets", share: 16 },
  swingTree: { title: "Swing", share: 4 },
  swing: { title: "Swing by sight", share: 1, bySight: true },
  tk: { title: "Tk", share: 1, bySight: true },
  chromium: { title: "Chromium", share: 10 },
  firefox: { title: "Firefox", share: 6 },
  win32: { title: "Win32 under Wine", share: 8 },
} satisfies Record<string, Toolkit>;

export const TOOLKIT_NAMES = Object.keys(TOOLKITS) as ToolkitName[];
/** The toolkits whose forms are Linux programs. */
export const LINUX_TOOLKITS = TOOLKIT_NAMES.filter((name) => name !== "win32");

const KIND_TITLES = {
  text: "field",
  password: "password",
  multiline: "multi-line text",
  rich: "rich text",
  spin: "spin button",
  slider: "slider",
  checkbox: "check box",
  radio: "radio button",
  dropdown: "drop-down",
  list: "list",
  tabs: "tabs",
  button: "button",
  menu: "menu item",
  rows: "button in a scrolling list",
};

/** When a program takes a control's value into its model. */
const WAY_TITLES = {
  change: "on change",
  edit: "on a user's edit",
  leave: "on leaving",
  enter: "on Enter",
  validator: "through a validator",
  limit: "with a length limit",
  mask: "with a mask",
  command: "",
};

export const DISTURBANCE_TITLES = {
  dialog: "a dialog opens during typing",
  focus: "the focus moves during typing",
  busy: "the program is busy",
  shift: "rows shift after a snapshot",
  reuse: "rows are reused after a snapshot",
  timer: "rows shift on a timer",
};

export const DISTURBANCES = Object.keys(DISTURBANCE_TITLES) as Disturbance[];

export interface Control {
  column: number;
  kind: Kind;
  way: Way;
  /** The control's label, and the name of its value in the program's model. */
  label: string;
  initial: string;
  options: string[];
  /** The toolkits that have this control and way. By default, all. */
  only?: ToolkitName[];
}

/** A field that no action aims at. It follows "City" in the tab order. */
export const DECOY = "Memo";
/** The length limit, and the number of digits in the mask. */
export const MAX_LENGTH = 6;
export const SLIDER_MAX = 20;
export const SPIN_MAX = 100;
/** This many rows of the scrolling list are in view at the start, even after they have shifted. */
export const ROWS_IN_VIEW = 4;

const WEB: ToolkitName[] = ["chromium", "firefox"];
const QT: ToolkitName[] = ["qt5", "qt6"];
const SWING: ToolkitName[] = ["swingTree", "swing"];
/** A page has no menu bar, and Wine shows a program's menus to no other process. */
const WITH_MENUS = TOOLKIT_NAMES.filter((name) => !WEB.includes(name) && name !== "win32");
/** The toolkits that tell a user's choice from any other change. */
const TELL_CHOICES: ToolkitName[] = [...QT, ...WEB, "tk"];

function control(
  [column, kind, way]: [number, Kind, Way],
  label: string,
  values: string,
  only?: ToolkitName[],
): Control {
  const options = values.split(",");
  const initial = way === "command" ? "" : options[0];
  return { column, kind, way, label, initial, options, only };
}

/** A control's first option is its initial value. */
export const CONTROLS: Control[] = [
  control([0, "text", "change"], "Customer", "Old name"),
  control([0, "text", "edit"], "Street", "Old street"),
  control([0, "text", "leave"], "City", "Old town"),
  control([0, "text", "change"], DECOY, ""),
  control([0, "text", "enter"], "Product", "Old product"),
  control([0, "text", "validator"], "Amount", "42"),
  control([0, "text", "limit"], "Voucher", "AB"),
  control([0, "text", "mask"], "Phone", "555"),
  control([0, "password", "change"], "Password", "secret"),
  control([0, "spin", "change"], "Quantity", "5"),
  control([0, "spin", "leave"], "Copies", "7"),
  control([1, "multiline", "change"], "Comments", "Old comment"),
  control([1, "multiline", "leave"], "Remarks", "Old remark"),
  control([1, "rich", "change"], "Letter", "Old letter", [...WEB, "win32"]),
  control([1, "slider", "change"], "Volume", "10"),
  control([1, "slider", "edit"], "Balance", "10", ["gtk3", "gtk4", ...QT, ...WEB, "win32"]),
  control([1, "checkbox", "change"], "Wrapped", "false"),
  control([1, "checkbox", "edit"], "Urgent", "true", [...TELL_CHOICES, ...SWING]),
  control([1, "radio", "change"], "Size", "Small,Medium,Large"),
  control([1, "radio", "edit"], "Carrier", "Truck,Train,Ferry", [...TELL_CHOICES, ...SWING]),
  control([1, "dropdown", "change"], "Country", "Austria,Denmark,Norway,Spain"),
  control([1, "dropdown", "edit"], "Colour", "Green,Orange,Purple,Brown", [...TELL_CHOICES, "win32"]),
  control([2, "list", "change"], "Fruit", "Banana,Cherry,Mango,Peach"),
  control([2, "list", "edit"], "Animal", "Badger,Horse,Rabbit,Zebra", QT),
  control([2, "tabs", "change"], "Page", "General,Payment,Shipment"),
  control([2, "button", "command"], "Save", ""),
  control([2, "menu", "command"], "Order", "Duplicate,Archive,Refresh", WITH_MENUS),
  control(
    [2, "rows", "command"],
    "Offices",
    "Athens,Bergen,Geneva,Madrid,Dublin,Prague,Vienna,Warsaw,Zagreb,Porto,Naples,Munich,Ghent,Turku,Riga,Bern",
  ),
];

/** The controls that actions aim at. */
export const TARGETS = CONTROLS.filter(({ label }) => label !== DECOY);

export function has(toolkit: ToolkitName, { only }: Control): boolean {
  return only?.includes(toolkit) ?? true;
}

export function isBySight(toolkit: ToolkitName): boolean {
  return "bySight" in TOOLKITS[toolkit];
}

export function controlNamed(name: string): Control {
  return CONTROLS.find(({ label }) => label === name)!;
}

export function holdsText({ kind }: Control): boolean {
  return ["text", "password", "multiline", "rich"].includes(kind);
}

/** The title of the control's row in the table. */
export function titleOf({ kind, way }: Control): string {
  return [KIND_TITLES[kind], WAY_TITLES[way]].filter(Boolean).join(", ");
}

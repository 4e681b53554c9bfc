/** The methods, roles and states of AT-SPI. */
import type { Role } from "../../core/element.ts";
import { method } from "../dbus/connection.ts";

const PREFIX = "org.a11y.atspi.";
export const IFACE = {
  accessible: `${PREFIX}Accessible`,
  application: `${PREFIX}Application`,
  action: `${PREFIX}Action`,
  component: `${PREFIX}Component`,
  editableText: `${PREFIX}EditableText`,
  selection: `${PREFIX}Selection`,
  table: `${PREFIX}Table`,
  tableCell: `${PREFIX}TableCell`,
  text: `${PREFIX}Text`,
  value: `${PREFIX}Value`,
} as const;

/** `Properties.GetAll` is left out on purpose: it crashes Qt 5 programs. */
export const CALL = {
  get: method("org.freedesktop.DBus.Properties", "Get"),
  set: method("org.freedesktop.DBus.Properties", "Set"),
  processOf: method("org.freedesktop.DBus", "GetConnectionUnixProcessID"),
  addMatch: method("org.freedesktop.DBus", "AddMatch"),
  removeMatch: method("org.freedesktop.DBus", "RemoveMatch"),
  registerEvent: method(`${PREFIX}Registry`, "RegisterEvent"),
  directAddress: method(IFACE.application, "GetApplicationBusAddress"),
  items: method(`${PREFIX}Cache`, "GetItems"),
  children: method(IFACE.accessible, "GetChildren"),
  childAt: method(IFACE.accessible, "GetChildAtIndex"),
  indexInParent: method(IFACE.accessible, "GetIndexInParent"),
  role: method(IFACE.accessible, "GetRole"),
  state: method(IFACE.accessible, "GetState"),
  qtId: method(IFACE.accessible, "GetAccessibleId"),
  interfaces: method(IFACE.accessible, "GetInterfaces"),
  relations: method(IFACE.accessible, "GetRelationSet"),
  attributes: method(IFACE.accessible, "GetAttributes"),
  extents: method(IFACE.component, "GetExtents"),
  atPoint: method(IFACE.component, "GetAccessibleAtPoint"),
  grabFocus: method(IFACE.component, "GrabFocus"),
  scrollTo: method(IFACE.component, "ScrollTo"),
  scrollToPoint: method(IFACE.component, "ScrollToPoint"),
  actionName: method(IFACE.action, "GetName"),
  doAction: method(IFACE.action, "DoAction"),
  text: method(IFACE.text, "GetText"),
  keyBinding: method(IFACE.action, "GetKeyBinding"),
  link: method(`${PREFIX}Hypertext`, "GetLink"),
  linkObject: method(`${PREFIX}Hyperlink`, "GetObject"),
  selectionCount: method(IFACE.text, "GetNSelections"),
  selection: method(IFACE.text, "GetSelection"),
  addSelection: method(IFACE.text, "AddSelection"),
  setSelection: method(IFACE.text, "SetSelection"),
  characterExtents: method(IFACE.text, "GetCharacterExtents"),
  setCaret: method(IFACE.text, "SetCaretOffset"),
  setText: method(IFACE.editableText, "SetTextContents"),
  selectChild: method(IFACE.selection, "SelectChild"),
  selectedChild: method(IFACE.selection, "GetSelectedChild"),
  cellAt: method(IFACE.table, "GetAccessibleAt"),
  rowAtIndex: method(IFACE.table, "GetRowAtIndex"),
  columnAtIndex: method(IFACE.table, "GetColumnAtIndex"),
  selectedRows: method(IFACE.table, "GetSelectedRows"),
  columnHeader: method(IFACE.table, "GetColumnHeader"),
} as const;

export const REGISTRY = `${PREFIX}Registry`;
export const PATH = {
  root: "/org/a11y/atspi/accessible/root",
  none: "/org/a11y/atspi/null",
  cache: "/org/a11y/atspi/cache",
  registry: "/org/a11y/atspi/registry",
} as const;

export const RELATION = { labelFor: 1, labelledBy: 2, childOf: 7, flowsTo: 10, flowsFrom: 11 } as const;
export const SCROLL_ANYWHERE = 6;

export const STATE = {
  active: 1,
  busy: 3,
  checked: 4,
  defunct: 6,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focused: 12,
  modal: 16,
  multiLine: 17,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  transient: 28,
  vertical: 29,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
  isDefault: 39,
  checkable: 41,
  readOnly: 43,
} as const;

/** The AT-SPI roles that the code must tell apart more finely than their ARIA roles do. */
export const ROLE = {
  comboBox: 11,
  dateEditor: 12,
  fileChooser: 19,
  label: 29,
  layeredPane: 30,
  menu: 33,
  pageTab: 37,
  password: 40,
  popupMenu: 41,
  scrollBar: 48,
  rootPane: 46,
  scrollPane: 49,
  text: 61,
  toggleButton: 62,
  treeTable: 66,
  viewport: 68,
  section: 85,
  documentText: 94,
  documentWeb: 95,
  static: 116,
} as const;

/** The AT-SPI role numbers that translate to each ARIA role. */
const ROLE_NUMBERS: Partial<Record<Role, number[]>> = {
  alert: [2, 101, 102],
  article: [109],
  button: [43, 62, 129],
  cell: [56],
  checkbox: [7],
  columnheader: [10, 57],
  combobox: [11],
  dialog: [9, 16, 19, 22],
  document: [82, 92, 93, 94, 95, 96],
  form: [87],
  group: [12, 99],
  heading: [83],
  img: [3, 26, 27],
  link: [88],
  list: [31, 121],
  listbox: [98],
  listitem: [32],
  menu: [33, 41],
  menubar: [34],
  menuitem: [35, 59],
  menuitemcheckbox: [8],
  menuitemradio: [45],
  meter: [103],
  paragraph: [73],
  progressbar: [42],
  radio: [44],
  region: [110],
  row: [90],
  rowheader: [47, 58],
  scrollbar: [48],
  separator: [50],
  slider: [15, 51],
  spinbutton: [52],
  status: [54],
  switch: [130],
  tab: [37],
  table: [55, 66],
  tablist: [38],
  terminal: [60],
  text: [1, 29, 81, 116],
  textbox: [40, 61, 77, 79],
  toolbar: [63],
  tooltip: [64],
  tree: [65],
  treeitem: [91],
  window: [23, 28, 69],
};

const ROLES = new Map(
  Object.entries(ROLE_NUMBERS).flatMap(([role, numbers]) => numbers.map((n) => [n, role as Role])),
);

export function ariaRole(role: number): Role {
  return ROLES.get(role) ?? "generic";
}

/** Translates control types and properties into roles and states. */
import type { Role, State } from "../../../core/element.ts";
import { WIN } from "../constants.ts";
import { hasStyle } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { CONTROL, ENUM } from "./constants.ts";
import {
  asString,
  type Facts,
  hasLegacyState,
  hasPattern,
  isClassic,
  nativeHandle,
  type Node,
  rectOf,
  selfAndAncestors,
} from "./node.ts";
import { isWeb } from "./toolkits.ts";

// deno-fmt-ignore
const BY_NAME: Partial<Record<keyof typeof CONTROL, Role>> = {
  Button: "button", SplitButton: "button", Calendar: "group", CheckBox: "checkbox", ComboBox: "combobox",
  Edit: "textbox", Hyperlink: "link", Image: "img", ListItem: "listitem", List: "list", Menu: "menu",
  MenuBar: "menubar", MenuItem: "menuitem", ProgressBar: "progressbar", RadioButton: "radio", ScrollBar: "scrollbar",
  Slider: "slider", Spinner: "spinbutton", StatusBar: "status", Tab: "tablist", TabItem: "tab", Text: "text",
  ToolBar: "toolbar", AppBar: "toolbar", ToolTip: "tooltip", Tree: "tree", TreeItem: "treeitem", Group: "group",
  DataGrid: "table", Table: "table", DataItem: "listitem", Document: "document", HeaderItem: "columnheader",
  Separator: "separator",
};
const BY_TYPE = new Map<unknown, Role>(
  Object.entries(BY_NAME).map(([name, role]) => [CONTROL[name as keyof typeof CONTROL], role]),
);

/** The ARIA roles that are more specific than the control types of a web page. */
// deno-fmt-ignore
const BY_ARIA = new Map<unknown, Role>([
  ...([
    "alert", "article", "cell", "columnheader", "dialog", "form", "heading", "listbox", "menuitemcheckbox",
    "menuitemradio", "meter", "option", "paragraph", "region", "row", "rowheader", "status", "switch",
  ] as const).map((role) => [role, role] as const),
  ["alertdialog", "dialog"], ["gridcell", "cell"],
]);

/** At 96 dpi, a field of one line is lower than this, also with the heading that XAML counts as part of it. */
const MIN_MULTILINE_HEIGHT = 72;

function isEditor(facts: Facts): boolean {
  return hasPattern(facts, "Value") && !facts.ValueIsReadOnly || hasPattern(facts, "Text") && !isWeb(facts);
}

/** Whether this is the text of Windows Terminal, or of a classic console. */
function isTerminal({ ClassName: name, ControlType: type }: Facts, parent?: Node): boolean {
  return name === "TermControl" ||
    type === CONTROL.Document && parent?.facts.ClassName === "ConsoleWindowClass";
}

export function roleOf(facts: Facts, parent?: Node): Role {
  const aria = BY_ARIA.get(facts.AriaRole);
  if (aria) return aria;
  if (facts.ControlType === CONTROL.Window) return facts.WindowIsModal ? "dialog" : "generic";
  if (isTerminal(facts, parent)) return "terminal";
  const mayBeCell = facts.ControlType === CONTROL.DataItem || facts.ControlType === CONTROL.Custom;
  if (mayBeCell && facts.IsTableItemPatternAvailable) return "cell";
  const role = BY_TYPE.get(facts.ControlType) ?? "generic";
  if (role === "document" && isEditor(facts)) return "textbox";
  if (role === "menuitem" && hasPattern(facts, "Toggle")) return "menuitemcheckbox";
  if (role === "list" && hasPattern(facts, "Table")) return "table";
  if (parent?.role === "table" && facts.ControlType === CONTROL.Custom) return "row";
  if (parent?.role === "row" && ["text", "textbox", "generic", "listitem"].includes(role)) return "cell";
  const ancestorRoles = parent ? selfAndAncestors(parent).map(({ role }) => role) : [];
  if (role === "list" && ancestorRoles.includes("combobox")) return "listbox";
  if (role !== "listitem") return role;
  const container = ancestorRoles.find((role) => !["group", "generic", "dialog"].includes(role));
  if (container === "table") return "row";
  if (container === "listbox" || container === "combobox") return "option";
  return role;
}

function isMultiline(facts: Facts): boolean {
  if (facts.ControlType === CONTROL.Document || asString(facts.AriaProperties).includes("multiline=true")) {
    return true;
  }
  const handle = nativeHandle(facts);
  if (handle && /edit/i.test(asString(facts.ClassName))) return hasStyle(handle, WIN.ES_MULTILINE);
  if (isWeb(facts) || isClassic(facts) || facts.IsPassword) return false;
  // XAML, WPF and Qt do not tell whether a field takes several lines.
  const { height = 0 } = rectOf(facts.BoundingRectangle) ?? {};
  return height * 96 / user32().GetDpiForSystem() >= MIN_MULTILINE_HEIGHT;
}

export function expansionOf(facts: Facts): "expanded" | "collapsed" | undefined {
  const state = facts.ExpandCollapseExpandCollapseState;
  if (!hasPattern(facts, "ExpandCollapse") || state === ENUM.ExpandCollapseState_LeafNode) return undefined;
  return state === ENUM.ExpandCollapseState_Collapsed ? "collapsed" : "expanded";
}

/** The cells and items of Windows Forms have no pattern for their selection. */
function isSelected(facts: Facts): boolean {
  return hasPattern(facts, "SelectionItem")
    ? facts.SelectionItemIsSelected === true
    : hasLegacyState(facts, ENUM.STATE_SYSTEM_SELECTED);
}

/** A cell that cannot be selected by itself counts as selected when its `row` is. */
export function statesOf(facts: Facts, role: Role, row?: Facts): State[] {
  const toggle = hasPattern(facts, "Toggle") ? facts.ToggleToggleState : undefined;
  const selected = [facts, row].some((source) => source && isSelected(source));
  const radio = role === "radio" || role === "menuitemradio";
  const readonly = hasPattern(facts, "Value") && facts.ValueIsReadOnly;
  const holds: Partial<Record<State, unknown>> = {
    disabled: facts.IsEnabled === false,
    focused: facts.HasKeyboardFocus,
    checkable: toggle !== undefined || radio || role === "checkbox",
    checked: toggle === ENUM.ToggleState_On || radio && selected,
    mixed: toggle === ENUM.ToggleState_Indeterminate,
    selected: selected && !radio,
    expanded: expansionOf(facts) === "expanded",
    collapsed: expansionOf(facts) === "collapsed",
    editable: role === "textbox" && !readonly,
    readonly: role === "textbox" && readonly,
    multiline: role === "textbox" && isMultiline(facts),
    password: facts.IsPassword,
    offscreen: facts.IsOffscreen,
  };
  return (Object.keys(holds) as State[]).filter((state) => holds[state]);
}

/** Translates control types and properties into roles and states. */
import type { Role, State } from "../../../core/element.ts";
import { WIN } from "../constants.ts";
import { hasStyle } from "../handles.ts";
import { CONTROL, ENUM } from "./constants.ts";
import { type Facts, lineage, nativeHandle, type Node, offers, text } from "./node.ts";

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

/** The roles of a web page that say more than its control types. */
// deno-fmt-ignore
const BY_ARIA = new Map<unknown, Role>([
  ...([
    "alert", "article", "cell", "columnheader", "dialog", "form", "heading", "listbox", "menuitemcheckbox",
    "menuitemradio", "meter", "option", "paragraph", "region", "row", "rowheader", "status", "switch",
  ] as const).map((role) => [role, role] as const),
  ["alertdialog", "dialog"], ["gridcell", "cell"],
]);

function isEditor(facts: Facts): boolean {
  const web = facts.FrameworkId === "Chrome" || facts.FrameworkId === "Gecko";
  return offers(facts, "Value") && !facts.ValueIsReadOnly || offers(facts, "Text") && !web;
}

export function roleOf(facts: Facts, parent?: Node): Role {
  const aria = BY_ARIA.get(facts.AriaRole);
  if (aria) return aria;
  if (facts.ControlType === CONTROL.Window) return facts.WindowIsModal ? "dialog" : "generic";
  const role = BY_TYPE.get(facts.ControlType) ?? "generic";
  if (role === "document" && isEditor(facts)) return "textbox";
  if (role === "menuitem" && offers(facts, "Toggle")) return "menuitemcheckbox";
  if (role === "list" && offers(facts, "Table")) return "table";
  if (parent?.role === "table" && facts.ControlType === CONTROL.Custom) return "row";
  if (parent?.role === "row" && ["text", "textbox", "generic", "listitem"].includes(role)) return "cell";
  const around = parent ? lineage(parent).map(({ role }) => role) : [];
  if (role === "list" && around.includes("combobox")) return "listbox";
  if (role !== "listitem") return role;
  const container = around.find((role) => role !== "group" && role !== "generic");
  return container === "table"
    ? "row"
    : container === "listbox" || container === "combobox"
    ? "option"
    : role;
}

function isMultiline(facts: Facts): boolean {
  if (facts.ControlType === CONTROL.Document || text(facts.AriaProperties).includes("multiline=true")) {
    return true;
  }
  const handle = nativeHandle(facts);
  return !!handle && /edit/i.test(text(facts.ClassName)) &&
    hasStyle(handle, WIN.ES_MULTILINE);
}

export function expansionOf(facts: Facts): "expanded" | "collapsed" | undefined {
  const state = facts.ExpandCollapseExpandCollapseState;
  if (!offers(facts, "ExpandCollapse") || state === ENUM.ExpandCollapseState_LeafNode) return undefined;
  return state === ENUM.ExpandCollapseState_Collapsed ? "collapsed" : "expanded";
}

/** `row` speaks for a cell that cannot be selected by itself. */
export function statesOf(facts: Facts, role: Role, row?: Facts): State[] {
  const toggle = offers(facts, "Toggle") ? facts.ToggleToggleState : undefined;
  const selected = [facts, row].some((one) =>
    one && offers(one, "SelectionItem") && one.SelectionItemIsSelected
  );
  const radio = role === "radio" || role === "menuitemradio";
  const readonly = offers(facts, "Value") && facts.ValueIsReadOnly;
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

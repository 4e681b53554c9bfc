/** Maps the roles of macOS to those of ARIA. A subrole is more specific than its role, so it wins. */
import type { Role } from "../../core/element.ts";

// deno-fmt-ignore
const ROLES = new Map<string, Role>(Object.entries({
  AXButton: "button", AXMenuButton: "button", AXDisclosureTriangle: "button", AXColorWell: "button",
  AXCheckBox: "checkbox", AXSwitch: "switch", AXToggle: "button", AXRadioButton: "radio", AXRadioGroup: "group",
  AXTabGroup: "tablist", AXTabButton: "tab", AXPopUpButton: "combobox", AXComboBox: "combobox",
  AXTextField: "textbox", AXTextArea: "textbox", AXDateField: "textbox", AXTimeField: "textbox",
  AXStaticText: "text", AXHeading: "heading", AXLink: "link", AXImage: "img", AXSlider: "slider",
  AXIncrementor: "spinbutton", AXProgressIndicator: "progressbar", AXBusyIndicator: "progressbar",
  AXLevelIndicator: "meter", AXScrollBar: "scrollbar", AXSplitter: "separator", AXToolbar: "toolbar",
  AXMenuBar: "menubar", AXMenuBarItem: "menuitem", AXMenu: "menu", AXMenuItem: "menuitem", AXList: "list",
  AXTable: "table", AXOutline: "tree", AXRow: "row", AXCell: "cell", AXSortButton: "columnheader",
  AXWebArea: "document", AXPopover: "dialog", AXHelpTag: "tooltip", AXApplicationAlert: "alert",
  AXApplicationDialog: "dialog", AXApplicationAlertDialog: "dialog", AXApplicationStatus: "status",
  AXDocumentArticle: "article", AXLandmarkForm: "form", AXLandmarkRegion: "region", AXFieldset: "group",
  AXDockItem: "button", AXSeparatorDockItem: "separator",
} as const));

export function ariaRole(role: string, subrole: string): Role {
  return ROLES.get(subrole) ?? ROLES.get(role) ?? "generic";
}

/**
 * The roles that a tree omits: the parts of a title bar, objects that repeat others, and sheets, which are
 * windows of their own.
 */
// deno-fmt-ignore
export const OMITTED_ROLES: ReadonlySet<string> = new Set([
  "AXSheet", "AXColumn", "AXGrowArea", "AXValueIndicator", "AXCloseButton", "AXMinimizeButton", "AXZoomButton",
  "AXFullScreenButton",
]);

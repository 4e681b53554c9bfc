/** The numbers of UI Automation and COM, under the names that the system's headers give them. */

/** `UIA_…PropertyId` */
// deno-fmt-ignore
export const PROPERTY = {
  RuntimeId: 30000, BoundingRectangle: 30001, ControlType: 30003, Name: 30005, AcceleratorKey: 30006,
  AccessKey: 30007, HasKeyboardFocus: 30008,
  IsKeyboardFocusable: 30009, IsEnabled: 30010, AutomationId: 30011, ClassName: 30012, LabeledBy: 30018,
  IsPassword: 30019, NativeWindowHandle: 30020, IsOffscreen: 30022, FrameworkId: 30024,
  IsExpandCollapsePatternAvailable: 30028, IsGridPatternAvailable: 30030, IsInvokePatternAvailable: 30031,
  IsRangeValuePatternAvailable: 30033, IsScrollPatternAvailable: 30034, IsScrollItemPatternAvailable: 30035,
  IsSelectionItemPatternAvailable: 30036, IsSelectionPatternAvailable: 30037, IsTablePatternAvailable: 30038,
  IsTextPatternAvailable: 30040, IsTogglePatternAvailable: 30041, IsValuePatternAvailable: 30043,
  ValueValue: 30045, ValueIsReadOnly: 30046, RangeValueValue: 30047, RangeValueIsReadOnly: 30048,
  RangeValueMinimum: 30049, RangeValueMaximum: 30050, ScrollHorizontalScrollPercent: 30053,
  ScrollHorizontalViewSize: 30054, ScrollVerticalScrollPercent: 30055, ScrollVerticalViewSize: 30056,
  GridRowCount: 30062, GridColumnCount: 30063, GridItemRow: 30064, ExpandCollapseExpandCollapseState: 30070,
  WindowIsModal: 30077, SelectionItemIsSelected: 30079, ToggleToggleState: 30086, AriaRole: 30101,
  AriaProperties: 30102, PositionInSet: 30152, SizeOfSet: 30153, IsGridItemPatternAvailable: 30029,
  IsTableItemPatternAvailable: 30039, GridItemColumn: 30065, LegacyIAccessibleState: 30096,
} as const;

/** `UIA_…PatternId` */
// deno-fmt-ignore
export const PATTERN = {
  Invoke: 10000, Selection: 10001, Value: 10002, RangeValue: 10003, Scroll: 10004, ExpandCollapse: 10005,
  Grid: 10006, SelectionItem: 10010, Table: 10012, Text: 10014, Toggle: 10015, ScrollItem: 10017,
} as const;

/** `UIA_…EventId` */
// deno-fmt-ignore
export const EVENT = {
  MenuOpened: 20003, MenuClosed: 20007, SelectionItem_ElementSelected: 20012, Text_TextChanged: 20015,
  Window_WindowOpened: 20016,
} as const;

/** `UIA_…ControlTypeId` */
// deno-fmt-ignore
export const CONTROL = {
  Button: 50000, Calendar: 50001, CheckBox: 50002, ComboBox: 50003, Edit: 50004, Hyperlink: 50005, Image: 50006,
  ListItem: 50007, List: 50008, Menu: 50009, MenuBar: 50010, MenuItem: 50011, ProgressBar: 50012,
  RadioButton: 50013, ScrollBar: 50014, Slider: 50015, Spinner: 50016, StatusBar: 50017, Tab: 50018,
  TabItem: 50019, Text: 50020, ToolBar: 50021, ToolTip: 50022, Tree: 50023, TreeItem: 50024, Custom: 50025,
  Group: 50026, DataGrid: 50028, DataItem: 50029, Document: 50030, SplitButton: 50031, Window: 50032,
  HeaderItem: 50035, Table: 50036, TitleBar: 50037, Separator: 50038, AppBar: 50040,
} as const;

// deno-fmt-ignore
export const ENUM = {
  TreeScope_Element: 1, TreeScope_Children: 2, TreeScope_Descendants: 4, TreeScope_Subtree: 7,
  ToggleState_On: 1, ToggleState_Indeterminate: 2,
  ExpandCollapseState_Collapsed: 0, ExpandCollapseState_LeafNode: 3,
  TextPatternRangeEndpoint_Start: 0, TextPatternRangeEndpoint_End: 1, TextUnit_Character: 0,
  STATE_SYSTEM_SELECTED: 2, STATE_SYSTEM_DEFAULT: 0x100, STATE_SYSTEM_BUSY: 0x800,
  VT_I4: 3, VT_R8: 5, VT_BSTR: 8, VT_BOOL: 11, VT_UNKNOWN: 13, VT_ARRAY: 0x2000, VARIANT_TRUE: -1,
  COINIT_MULTITHREADED: 0, CLSCTX_INPROC_SERVER: 1, CLSCTX_LOCAL_SERVER: 4,
  SIGDN_NORMALDISPLAY: 0, SIGDN_PARENTRELATIVEPARSING: 0x80018001 | 0, AO_NOERRORUI: 2,
} as const;

// deno-fmt-ignore
export const HRESULT = {
  E_NOTIMPL: 0x80004001, E_NOINTERFACE: 0x80004002, E_ACCESSDENIED: 0x80070005, E_INVALIDARG: 0x80070057,
  RPC_E_SERVER_DIED: 0x80010007, RPC_E_DISCONNECTED: 0x80010108, CO_E_OBJNOTCONNECTED: 0x800401fd,
  "HRESULT_FROM_WIN32(RPC_S_SERVER_UNAVAILABLE)": 0x800706ba, "HRESULT_FROM_WIN32(RPC_S_CALL_FAILED)": 0x800706be,
  RPC_E_CALL_REJECTED: 0x80010001, RPC_E_SERVERCALL_RETRYLATER: 0x8001010a, RPC_E_CANTCALLOUT_ININPUTSYNCCALL: 0x8001010d,
  UIA_E_ELEMENTNOTENABLED: 0x80040200, UIA_E_ELEMENTNOTAVAILABLE: 0x80040201, UIA_E_NOTSUPPORTED: 0x80040204,
  UIA_E_INVALIDOPERATION: 0x80131509, UIA_E_TIMEOUT: 0x80131505,
} as const;

/** Sizes and offsets in bytes. */
export const LAYOUT = {
  GUID: { size: 16 },
  VARIANT: { size: 24, vt: 0, llVal: 8 },
  SAFEARRAY: { pvData: 16, rgsabound: 24 },
} as const;

/** The COM interfaces that we call: each method's slot, and its parameters after `this`. */

/** A `buffer` is our own memory, and a `pointer` is a COM object or string. All methods return an HRESULT. */
export type Signature = readonly [slot: number, ...parameters: Deno.NativeType[]];

export const CLSID = {
  CUIAutomation8: "e22ad333-b25f-460c-83d0-0581107395c9",
  ApplicationActivationManager: "45ba127d-10a8-46ea-8ab7-56ea9078943c",
} as const;

export const BHID = { EnumItems: "94f60519-2850-4924-aa5a-d15e84868039" } as const;

export const IID = {
  IUnknown: "00000000-0000-0000-c000-000000000046",
  IApplicationActivationManager: "2e941141-7f97-4756-ba1d-9decde894a3d",
  IEnumShellItems: "70629033-e363-4a28-a567-0db78006e6d7",
  IShellItem: "43826d1e-e718-42ee-bc55-a1e261c37bfe",
  IUIAutomation2: "34723aff-0c9d-49d0-9896-7ab52df8cd8a",
  IUIAutomationElement: "d22108aa-8ac5-49a5-837b-37bbb3d7591e",
  IUIAutomationEventHandler: "146c3c17-f12e-4e22-8c27-f894b9b79c69",
  IUIAutomationPropertyChangedEventHandler: "40cd37d4-c756-4b0c-8c6f-bddfeeb13b50",
  IUIAutomationStructureChangedEventHandler: "e81d1b4e-11c5-42f8-9754-e7036c79f054",
  IUIAutomationInvokePattern: "fb377fbe-8ea6-46d5-9c73-6499642d3059",
  IUIAutomationSelectionPattern: "5ed5202e-b2ac-47a6-b638-4b0bf140d78e",
  IUIAutomationValuePattern: "a94cd8b1-0844-4cd6-9d2d-640537ab39e9",
  IUIAutomationRangeValuePattern: "59213f4f-7346-49e5-b120-80555987a148",
  IUIAutomationScrollPattern: "88f4d42a-e881-459d-a77c-73bbbb7e02dc",
  IUIAutomationExpandCollapsePattern: "619be086-1f4e-4ee4-bafa-210128738730",
  IUIAutomationGridPattern: "414c3cdc-856b-4f5b-8538-3131c6302550",
  IUIAutomationSelectionItemPattern: "a8efa66a-0fda-421a-9194-38021f3578ea",
  IUIAutomationTablePattern: "620e691c-ea96-4710-a850-754b24ce2417",
  IUIAutomationTextPattern: "32eba289-3583-42c9-9c59-3b6d9a1e9b6a",
  IUIAutomationTogglePattern: "94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70",
  IUIAutomationScrollItemPattern: "b488300f-d015-4f19-9c29-bb595e3645ef",
} as const;

export const METHODS = {
  IUnknown: { QueryInterface: [0, "buffer", "buffer"], AddRef: [1], Release: [2] },
  IApplicationActivationManager: { ActivateApplication: [3, "buffer", "buffer", "i32", "buffer"] },
  IEnumShellItems: { Next: [3, "u32", "buffer", "buffer"] },
  IShellItem: {
    BindToHandler: [3, "pointer", "buffer", "buffer", "buffer"],
    GetDisplayName: [5, "i32", "buffer"],
  },
  IUIAutomation2: {
    ElementFromHandle: [6, "u64", "buffer"],
    // A POINT is passed by value, in one register.
    ElementFromPoint: [7, "u64", "buffer"],
    CreateTreeWalker: [13, "pointer", "buffer"],
    get_ControlViewCondition: [18, "buffer"],
    CreateCacheRequest: [20, "buffer"],
    CreateTrueCondition: [21, "buffer"],
    // A VARIANT is too large for a register, so the address of a copy is passed.
    CreatePropertyCondition: [23, "i32", "buffer", "buffer"],
    CreateOrCondition: [28, "pointer", "pointer", "buffer"],
    AddAutomationEventHandler: [32, "i32", "pointer", "i32", "pointer", "buffer"],
    AddPropertyChangedEventHandlerNativeArray: [34, "pointer", "i32", "pointer", "buffer", "buffer", "i32"],
    AddStructureChangedEventHandler: [37, "pointer", "i32", "pointer", "buffer"],
    RemoveAllEventHandlers: [41],
    put_ConnectionTimeout: [61, "u32"],
    put_TransactionTimeout: [63, "u32"],
  },
  IUIAutomationCacheRequest: {
    AddProperty: [3, "i32"],
    put_TreeScope: [7, "i32"],
    put_TreeFilter: [9, "pointer"],
  },
  IUIAutomationTreeWalker: {
    GetParentElement: [3, "pointer", "buffer"],
    GetFirstChildElementBuildCache: [10, "pointer", "pointer", "buffer"],
    GetNextSiblingElementBuildCache: [12, "pointer", "pointer", "buffer"],
  },
  IUIAutomationElement: {
    SetFocus: [3],
    FindFirst: [5, "i32", "pointer", "buffer"],
    FindFirstBuildCache: [7, "i32", "pointer", "pointer", "buffer"],
    BuildUpdatedCache: [9, "pointer", "buffer"],
    GetCurrentPropertyValueEx: [11, "i32", "i32", "buffer"],
    GetCachedPropertyValueEx: [13, "i32", "i32", "buffer"],
    GetCurrentPatternAs: [14, "i32", "buffer", "buffer"],
    GetCachedChildren: [19, "buffer"],
  },
  IUIAutomationElementArray: { get_Length: [3, "buffer"], GetElement: [4, "i32", "buffer"] },
  IUIAutomationInvokePattern: { Invoke: [3] },
  IUIAutomationSelectionPattern: { GetCurrentSelection: [3, "buffer"] },
  IUIAutomationValuePattern: { SetValue: [3, "pointer"] },
  IUIAutomationRangeValuePattern: { SetValue: [3, "f64"] },
  IUIAutomationScrollPattern: { SetScrollPercent: [4, "f64", "f64"] },
  IUIAutomationExpandCollapsePattern: { Expand: [3], Collapse: [4] },
  IUIAutomationGridPattern: { GetItem: [3, "i32", "i32", "buffer"] },
  IUIAutomationSelectionItemPattern: { Select: [3] },
  IUIAutomationTablePattern: { GetCurrentColumnHeaders: [4, "buffer"] },
  IUIAutomationTextPattern: { GetSelection: [5, "buffer"], get_DocumentRange: [7, "buffer"] },
  IUIAutomationTextRangeArray: { get_Length: [3, "buffer"], GetElement: [4, "i32", "buffer"] },
  IUIAutomationTextRange: {
    Clone: [3, "buffer"],
    GetText: [12, "i32", "buffer"],
    MoveEndpointByUnit: [14, "i32", "i32", "i32", "buffer"],
    MoveEndpointByRange: [15, "i32", "pointer", "i32"],
    Select: [16],
  },
  IUIAutomationTogglePattern: { Toggle: [3] },
  IUIAutomationScrollItemPattern: { ScrollIntoView: [3] },
} as const satisfies Record<string, Record<string, Signature>>;

/** The interfaces that we implement. Each has this one method, after those of IUnknown. */
export const HANDLERS = {
  IUIAutomationEventHandler: "HandleAutomationEvent",
  IUIAutomationPropertyChangedEventHandler: "HandlePropertyChangedEvent",
  IUIAutomationStructureChangedEventHandler: "HandleStructureChangedEvent",
} as const;

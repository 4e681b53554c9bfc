/**
 * A `Part` is a classic control, or an item in one, as it was when read, with the actions that it supports.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData } from "../../core/driver.ts";
import type { Action, Details, Element, Role, State } from "../../core/element.ts";
import type { Rect } from "../../core/geometry.ts";
import { WIN } from "./constants.ts";
import { walkWindows } from "./handles.ts";
import { readWide } from "./memory.ts";
import { sendMessage } from "./messages.ts";
import { user32 } from "./symbols.ts";

const MAX_NAME_LENGTH = 2000;
/** Lists and trees draw an item's check box as a state image, whose number is in these bits of its state. */
const STATE_IMAGE = { shift: 12, mask: 0xf, checked: 2 };

/** Which items of a long list to read: all that can be afforded, those from a row on, or else those in view. */
export interface WantedItems {
  whole?: boolean;
  row?: number;
}

export type Items = { parts: Part[] } & Pick<Element, "page" | "omits">;

export interface Part extends Pick<Element, "label"> {
  /** The window that draws the part. */
  hwnd: bigint;
  /** Distinguishes an item from the other items in its window. A whole control has none. */
  item?: string;
  role: Role;
  name: string;
  states: (State | false)[];
  /** The part lies outside the client area of its window. */
  inFrame?: boolean;
  /** Reads the same control or item again. */
  reread(deadline: Deadline): Part | undefined;
  bounds(): Rect | undefined;
  /** The area outside which an item does not show, if that is less than the client area of its control. */
  viewport?(): Rect;
  /** The areas that take the part's clicks, if some of `bounds` does not. */
  clickAreas?(): Rect[];
  /** Further fields of the part's element. */
  facts?: Pick<Element, "secondRole" | "position" | "isDefault" | "passesEnter" | "checkUnknown" | "opaque">;
  /** The number by which the program knows the item. */
  commandId?: number;
  shortcuts?: Details["shortcuts"];
  items?(wanted: WantedItems): Items;
  value?(maxLength: number): Details;
  selectedText?(): string | undefined;
  toggles?(): Details["toggles"];
  table?(from: number, count: number): TableData;
  actions?: { [A in Action as A["kind"]]?: (action: A) => boolean | Promise<boolean> };
}

/** The fields of a `Part` that depend on the kind of control. */
export type Traits = Pick<Part, "role"> & Partial<Part>;

/** "&Save" shows as "Save", and "&&" as "&". */
export function withoutMnemonic(text: string): string {
  return text.replace(/&(.?)/gs, "$1");
}

export function indices(from: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - from) }, (_, n) => from + n);
}

/** Returns the chord for the letter that "&" marks in a text, if there is one. */
export function mnemonicOf(text: string): string[][] {
  const letter = /&(.)/su.exec(text.replaceAll("&&", ""))?.[1];
  return letter ? [["Alt", letter.toLowerCase()]] : [];
}

export function textOf(deadline: Deadline, hwnd: bigint, maxLength = MAX_NAME_LENGTH): string {
  const length = Math.min(maxLength, Math.max(0, sendMessage(deadline, hwnd, WIN.WM_GETTEXTLENGTH)));
  return readWide(length, (bytes, capacity) => sendMessage(deadline, hwnd, WIN.WM_GETTEXT, capacity, bytes));
}

export function asValue(text: string, maxLength: number): Details {
  return text.length > maxLength ? { value: text.slice(0, maxLength), valueCut: true } : { value: text };
}

export function valueOf(deadline: Deadline, hwnd: bigint, maxLength: number): Details {
  // A line end takes two characters in the control, and one in the result.
  return asValue(textOf(deadline, hwnd, 2 * maxLength + 2).replace(/\r\n?/g, "\n"), maxLength);
}

export function childrenOf(parent: bigint): bigint[] {
  return walkWindows(user32().GetWindow(parent, WIN.GW_CHILD), WIN.GW_HWNDNEXT);
}

/** The states of an item in a list or tree that has check boxes. An item without a state image has no box. */
export function checkStatesOf(itemState: number): Part["states"] {
  const image = itemState >> STATE_IMAGE.shift & STATE_IMAGE.mask;
  return [
    image > 0 && "checkable",
    image === STATE_IMAGE.checked && "checked",
    image > STATE_IMAGE.checked && "mixed",
  ];
}

/** Installers and others draw check boxes into their items, by state images of their own or by hand. */
export function mayHideCheck({ role, states }: Pick<Part, "role" | "states">): boolean {
  return ["row", "cell", "listitem", "treeitem", "option"].includes(role) && !states.includes("checkable");
}

/** Reads one page of a list: from the wanted row on, or else from `top`, the first row in view. */
export function readPage(
  { total, top, size }: { total: number; top: number; size: number },
  { row = top }: WantedItems,
  part: (index: number) => Part,
): Items {
  const from = Math.max(0, Math.min(row, total - size));
  const parts = indices(from, Math.min(total, from + size)).map(part);
  return total > size ? { parts, page: { from, count: parts.length, total } } : { parts };
}

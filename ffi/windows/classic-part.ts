/**
 * A `Part` is a classic control, or an item in one, as it was when read, with the actions that it supports.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData } from "../../core/driver.ts";
import type { Action, Details, Element, Role, State } from "../../core/element.ts";
import type { Rect } from "../../core/geometry.ts";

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
  items?(): { parts: Part[]; page?: Element["page"] };
  value?(maxLength: number): Details;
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

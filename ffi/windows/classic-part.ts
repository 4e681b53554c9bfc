/** What a classic control, or an item in one, is at one moment, and what can be done with it. */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData } from "../../core/driver.ts";
import type { Action, Details, Element, Role, State } from "../../core/element.ts";
import type { Rect } from "../../core/geometry.ts";

export interface Part extends Pick<Element, "label"> {
  /** The window that draws it. */
  hwnd: bigint;
  /** Tells an item from the others in its window. */
  item?: string;
  role: Role;
  name: string;
  states: (State | false)[];
  /** It lies outside the client area of its window. */
  inFrame?: boolean;
  /** The same thing, read again. */
  again(deadline: Deadline): Part | undefined;
  bounds(): Rect | undefined;
  items?(): { parts: Part[]; page?: Element["page"] };
  value?(most: number): Details;
  table?(from: number, count: number): TableData;
  actions?: { [A in Action as A["kind"]]?: (action: A) => boolean | Promise<boolean> };
}

/** What differs between kinds of control. */
export type Traits = Pick<Part, "role"> & Partial<Part>;

/** "&Save" shows as "Save", and "&&" as "&". */
export function withoutMnemonic(text: string): string {
  return text.replace(/&(.?)/gs, "$1");
}

export function indices(from: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - from) }, (_, n) => from + n);
}

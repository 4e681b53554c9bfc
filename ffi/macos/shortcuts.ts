/** Reads the shortcuts of menu items, which work while their menus are closed. */
import type { Deadline } from "../../core/deadline.ts";
import { spellChord } from "../../core/keys.ts";
import { Ax, ifAnswered, ignoreGone } from "./ax.ts";
import { asElement, asElements, asText, type Ref, type Value } from "./pool.ts";
import { parseWindowId, withoutAppleMenu } from "./surfaces.ts";

const SHORTCUT = ["AXMenuItemCmdChar", "AXMenuItemCmdGlyph", "AXMenuItemCmdModifiers"] as const;
const MODIFIER_BITS = { Shift: 1, Alt: 2, Control: 4 } as const;
const NO_COMMAND = 8;
// deno-fmt-ignore
const GLYPHS: Record<number, string> = {
  2: "Tab", 4: "Enter", 9: " ", 10: "Delete", 11: "Enter", 23: "Backspace", 27: "Escape", 98: "PageUp",
  100: "ArrowLeft", 101: "ArrowRight", 102: "Home", 104: "ArrowUp", 105: "End", 106: "ArrowDown", 107: "PageDown",
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [111 + index, `F${index + 1}`])),
};
/** The bar's items, their menus, and one level of submenus. What lies deeper or further down is bookmarks and the like. */
const MAX_DEPTH = 4;
const MAX_ITEMS = 60;

function chordOf(item: Record<typeof SHORTCUT[number], Value>): string[] | undefined {
  const key = GLYPHS[Number(item.AXMenuItemCmdGlyph)] ?? asText(item.AXMenuItemCmdChar).toLowerCase();
  if (!key) return undefined;
  const bits = Number(item.AXMenuItemCmdModifiers) || 0;
  const modifiers = Object.entries(MODIFIER_BITS).filter(([, bit]) => bits & bit).map(([name]) => name);
  return [...bits & NO_COMMAND ? [] : ["Meta"], ...modifiers, key];
}

export function readShortcuts(ax: Ax, item: Ref): string[][] {
  const chord = chordOf(ax.read(item, ...SHORTCUT));
  return chord ? [chord] : [];
}

/** A closed menu does not say reliably which items are enabled, so the disabled ones are named too. */
export function menuItemsWithShortcut(deadline: Deadline, window: string, keys: string[]): string[] {
  using ax = new Ax(deadline);
  function search(ref: Ref, depth: number): string[] {
    const item = ignoreGone(() => ax.read(ref, "AXTitle", "AXChildren", ...SHORTCUT));
    if (!item) return [];
    const chord = chordOf(item);
    if (chord && spellChord(chord) === spellChord(keys)) return [asText(item.AXTitle)];
    const children = depth < MAX_DEPTH ? asElements(item.AXChildren).slice(0, MAX_ITEMS) : [];
    return children.flatMap((child) => search(child, depth + 1));
  }
  // A program that describes nothing may refuse to answer at all.
  const bar = asElement(ifAnswered(() => ax.get(ax.app(parseWindowId(window).pid), "AXMenuBar")));
  return withoutAppleMenu(bar ? asElements(ax.get(bar, "AXChildren")) : []).flatMap((item) =>
    search(item, 0)
  );
}

/** Which elements of the corpus show their names as text. A tree also names icons, and does not say so. */
import type { Role } from "../../core/element.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { plainName } from "../../core/target.ts";
import type { KeyElement, Shot } from "./corpus.ts";

// deno-fmt-ignore
const NAMED_BY_TEXT: Role[] = [
  "button", "cell", "checkbox", "columnheader", "heading", "link", "listitem", "menuitem", "radio", "tab", "text",
];
const ICONS = /^(Minimize|Maximize|Close|Menu|Primary menu|Search|Clear Display.*)$/;
/** Toolbars of icons, and the empty cells of a sheet, which are named by their addresses. */
const UNDRAWN: Record<string, (element: KeyElement) => boolean> = {
  "libreoffice-calc": ({ role }) => role === "button" || role === "cell",
  thunar: ({ role }) => role === "button",
  "qt-dialogs": ({ role, name }) => role === "button" && !/^(OK|Save|Cancel)$/.test(name),
};
/** Names that a field or a drop-down also shows as its value. */
const REPEATED: Record<string, string[]> = {
  "gtk3-widget-factory": ["Andrea", "Otto"],
  "qt-dialogs": ["C059 [UKWN]", "Bold Italic", "6"],
};

/** Returns the area in which a click operates the control, which can be larger than the tree says. */
function clickableArea(program: string, { role, name, bounds }: KeyElement): Rect {
  // Chromium gives the box without its label. Each letter of the label is about half as wide as the box.
  if (program === "chromium" && (role === "checkbox" || role === "radio")) {
    return { ...bounds, width: bounds.width * (1.5 + name.length / 2) };
  }
  // GTK counts the room for a tree's arrows twice.
  if (program === "gtk3-demo" && role === "cell") {
    return { ...bounds, x: bounds.x - bounds.height, width: bounds.width + bounds.height };
  }
  return bounds;
}

/** Returns the labels that are wholly in view and have a letter or digit, each once. */
export function labelsOf({ program, elements }: Shot): KeyElement[] {
  const drawn = elements.filter((element) =>
    NAMED_BY_TEXT.includes(element.role) && !element.clipped && /[\p{L}\p{N}]/u.test(element.name) &&
    !ICONS.test(element.name) && !UNDRAWN[program]?.(element)
    // A cell with an icon and a text says its name for both.
  ).map((element) => ({
    ...element,
    name: element.name.replace(/^(.+) \1$/, "$1"),
    bounds: clickableArea(program, element),
  }));
  return drawn.filter(({ name, bounds }, index) =>
    !drawn.slice(0, index).some((other) => other.name === name && overlap(other.bounds, bounds))
  );
}

export function uniqueLabelsOf(shot: Shot): KeyElement[] {
  const byName = Map.groupBy(labelsOf(shot), ({ name }) => plainName(name));
  return [...byName.values()].filter((same) => same.length === 1).flat()
    .filter(({ name }) => !REPEATED[shot.program]?.includes(name));
}

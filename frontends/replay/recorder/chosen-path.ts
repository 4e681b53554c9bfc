/** Works out the path that an Open or Save dialog stands at, from what the dialog shows and what is on disk. */
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { descendants, type Element, FIELD_ROLES } from "../../../core/element.ts";
import { withHome } from "../../../core/paths.ts";
import { hasRole } from "../../../desktop/matching.ts";
import { chainOf } from "../../../desktop/rows.ts";
import type { Scene } from "./scene.ts";

/** The words by which a dialog's field says that it holds a folder, a path or a search, and no option. */
const NAVIGATION_LABEL = /^$|\b(name|path|location|search|look in|save in)\b/i;

/** Each button of a path may lie in containers of its own. */
const MAX_BAR_DEPTH = 4;

/** Follows links, and returns `undefined` for a path that cannot be reached. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

function isFolder(path: string): boolean {
  return isAbsolute(path) && statOf(path)?.isDirectory === true;
}

export function namesIn(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)].map(({ name }) => name);
  } catch {
    return [];
  }
}

export function valueIn(scene: Scene, field?: Element): string {
  return field && scene.details.get(field)?.value || "";
}

/** Whether the field only leads to a file, as opposed to an option such as the file's type. */
export function isNavigationField(scene: Scene, field: Element): boolean {
  if (isAbsolute(valueIn(scene, field))) return true;
  return field.role === "textbox" && NAVIGATION_LABEL.test(field.label ?? field.name);
}

/** The dialog's list of files is its table with the most columns, or else a list that has not the places. */
export function fileListOf({ root }: Scene): Element | undefined {
  const holdsPlaces = ({ name, children }: Element): boolean =>
    /^(places|sidebar)$/i.test(name) ||
    children.some((place) => /^(other locations|computer)$/i.test(place.name));
  const lists = descendants(root).filter((list) =>
    ["table", "tree", "list"].includes(list.role) && !holdsPlaces(list)
  );
  const widthOf = ({ role, children }: Element): number =>
    role === "list" ? 0 : children[0]?.children.length ?? 0;
  return lists.toSorted((a, b) => widthOf(a) - widthOf(b)).at(-1);
}

function fileEntries(scene: Scene): Element[] {
  const list = fileListOf(scene);
  return (list ? descendants(list) : []).filter((entry) =>
    (hasRole(entry, "row") || entry.role === "listitem") &&
    !entry.children.some(({ role }) => role === "columnheader")
  );
}

function fileNameOf(entry: Element): string {
  const inner = descendants(entry).find(({ name, children }) =>
    name && !children.some((child) => child.name)
  );
  return (inner ?? entry).name;
}

/** Returns the name of the file in whose row the element lies. */
export function fileNameAround(scene: Scene, element: Element): string | undefined {
  const chain = chainOf(scene.root, element.id);
  const entry = fileEntries(scene).find((row) => chain.includes(row));
  return entry && fileNameOf(entry);
}

export function selectedFileNames(scene: Scene): string[] {
  const isSelected = ({ states }: Element): boolean => states.includes("selected");
  return fileEntries(scene).filter((entry) => isSelected(entry) || entry.children.some(isSelected)).map(
    fileNameOf,
  );
}

function withAncestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withAncestors(dirname(path))];
}

/**
 * GTK shows the folder as a row of buttons, in which that of the folder itself is pressed. The row may start at
 * any folder, and its first button may have a name of its own, such as "Home".
 */
function foldersOfPathBar(scene: Scene, cwd: string): string[] {
  const pressed = descendants(scene.root).filter(({ role, states }) =>
    role === "button" && states.includes("checked")
  );
  const home = withHome("~");
  const starts = [...new Set([home, cwd].flatMap(withAncestors))];
  return pressed.flatMap((button) => {
    const buttonsIn = (bar: Element): Element[] =>
      descendants(bar).filter(({ role, states }) => role === "button" && states.includes("checkable"));
    const bar = chainOf(scene.root, button.id).slice(1, MAX_BAR_DEPTH).map(buttonsIn).find(({ length }) =>
      length > 1
    );
    const names = (bar?.slice(0, bar.indexOf(button) + 1) ?? [button]).map(({ name }) => name);
    const [first, ...below] = names;
    if (/^$|^file system root$/i.test(first)) return below.length || first ? [join("/", ...below)] : [];
    if (first === "Home" || first === basename(home)) return [join(home, ...below)];
    return starts.map((start) => join(start, ...names));
  });
}

/** Returns the folder that the dialog shows, or `undefined` unless exactly one folder fits. */
export function shownFolder(scene: Scene, cwd: string, nameField?: Element): string | undefined {
  const inFields = [...scene.details.keys()]
    .filter(({ id, role }) => FIELD_ROLES.has(role) && id !== nameField?.id)
    .map((field) => valueIn(scene, field)).filter(isFolder);
  const listed = fileEntries(scene).filter(({ level = 1 }) => level === 1).map(fileNameOf);
  const holdsListed = (folder: string): boolean => listed.every((name) => statOf(join(folder, name)));
  const candidates = inFields.length
    ? inFields
    : foldersOfPathBar(scene, cwd).filter(isFolder).filter(holdsListed);
  const [folder, rival] = new Set(candidates.map((path) => resolve(path)));
  return rival === undefined ? folder : undefined;
}

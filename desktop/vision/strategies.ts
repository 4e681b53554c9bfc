/** The rungs of the ladder that work by sight. Each searches inside the scopes that earlier steps found. */
import type { Deadline } from "../../core/deadline.ts";
import type { Element, Role } from "../../core/element.ts";
import { grown } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { goesByLooks, type Step } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { describeWindow, type Desktop } from "../desktop.ts";
import type { Match, Search } from "../locate.ts";
import { select } from "../matching.ts";
import { type Capture, captureRegion, readRegion, type Region, uncover } from "./capture-region.ts";
import { blankParts, hasNoTree, regionsOf, surfacesOf } from "./search-regions.ts";
import { isVisualId } from "./vision.ts";

/** A plain text may be any of these. For the other roles, it must look the part. */
const LOOK_LIKE_TEXT: ReadonlySet<Role> = new Set([
  ...[
    "cell",
    "columnheader",
    "heading",
    "link",
    "listitem",
    "menuitem",
    "option",
    "radio",
    "tab",
    "treeitem",
  ] as const,
]);

const MADE_OUT: ReadonlySet<Role> = new Set(["button", "checkbox", "textbox", "text"]);

/** With `whole`, also what the tree describes. */
async function placesIn(
  desktop: Desktop,
  deadline: Deadline,
  scope: Match,
  whole: boolean,
  alone: boolean,
): Promise<Region[]> {
  const { element } = scope;
  if (isVisualId(element.id)) {
    const { surface: id, box } = desktop.vision.placeOf(element.id)!;
    return (await desktop.windows(deadline)).filter((one) => one.id === id).map((surface) => ({
      surface,
      part: grown(box, 2),
    }));
  }
  if (hasNoTree(element) && !element.ready) return [];
  if (!hasNoTree(element) && !whole) return await blankParts(desktop, deadline, scope.window, element);
  const window = await uncover(desktop, deadline, scope.window, alone);
  return element.role === "window" || element.role === "dialog"
    ? await surfacesOf(desktop, deadline, window)
    : await regionsOf(desktop, deadline, window, [element]);
}

/** Runs `find` on a glimpse of each place, and notes what could not be seen. */
async function eachPlace(
  { desktop, deadline, scopes, atRoots, notes, unseen }: Search,
  whole: boolean,
  find: (place: Region, seen: Capture) => Promise<Element[]>,
): Promise<Match[]> {
  const matches: Match[] = [];
  for (const scope of scopes) {
    const places = await placesIn(desktop, deadline, scope, whole, Boolean(atRoots) && scopes.length === 1);
    if (places.length) unseen.delete(scope.element);
    for (const place of places) {
      const seen = await captureRegion(desktop, deadline, place);
      if ((!seen || seen.partial && places.length === 1) && (whole || hasNoTree(scope.element))) {
        notes.add(`Some of ${describeWindow(scope.window)} is covered or off the screen.`);
        unseen.add(scope.element);
      }
      for (const element of seen ? await find(place, seen) : []) {
        matches.push({ element, window: scope.window });
      }
    }
  }
  return matches;
}

function wordsOf({ name, text, label }: Step): Step["name"] {
  return name ?? text ?? label;
}

export async function byTemplate(search: Search, { image: path }: Step): Promise<Match[]> {
  if (path === undefined) return [];
  const { findPicture } = await import("./pictures.ts");
  return await eachPlace(
    search,
    true,
    (place, seen) => findPicture(search.desktop, search.deadline, place, { path, seen }),
  );
}

export async function byOcr(search: Search, step: Step): Promise<Match[]> {
  const { desktop, deadline, pool } = search;
  const { role, id } = step;
  if (id !== undefined || goesByLooks(step)) return [];
  const asText = role && LOOK_LIKE_TEXT.has(role) && step.name !== undefined;
  if (role && !asText && !MADE_OUT.has(role)) return [];
  const { strategies: rungs } = desktop.vision;
  return await eachPlace(
    search,
    rungs.indexOf("ocr") < rungs.indexOf("accessibility"),
    async (place, seen) => {
      const elements = await readRegion(desktop, deadline, place, seen);
      pool.push(...elements);
      if (/(?![a-z])\p{L}/iu.test(String(wordsOf(step)))) {
        search.notes.add('OCR reads English, and the languages of "agent ocr install".');
      }
      return asText ? select(elements, { text: step.name }) : select(elements, step);
    },
  );
}

/** A name is put to the model only for an action, in a window with no tree. */
export async function byModel(search: Search, step: Step): Promise<Match[]> {
  const { desktop, deadline, notes } = search;
  const named = wordsOf(step);
  const { model } = desktop.access;
  const guess = search.allowModel && typeof named === "string" && model?.granted &&
    await model.open().then(({ seesPictures }) => seesPictures, () => false);
  const { description } = step;
  if (description === undefined && !guess) return [];
  const words = description ??
    `the ${step.role ?? (step.label ? "field" : "control")} labelled ${quote(String(named))}`;
  const { findDescribed, hasSettled } = await import("./pointing.ts");
  const scopes = search.scopes.filter(({ element }) => description !== undefined || hasNoTree(element));
  return await eachPlace({ ...search, scopes }, true, async (place, seen) => {
    if (description === undefined && !hasSettled(desktop, place, seen)) return [];
    const found = await findDescribed(desktop, deadline, place, { words, seen });
    // Where a text can be read, it outweighs the model's word.
    const wrong = !(found instanceof NotYet) && description === undefined && found.name &&
      !matchesOcrText(String(named), found.name);
    if (!(found instanceof NotYet) && !wrong) return [found];
    notes.add(
      `The model was asked: ${found instanceof NotYet ? found.found : `it pointed at ${quote(found.name)}`}.`,
    );
    return [];
  });
}

/** What OCR makes out where the scope has no tree, its open menus included. */
export async function readWindow(
  desktop: Desktop,
  deadline: Deadline,
  scope: Match,
  notes = new Set<string>(),
): Promise<Element[]> {
  const search = { desktop, deadline, scopes: [scope], pool: [], notes, unseen: new Set<Element>() };
  return (await byOcr(search, {})).map(({ element }) => element);
}

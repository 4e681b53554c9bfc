/** Says when a search by OCR does not prove that there are no more matches than it found. */
import type { Deadline } from "../../core/deadline.ts";
import { descendants, type Element, type Role } from "../../core/element.ts";
import { centre, contains } from "../../core/geometry.ts";
import { describePattern, type Pattern, type Step } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { canReadScriptOf, mayBeMisreadingOf, otherReadingsOf } from "../../vision/ocr/doubt.ts";
import type { Phrase } from "../../vision/ocr/reader.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { MIN_CONFIDENCE } from "../../vision/scene.ts";
import { describeWindow, type Desktop } from "../desktop.ts";
import { type Gap, ITEM_ROLES, wantedText } from "../gaps.ts";
import { describeElement, type Match } from "../match.ts";
import { filterByText, matchTexts } from "../matching.ts";
import type { Search } from "../step-search.ts";
import { hasNoTree } from "../tree.ts";
import {
  type Capture,
  captureRegion,
  drawnCellsOf,
  isOneColour,
  raiseIfCovered,
  readPhrases,
  readRegion,
  type Region,
} from "./capture-region.ts";
import { findOpaqueCells, findUndescribedPopups } from "./search-regions.ts";

/** The roles of the widgets that programs put into cells. */
// deno-fmt-ignore
const WIDGET_ROLES: ReadonlySet<Role> = new Set([
  "button", "checkbox", "combobox", "img", "link", "progressbar", "radio", "slider", "spinbutton", "text", "textbox",
]);
const POPUP_ROLES: ReadonlySet<Role> = new Set(["menu", "menuitem", "listbox", "option"]);
const MAX_WRAPPED_LINES = 6;

/** Whether `wanted` is the text of several lines that follow each other. */
function isWrapped(wanted: string, lines: string[]): boolean {
  return lines.some((first, start) => {
    let joined = first;
    return lines.slice(start + 1, start + MAX_WRAPPED_LINES).some((line) =>
      matchesOcrText(wanted, joined += ` ${line}`)
    );
  });
}

/** Whether the phrase gave no match, although the text behind it may be the wanted one. */
function mayHide(phrase: Phrase, wanted: Pattern): boolean {
  const isString = typeof wanted === "string";
  const matches = isString ? matchesOcrText(wanted, phrase.text) : matchTexts(wanted, [phrase.text])[0];
  if (matches) return phrase.confidence < MIN_CONFIDENCE;
  return isString
    ? mayBeMisreadingOf(wanted, phrase)
    : matchTexts(wanted, otherReadingsOf(phrase)).includes(true);
}

/** What OCR made of one region, and which of that matched the step. */
export interface RegionReading {
  scope: Match;
  capture: Capture;
  elements: Element[];
  matches: Element[];
}

/** Returns the reason to doubt that OCR found every match in a region, if there is one. */
export async function doubtAboutReading(
  { desktop, deadline }: Search,
  step: Step,
  { scope, capture, elements, matches }: RegionReading,
): Promise<Gap | undefined> {
  const wanted = wantedText(step);
  if (wanted === undefined || isOneColour(capture.frame)) return undefined;
  const hint = "Look for a picture of it, or for another text that comes and goes with it.";
  const source = typeof wanted === "string" ? wanted : wanted.regex;
  const { languages } = await desktop.vision.ocrReader();
  // A control that is asked for by its role is expected in the tree, if the window has one.
  const dependsOnSight = hasNoTree(scope.element) || !step.role;
  if (dependsOnSight && !canReadScriptOf(source, languages)) {
    return {
      found: `OCR cannot read the script of ${describePattern(wanted)}`,
      hint: 'Add its language with "agent ocr install".',
    };
  }
  const plainTexts = elements.filter((element) => element.role === "text" && !matches.includes(element));
  if (dependsOnSight && !matches.length && (step.role === "button" || step.role === "checkbox")) {
    const [text] = filterByText(plainTexts, wanted);
    if (text) {
      return {
        found: `${describeElement(text)} may be a ${step.role} without a border`,
        hint: "Name it by its text alone.",
      };
    }
  }
  const misread = (await readPhrases(desktop, deadline, capture)).find((phrase) => mayHide(phrase, wanted));
  if (misread) {
    const reading = `${quote(misread.text)} (confidence ${misread.confidence}%)`;
    return { found: `OCR read ${reading}, which may be ${describePattern(wanted)}`, hint };
  }
  if (typeof wanted === "string" && isWrapped(wanted, plainTexts.map(({ name }) => name))) {
    return { found: `${quote(wanted)} shows in several pieces`, hint: "Name one line of it." };
  }
}

export function undescribedItemsGap({ window }: Match): Gap {
  return {
    found: `a part of ${describeWindow(window)} shows texts that no tree describes`,
    hint: "Name an item by its text alone, or switch the program to a list view.",
  };
}

/** Whether the step asks for the items of any list, and no empty list explains why the tree has none. */
export function asksForUndescribedItems({ role, name }: Step, { element }: Match): boolean {
  if (role === undefined || !ITEM_ROLES.has(role) || name !== undefined || hasNoTree(element)) return false;
  return ![element, ...descendants(element)].some((list) =>
    ["table", "tree", "list", "listbox"].includes(list.role) &&
    !descendants(list).some((inner) => inner.role !== "row" && ITEM_ROLES.has(inner.role))
  );
}

/** Returns the gap that widgets in cells leave, which Qt draws but keeps out of the tree. */
async function gapInCells(
  search: Search,
  step: Step,
  scope: Match,
  found: Match[],
): Promise<Gap | undefined> {
  const { desktop, deadline, scopesAreWindows } = search;
  if (step.id !== undefined || step.role && !WIDGET_ROLES.has(step.role)) return undefined;
  const cells = [scope.element, ...descendants(scope.element)].filter(({ opaque, role }) =>
    opaque && role !== "combobox"
  );
  if (!cells.length || !desktop.vision.strategies.includes("ocr") && scopesAreWindows && wantedText(step)) {
    return undefined;
  }
  const gap = {
    found: "the program does not describe what its table or list shows in some cells",
    hint: "Count the rows instead, or search inside the window or container that you mean.",
  };
  const window = await raiseIfCovered(desktop, deadline, scope.window);
  const [region] = await findOpaqueCells(desktop, deadline, window, scope.element);
  // Cells that are all out of view count only if the search is aimed at them.
  if (!region) return scopesAreWindows ? undefined : gap;
  const capture = await captureRegion(desktop, deadline, region);
  if (!capture) return gap;
  const drawn = drawnCellsOf(region, capture);
  if (!drawn.length) return undefined;
  const wanted = wantedText(step);
  if (wanted === undefined) return gap;
  const elements = await readRegion(desktop, deadline, region, capture);
  const named = filterByText(elements, wanted);
  const hasUnseenCells = capture.partial || cells.length > region.cells!.length ||
    [scope.element, ...descendants(scope.element)].some(({ page }) => page);
  if (named.length) {
    const allFound = named.every(({ id }) => found.some(({ element }) => element.id === id));
    return allFound && !hasUnseenCells ? undefined : gap;
  }
  // Where each cell shows another text, the cells out of view may show the wanted one.
  const textsVary = elements.length > 1 && new Set(elements.map(({ name }) => name)).size === elements.length;
  if (hasUnseenCells && textsVary && (!scopesAreWindows || !step.role)) return gap;
  const boxes = elements.map(({ id }) => desktop.vision.locationOf(id)!.box);
  const showsIcons = drawn.some((cell) => !boxes.some((box) => contains(cell, centre(box))));
  return showsIcons && !scopesAreWindows ? gap : undefined;
}

async function gapInPopup(search: Search, step: Step, region: Region): Promise<Gap | undefined> {
  const { desktop, deadline } = search;
  const gap = { found: "an open popup shows what no tree describes", hint: "Close it with Escape." };
  const wanted = wantedText(step);
  if (wanted === undefined) {
    // A menu takes all input, and a tooltip does not.
    const isMenu = await desktop.driver.inputGrabbed(deadline);
    return step.role && (isMenu ? POPUP_ROLES.has(step.role) : step.role === "tooltip") ? gap : undefined;
  }
  if (step.role && !POPUP_ROLES.has(step.role) && !await desktop.driver.inputGrabbed(deadline)) {
    return step.role === "tooltip" ? gap : undefined;
  }
  const capture = await captureRegion(desktop, deadline, region);
  if (!capture) return undefined;
  return filterByText(await readRegion(desktop, deadline, region, capture), wanted).length ? gap : undefined;
}

/** Looks at the cells and popups that the scope's tree does not describe. `found` are the step's matches. */
export async function gapsBesideTree(
  search: Search,
  step: Step,
  scope: Match,
  found: Match[],
): Promise<Gap[]> {
  const { desktop, deadline, scopesAreWindows } = search;
  if (hasNoTree(scope.element) || scope.element.foundBy) return [];
  const gaps = [await gapInCells(search, step, scope, found)];
  if (scopesAreWindows && desktop.vision.strategies.includes("ocr")) {
    for (const popup of await findUndescribedPopups(desktop, deadline, scope)) {
      gaps.push(await gapInPopup(search, step, popup));
    }
  }
  return gaps.filter((gap) => gap !== undefined);
}

/** Whether a cell in view has no name, although something is drawn in it. */
export async function showsUndescribedCells(
  desktop: Desktop,
  deadline: Deadline,
  table: Match,
): Promise<boolean> {
  const [region] = await findOpaqueCells(desktop, deadline, table.window, table.element);
  const capture = region && await captureRegion(desktop, deadline, region);
  return capture !== undefined && drawnCellsOf(region, capture).length > 0;
}

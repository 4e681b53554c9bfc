/** The search strategies that use vision. Each searches inside the scopes that earlier steps found. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, type Role } from "../../core/element.ts";
import { withMargin } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { isVisualOnly, type Step } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { describeWindow, type Desktop } from "../desktop.ts";
import { wantedText } from "../gaps.ts";
import type { Match } from "../match.ts";
import { filterByStep } from "../matching.ts";
import type { Search } from "../step-search.ts";
import { hasNoTree } from "../tree.ts";
import { type Capture, captureRegion, raiseIfCovered, readRegion, type Region } from "./capture-region.ts";
import { withoutGuesses } from "./guesses.ts";
import { readUndescribedPopups } from "./popup-texts.ts";
import { findBlankRegions, findOpaqueCells, regionsOf, surfacesOf } from "./search-regions.ts";
import { asksForUndescribedItems, doubtAboutReading, undescribedItemsGap } from "./sight-gaps.ts";
import { isVisualId } from "./vision.ts";

/** The roles that OCR tells apart by their shape. */
const DETECTED_ROLES: ReadonlySet<Role> = new Set(["button", "checkbox", "textbox", "text"]);
/** Elements of these roles look like plain text, so any text with the right name matches them. */
// deno-fmt-ignore
const TEXT_LIKE_ROLES: ReadonlySet<Role> = new Set([
  "cell", "columnheader", "heading", "link", "listitem", "menuitem", "option", "radio", "tab", "treeitem",
]);
const NON_ENGLISH_LETTER = /(?![a-z])\p{L}/iu;

/** Whether to search all of a scope, or only the parts that its accessibility tree does not describe. */
type Coverage = "everything" | "undescribed";

/** Returns the blank regions and the opaque cells of a tree. A thorough search uncovers them first. */
async function undescribedRegions(
  { desktop, deadline, thorough, allowModel: isForAction }: Search,
  scope: Match,
): Promise<Region[]> {
  // A terminal tells its text, but not where each line is.
  const terminals = isForAction ? descendants(scope.element).filter(({ role }) => role === "terminal") : [];
  const regionsIn = async (window: WindowInfo): Promise<Region[]> => [
    ...await findBlankRegions(desktop, deadline, window, scope.element),
    ...await findOpaqueCells(desktop, deadline, window, scope.element),
    ...await regionsOf(desktop, deadline, window, terminals),
  ];
  const regions = await regionsIn(scope.window);
  if (!thorough || !regions.length) return regions;
  const raised = await raiseIfCovered(desktop, deadline, scope.window);
  return raised === scope.window ? regions : await regionsIn(raised);
}

async function regionsToSearch(search: Search, scope: Match, coverage: Coverage): Promise<Region[]> {
  const { desktop, deadline, scopes, scopesAreWindows } = search;
  const { element } = scope;
  if (isVisualId(element.id)) {
    const { surface: surfaceId, box } = desktop.vision.locationOf(element.id)!;
    const surface = (await desktop.windows(deadline)).find(({ id }) => id === surfaceId);
    return surface ? [{ surface, part: withMargin(box, 2) }] : [];
  }
  if (hasNoTree(element)) {
    if (!element.readyForVision) return [];
  } else if (coverage === "undescribed") {
    return await undescribedRegions(search, scope);
  }
  // Only a window that is searched alone is raised above the others of its program.
  const isOnlyWindow = Boolean(scopesAreWindows) && scopes.length === 1;
  const window = await raiseIfCovered(desktop, deadline, scope.window, isOnlyWindow);
  if (element.role === "window" || element.role === "dialog") {
    return await surfacesOf(desktop, deadline, window);
  }
  return await regionsOf(desktop, deadline, window, [element]);
}

/**
 * Runs `find` on a capture of each region, and records in `search` which scopes could not be captured whole.
 */
async function searchRegions(
  search: Search,
  coverage: Coverage,
  find: (region: Region, capture: Capture, scope: Match) => Promise<Element[]>,
  { expectedInTree = false } = {},
): Promise<Match[]> {
  const { desktop, deadline, scopes, notes, unsearched } = search;
  const matches: Match[] = [];
  for (const scope of scopes) {
    const regions = await regionsToSearch(search, scope, coverage);
    if (regions.length) unsearched.delete(scope.element);
    const dependsOnVision = coverage === "everything" || hasNoTree(scope.element) || !expectedInTree;
    for (const region of regions) {
      const capture = await captureRegion(desktop, deadline, region);
      // A partial capture is expected while the window's own menus cover it.
      const hasMenus = regions.some(({ surface }) => surface.kind === "popup");
      const incomplete = !capture || capture.partial && !hasMenus && !region.cells;
      if (incomplete && dependsOnVision) {
        notes.add(`Some of ${describeWindow(scope.window)} is covered or off the screen.`);
        unsearched.add(scope.element);
      }
      if (!capture) continue;
      for (const element of await find(region, capture, scope)) {
        matches.push({ element, window: scope.window });
      }
    }
  }
  return matches;
}

export async function byTemplate(search: Search, { image: path }: Step): Promise<Match[]> {
  if (path === undefined) return [];
  const { findPicture } = await import("./pictures.ts");
  return await searchRegions(
    search,
    "everything",
    (region, capture) => findPicture(search.desktop, search.deadline, region, { path, capture }),
  );
}

/** OCR cannot make out the items of a list, but it can tell that a blank region may hold some. */
async function recordUndescribedItems(search: Search, step: Step): Promise<void> {
  const scopes = search.scopes.filter((scope) => asksForUndescribedItems(step, scope));
  await searchRegions({ ...search, scopes }, "undescribed", async (region, capture, scope) => {
    const elements = withoutGuesses(await readRegion(search.desktop, search.deadline, region, capture));
    if (elements.length) search.gaps.push(undescribedItemsGap(scope));
    return [];
  });
}

/** Searches the popups that the trees of the searched windows leave out. */
async function searchPopups({ desktop, deadline, scopes, examined }: Search, step: Step): Promise<Match[]> {
  const { role, name } = step;
  const isItem = role === "menuitem" || role === "option";
  if (role ? !isItem && role !== "tooltip" : step.text === undefined) return [];
  const matches: Match[] = [];
  for (const scope of scopes.filter(({ element }) => role === "tooltip" || !hasNoTree(element))) {
    const elements = await readUndescribedPopups(desktop, deadline, scope, {
      withTooltips: role === "tooltip",
    });
    examined.push(...elements);
    const found = filterByStep(elements, isItem ? { name } : step);
    matches.push(...found.map((element) => ({ element, window: scope.window })));
  }
  return matches;
}

export async function byOcr(search: Search, step: Step): Promise<Match[]> {
  const { desktop, deadline, examined, notes } = search;
  const { role, id } = step;
  if (id !== undefined || isVisualOnly(step)) return [];
  const inPopups = search.scopesAreWindows ? await searchPopups(search, step) : [];
  if (inPopups.length) return inPopups;
  const matchAsText = role !== undefined && TEXT_LIKE_ROLES.has(role) && step.name !== undefined;
  if (role && !matchAsText && !DETECTED_ROLES.has(role)) {
    if (search.thorough) await recordUndescribedItems(search, step);
    return [];
  }
  const { strategies } = desktop.vision;
  const ocrComesFirst = strategies.indexOf("ocr") < strategies.indexOf("accessibility");
  return await searchRegions(
    search,
    ocrComesFirst ? "everything" : "undescribed",
    async (region, capture, scope) => {
      const read = await readRegion(desktop, deadline, region, capture);
      // A name singles out its element, but a search by role alone would take any guess.
      const takesGuesses = wantedText(step) !== undefined || hasNoTree(scope.element) ||
        scope.element.foundBy;
      const elements = takesGuesses ? read : withoutGuesses(read);
      examined.push(...elements);
      if (NON_ENGLISH_LETTER.test(String(wantedText(step)))) {
        notes.add('OCR reads English, and the languages of "agent ocr install".');
      }
      const matches = filterByStep(elements, matchAsText ? { text: step.name } : step);
      if (search.thorough && !region.cells) {
        const gap = await doubtAboutReading(search, step, { scope, capture, elements, matches });
        if (gap) search.gaps.push(gap);
      }
      return matches;
    },
    { expectedInTree: role !== undefined || step.label !== undefined },
  );
}

async function hasVisionModel({ access }: Desktop): Promise<boolean> {
  if (!access.model?.granted) return false;
  try {
    const model = await access.model.open();
    return Boolean(model.seesPictures);
  } catch {
    return false;
  }
}

/**
 * Finds an element by its description. The model is asked for a name only for an action, in a window without
 * a tree.
 */
export async function byModel(search: Search, step: Step): Promise<Match[]> {
  const { desktop, deadline, notes } = search;
  const name = wantedText(step);
  const mayAskForName = search.allowModel && typeof name === "string" && await hasVisionModel(desktop);
  const byName = step.description === undefined;
  if (byName && !mayAskForName) return [];
  const kind = step.role ?? (step.label ? "field" : "control");
  const description = step.description ?? `the ${kind} labelled ${quote(String(name))}`;
  const { findDescribed, hasSettled } = await import("./pointing.ts");
  const scopes = byName ? search.scopes.filter(({ element }) => hasNoTree(element)) : search.scopes;
  return await searchRegions({ ...search, scopes }, "everything", async (region, capture) => {
    if (byName && !hasSettled(desktop, region, capture)) return [];
    const element = await findDescribed(desktop, deadline, region, { description, capture });
    if (element instanceof NotYet) {
      notes.add(`The model was asked: ${element.found}.`);
      return [];
    }
    // A text that OCR can read there outweighs the model's answer.
    if (byName && element.name && !matchesOcrText(String(name), element.name)) {
      notes.add(`The model was asked: it pointed at ${quote(element.name)}.`);
      return [];
    }
    return [element];
  });
}

/** Returns all that OCR finds where the scope has no tree, also in its open menus. */
export async function readWindowByOcr(
  desktop: Desktop,
  deadline: Deadline,
  scope: Match,
  notes = new Set<string>(),
): Promise<Element[]> {
  const search: Search = {
    desktop,
    deadline,
    scopes: [scope],
    examined: [],
    notes,
    unsearched: new Set(),
    gaps: [],
    dropped: [],
  };
  return (await byOcr(search, {})).map(({ element }) => element);
}

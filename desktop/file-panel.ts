/**
 * Enters a path into an Open or Save panel of macOS. Such a panel takes a path only in its Go to Folder sheet, and
 * a Save panel takes only a folder there. Nothing here depends on the display language.
 */
import { basename, dirname, extname, join } from "node:path";
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, findChooserPart } from "../core/element.ts";
import { AgentError, unlessGone } from "../core/errors.ts";
import { parseChord, withKeysHeld } from "../core/keys.ts";
import { entryInfo } from "../core/paths.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { fill } from "./fill.ts";
import { isTextField } from "./focus.ts";
import { type Recipient, sendKeys } from "./keyboard.ts";
import type { Match } from "./match.ts";
import { readShownText } from "./read-back.ts";
import { foldName } from "./saved-file.ts";
import { requireTree } from "./tree.ts";

/** Volumes, cloud folders and the folders that the system translates are shown by other names than their own. */
function showsOwnName(folder: string): boolean {
  const isRenamed = /^(\/Volumes\/[^/]+|\/)$|\/Library\/(Mobile Documents|CloudStorage)\/|\.localized$|:/
    .test(folder);
  return !isRenamed && !entryInfo(join(folder, ".localized"));
}

async function findPathField(
  desktop: Desktop,
  deadline: Deadline,
  panel: WindowInfo,
): Promise<Match | NotYet> {
  const window = (await desktop.windows(deadline)).find(({ owner }) => owner === panel.id);
  const root = window && await unlessGone(requireTree(desktop, deadline, window));
  if (!root || root instanceof NotYet) return new NotYet("its Go to Folder sheet does not open");
  const element = findChooserPart(root, "path") ?? descendants(root).find(isTextField);
  return element ? { window, element } : new NotYet("its Go to Folder sheet shows no field");
}

/** Opens the sheet, enters the path, and waits until the sheet has closed. */
async function goTo(desktop: Desktop, deadline: Deadline, window: WindowInfo, path: string): Promise<void> {
  const goal = `go to ${quote(path)} in ${describeWindow(window)}`;
  const press = (recipient: Recipient, chord: string): Promise<undefined> =>
    desktop.waitFor(
      deadline,
      goal,
      () => sendKeys(desktop, deadline, recipient, withKeysHeld(parseChord(chord))),
    );
  await press({ window }, "Shift+Meta+G");
  const field = await desktop.waitFor(deadline, goal, () => findPathField(desktop, deadline, window));
  // The sheet would suggest other folders for each part of a path that is typed.
  await desktop.waitFor(deadline, goal, () => fill(desktop, deadline, field, path, { via: "accessibility" }));
  await press(field, "Enter");
  await desktop.waitFor(deadline, goal, async () => {
    if ((await desktop.windows(deadline)).some(({ id }) => id === field.window.id)) {
      return new NotYet("its Go to Folder sheet stays open", {
        hint: "Close it with Escape, and check the path.",
      });
    }
  });
}

/** Leaves the panel ready to be accepted, and returns where the Enter for that is to go. */
export async function enterPathInPanel(
  desktop: Desktop,
  deadline: Deadline,
  { window, root }: { window: WindowInfo; root: Element },
  path: string,
): Promise<Recipient | NotYet> {
  if (!findChooserPart(root, "accept")) return new NotYet("its content has not loaded");
  const saves = root.filePurpose === "save";
  const goal = `choose ${quote(path)} in ${describeWindow(window)}`;
  // The final slash keeps the sheet from completing the name to that of another folder.
  await goTo(desktop, deadline, window, saves ? join(dirname(path), "/") : path);
  // The panel enters a folder that is to be opened, but only selects a package.
  const folders = [dirname(path), ...!saves && entryInfo(path)?.isDirectory ? [path] : []];
  const arrived = await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const current = await requireTree(desktop, deadline, window);
    if (current instanceof NotYet) return current;
    const popup = findChooserPart(current, "folder");
    const shown = popup && await readShownText(desktop, deadline, popup);
    const fits = (folder: string): boolean =>
      !showsOwnName(folder) || foldName(shown!).includes(foldName(basename(folder)));
    return !shown || folders.some(fits) ? current : new NotYet(`it shows the folder ${quote(shown)}`);
  });
  if (!saves) return { window };
  const element = findChooserPart(arrived, "name");
  if (!element) throw new AgentError({ goal, found: "it shows no field for a name" });
  await desktop.waitFor(deadline, goal, () => fill(desktop, deadline, { window, element }, basename(path)));
  return { window, element };
}

/**
 * Returns the button that replaces the file, if the question is about that very file. The panel may have added
 * an extension to the name, or may hide one. Of the two buttons, the other has the name of the panel's Cancel.
 */
export function findReplaceInPanel(panel: Element, question: Element, path: string): Element | undefined {
  const elements = descendants(question);
  const text = foldName(elements.filter(({ role }) => role === "text").map(({ name }) => name).join(" "));
  const isNamed = [basename(path), basename(path, extname(path))].some((name) =>
    new RegExp(`[\\p{Quotation_Mark}]\\s?${RegExp.escape(foldName(name))}\\s?[\\p{Quotation_Mark}]`, "u")
      .test(
        text,
      )
  );
  const buttons = elements.filter(({ role }) => role === "button");
  const others = buttons.filter(({ name }) => name !== findChooserPart(panel, "cancel")?.name);
  return isNamed && buttons.length === 2 && others.length === 1 ? others[0] : undefined;
}

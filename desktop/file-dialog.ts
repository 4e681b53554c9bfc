/** Recognises a program's Open or Save dialog, and answers it with a path. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, FIELD_ROLES, findChooserPart } from "../core/element.ts";
import { AgentError, succeedsInTime, unlessGone } from "../core/errors.ts";
import { parseChord, withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { plainName } from "../core/target.ts";
import { quote } from "../core/text.ts";
import { click } from "./click.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { enterPathInPanel, findReplaceInPanel } from "./file-panel.ts";
import { fill } from "./fill.ts";
import { isTextField, readFocus } from "./focus.ts";
import { type Recipient, sendKeys } from "./keyboard.ts";
import { describeElement } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { closeSuggestions } from "./popups.ts";
import { isTable } from "./read-table.ts";
import { checkSavedAs } from "./saved-file.ts";
import { requireTree } from "./tree.ts";

export interface FileDialog {
  window: WindowInfo;
  /** What the program will do with the file. The dialog's words may not tell that. */
  purpose?: "open" | "save";
}

const FILE_NAME_LABEL = /^(file|folder) ?name$/;
const CHOOSER_NAME_LABEL = /^(file|folder)? ?name$/;
const SAVE_WORDS = /\b(save|export)\b|保存|另存|导出/i;
const OPEN_WORDS = /\b(open|import|insert|load|upload|attach)\b|打开|导入/i;
export const ACCEPT_BUTTON = /^(open|save|select|export|import|ok|打开|保存|选择)$/;
const REPLACE_BUTTON = /^(replace|overwrite|yes|替换|覆盖|是)$/;
/** Qt gives the field of its dialog this id in every language. */
const QT_NAME_FIELD = "fileNameEdit";

/** GTK 2 gives its chooser no role of its own, but names its two lists. */
function isChooser(root: Element): boolean {
  const elements = [root, ...descendants(root)];
  const hasList = (wanted: string): boolean => elements.some((list) => isTable(list) && list.name === wanted);
  return elements.some(({ isFileChooser }) => isFileChooser) || hasList("Places") && hasList("Files");
}

export async function findNameField(
  desktop: Desktop,
  deadline: Deadline,
  root: Element,
): Promise<Element | undefined> {
  const marked = findChooserPart(root, "name");
  if (marked) return marked;
  const fields = descendants(root).filter(isTextField);
  const wanted = isChooser(root) ? CHOOSER_NAME_LABEL : FILE_NAME_LABEL;
  const labelled = fields.find(({ name, label = name }) => wanted.test(plainName(label)));
  if (labelled) return labelled;
  const details = await desktop.driver.inspect(deadline, fields.map(({ id }) => id), { automationId: true });
  return fields.find((_, index) => details[index]?.automationId === QT_NAME_FIELD);
}

function purposeOf(root: Element): FileDialog["purpose"] {
  const stated = [root, ...descendants(root)].find(({ filePurpose }) => filePurpose);
  if (stated) return stated.filePurpose;
  const buttons = descendants(root).filter(({ role }) => role === "button").map(({ name }) => name);
  const words = [root.name, ...buttons].map(plainName).join(" ");
  if (SAVE_WORDS.test(words)) return "save";
  return OPEN_WORDS.test(words) ? "open" : undefined;
}

/** The desktop's portal shows a file dialog for a program, as a window of another process. */
export function findPortalDialog(owner: WindowInfo, windows: WindowInfo[]): WindowInfo | undefined {
  return windows.find((window) =>
    window.owner === owner.id && window.names.some((name) => name.startsWith("xdg-desktop-portal"))
  );
}

/** Returns the dialog if `root`, the window's tree, is that of an Open or Save dialog. */
export async function fileDialogIn(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root: Element,
): Promise<FileDialog | undefined> {
  const listsFiles = descendants(root).some(isTable);
  const isDialog = isChooser(root) || listsFiles && await findNameField(desktop, deadline, root);
  return isDialog ? { window, purpose: purposeOf(root) } : undefined;
}

export async function recogniseFileDialog(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<FileDialog | NotYet> {
  const root = await requireTree(desktop, deadline, window);
  if (root instanceof NotYet) return root;
  return await fileDialogIn(desktop, deadline, window, root) ??
    new NotYet(`${describeWindow(window)} is no Open or Save dialog`, {
      hint: "Open that dialog first.",
    });
}

/** GTK's dialogs show their field for a path, and give it the focus, at Ctrl+L. */
async function showPathField(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root: Element,
): Promise<Element | NotYet> {
  const named = await findNameField(desktop, deadline, root);
  if (named) return named;
  async function focusedField(): Promise<Element | NotYet> {
    const { control } = await readFocus(desktop, deadline, window);
    return control && isTextField(control) ? control : new NotYet("it shows no field for a path");
  }
  const focused = await focusedField();
  // In a field that shows already, Ctrl+L may hide the field again.
  if (!(focused instanceof NotYet) && !/search/i.test(focused.name)) return focused;
  const notSent = await sendKeys(desktop, deadline, { window }, withKeysHeld(parseChord("Control+L")));
  return notSent ??
    await desktop.waitFor(deadline.child(deadline.waits.takeFocus), "enter the path", focusedField);
}

/** Returns where the Enter that accepts the path is to go. */
async function enterPath(
  desktop: Desktop,
  deadline: Deadline,
  { window, root }: { window: WindowInfo; root: Element },
  path: string,
): Promise<Recipient | NotYet> {
  const element = await showPathField(desktop, deadline, window, root);
  if (element instanceof NotYet) return element;
  const filled = await fill(desktop, deadline, { window, element }, path);
  return filled instanceof NotYet ? filled : { window, element };
}

/** GTK enables the button that Enter presses only a moment after the last key. */
async function waitUntilAccepted(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  goal: string,
): Promise<void> {
  await desktop.waitFor(deadline, goal, async () => {
    const root = await requireTree(desktop, deadline, window);
    if (root instanceof NotYet) return root;
    const buttons = descendants(root).filter(({ role }) => role === "button");
    const accept = findChooserPart(root, "accept") ?? buttons.find(({ isDefault }) => isDefault) ??
      buttons.findLast(({ name }) => ACCEPT_BUTTON.test(plainName(name)));
    if (accept?.states.includes("disabled")) return new NotYet(`${describeElement(accept)} stays disabled`);
  });
}

export function findReplaceButton(question: Element): Element | undefined {
  const marked = findChooserPart(question, "replace");
  if (marked) return marked;
  const elements = descendants(question);
  if (!elements.some(({ name }) => /already exists|file exists|replace|overwrite|已存在/i.test(name))) {
    return undefined;
  }
  const buttons = elements.filter(({ role }) => role === "button");
  const named = (pattern: RegExp): Element | undefined =>
    buttons.find(({ name }) => pattern.test(plainName(name)));
  // A lone OK only closes a message.
  return named(REPLACE_BUTTON) ?? (buttons.length === 2 ? named(/^(ok|确定)$/) : undefined);
}

/** A message has at most one check box, which says not to show it again. */
function offersOptions(dialog: Element): boolean {
  const elements = descendants(dialog).filter(({ states }) => !states.includes("readonly"));
  return elements.filter(({ role }) => FIELD_ROLES.has(role) || role === "checkbox" || role === "radio")
    .length > 1;
}

interface Choice {
  path: string;
  /** Set if a file may be replaced. It tells whether the program has written that file. */
  isReplaced?(): boolean;
}

/** Deals with the dialogs that come up after a path has been entered. */
class FollowUps {
  readonly #answered = new Set<string>();

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly chooser: WindowInfo,
    private readonly openBefore: WindowInfo[],
    private readonly options: {
      goal: string;
      mayReplace: boolean;
      findReplace(question: Element): Element | undefined;
    },
  ) {}

  get hasAnswered(): boolean {
    return this.#answered.size > 0;
  }

  /** Returns `undefined` once the chooser has closed, or has opened the options of a format. */
  async attempt(): Promise<NotYet | undefined> {
    const { desktop, deadline, chooser, openBefore, options: { goal, mayReplace, findReplace } } = this;
    const windows = await desktop.windows(deadline);
    const isOpen = windows.some(({ id }) => id === chooser.id);
    const question = windows.find(({ id, pid, owner, kind }) =>
      kind === "dialog" && (pid === chooser.pid || owner === chooser.id) && !this.#answered.has(id) &&
      !openBefore.some((old) => old.id === id)
    );
    const staysOpen = isOpen
      ? new NotYet("the dialog stays open", { hint: "Check that it takes this kind of file." })
      : undefined;
    if (!question || !isOpen && !mayReplace) return staysOpen;
    const root = await unlessGone(requireTree(desktop, deadline, question)) ??
      new NotYet("a dialog came and went");
    if (root instanceof NotYet) return isOpen ? root : undefined;
    if (offersOptions(root)) return undefined;
    const button = findReplace(root);
    if (button && mayReplace) {
      const clicked = await click(desktop, deadline, { window: question, element: button });
      if (!(clicked instanceof NotYet)) this.#answered.add(question.id);
      return new NotYet("it asks whether to replace the file");
    }
    if (!isOpen) return undefined;
    const texts = descendants(root).filter(({ role, name }) => role === "text" && name).map(({ name }) =>
      name
    );
    if (descendants(root).some(({ role }) => role === "progressbar")) return staysOpen;
    throw new AgentError({
      goal,
      found: `a dialog came up that says ${quote(texts.join(" ") || question.title, 300)}, and is still open`,
      hint: "Answer it.",
      code: "blocked",
    });
  }
}

/**
 * Enters the path, and waits until the dialog has closed or has opened the options of the file's format. If a file
 * may be replaced, the program's question about that is answered with yes.
 */
export function answerFileDialog(
  desktop: Desktop,
  deadline: Deadline,
  { window }: FileDialog,
  { path, isReplaced }: Choice,
): Promise<Outcome> {
  const goal = `choose ${quote(path)} in ${describeWindow(window)}`;
  return desktop.exclusive(deadline, async (): Promise<Outcome> => {
    const root = await requireTree(desktop, deadline, window);
    if (root instanceof NotYet) return root;
    const isPanel = root.hasGoToFolder;
    const recipient = await (isPanel ? enterPathInPanel : enterPath)(
      desktop,
      deadline,
      { window, root },
      path,
    );
    if (recipient instanceof NotYet) return recipient;
    await closeSuggestions(desktop, deadline, window);
    await waitUntilAccepted(desktop, deadline, window, goal);
    const openBefore = await desktop.windows(deadline);
    const followUps = new FollowUps(desktop, deadline, window, openBefore, {
      goal,
      mayReplace: Boolean(isReplaced),
      findReplace: isPanel ? (question) => findReplaceInPanel(root, question, path) : findReplaceButton,
    });
    const acceptedAt = Date.now();
    await desktop.waitFor(
      deadline,
      goal,
      () => sendKeys(desktop, deadline, recipient, withKeysHeld(["Enter"])),
    );
    await desktop.waitFor(deadline, goal, () => followUps.attempt());
    // A program may ask about replacing the file only after its dialog has closed.
    await succeedsInTime(desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      if (!isReplaced || followUps.hasAnswered || isReplaced()) return undefined;
      return await followUps.attempt() ?? new NotYet("the file is as it was");
    }));
    // The dialogs of Windows and macOS add the extension of the chosen format.
    if (root.filePurpose === "save") {
      await checkSavedAs(desktop, deadline, path, { goal, since: acceptedAt });
    }
    return { effect: "sent", route: "keyboard" };
  });
}

/** Replaces what a person did in an Open or Save dialog by one `chooseFile`, once that dialog has closed. */
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, type Element } from "../../../core/element.ts";
import { withHome } from "../../../core/paths.ts";
import { plainName } from "../../../core/target.ts";
import { escapeRegex } from "../../../core/text.ts";
import {
  ACCEPT_BUTTON,
  type FileDialog,
  fileDialogIn,
  findNameField,
  findReplaceButton,
} from "../../../desktop/file-dialog.ts";
import { windowTargetAmong } from "../../../desktop/naming.ts";
import { OVERWRITE_RISK } from "../../../tools/file-changes.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";
import type { Entry } from "./action-list.ts";
import {
  fileListOf,
  fileNameAround,
  isNavigationField,
  selectedFileNames,
  shownFolder,
  statOf,
  valueIn,
} from "./chosen-path.ts";
import type { RecorderContext } from "./context.ts";
import { DrawnFiles } from "./drawn-files.ts";
import { findAgain, type Scene, scopeOf } from "./scene.ts";

interface OpenDialog extends FileDialog {
  nameField?: Element;
  /** If the desktop's portal shows the dialog: the granted window that it is for. */
  portalOwner?: Subject;
  /** A portal shows other dialogs too. */
  choosesFile: boolean;
  /** The times at which the dialog was first read, as `performance.now()` and as a date. */
  seenAt: number;
  seenOn: Date;
}

const CANCEL_BUTTON = /^(cancel|close|no|取消|否)$/;

function isIn({ origin }: Entry, { id }: WindowInfo): boolean {
  return origin?.scene.window.id === id;
}

function keysOf({ tool, step }: Entry): unknown {
  return tool === "gui_press" ? step.arguments!.keys : undefined;
}

function cancels(entry: Entry): boolean {
  const element = entry.origin?.element;
  return keysOf(entry) === "Escape" ||
    element?.role === "button" && CANCEL_BUTTON.test(plainName(element.name));
}

function accepts(entry: Entry): boolean {
  const { tool, step, origin } = entry;
  if (keysOf(entry) === "Enter") {
    const focused = descendants(origin!.scene.root).findLast(({ states }) => states.includes("focused"));
    return focused?.role !== "button" || ACCEPT_BUTTON.test(plainName(focused.name));
  }
  if (tool !== "gui_click") return false;
  const { role, name, isDefault } = origin!.element!;
  return role === "button" ? isDefault || ACCEPT_BUTTON.test(plainName(name)) : step.arguments!.count === 2;
}

function isAboutReplacing({ origin }: Entry): boolean {
  return origin?.scene.window.kind === "dialog" && findReplaceButton(origin.scene.root) !== undefined;
}

/** Whether the step sets something that `chooseFile` does not, such as the type of the file. */
function setsOption({ tool, origin }: Entry): boolean {
  const { scene, element } = origin ?? {};
  if (tool === "gui_element") return element!.role === "button";
  return (tool === "gui_fill" || tool === "gui_select") && !isNavigationField(scene!, element!);
}

/** A menu or one of these keys may have renamed or deleted a file. */
function mayChangeFiles(entry: Entry): boolean {
  return entry.tool === "gui_menu" || entry.tool === "gui_drag" || /^F2$|Delete$/.test(String(keysOf(entry)));
}

function movesInText(entry: Entry): boolean {
  return entry.origin?.element?.role === "textbox" ||
    /^(Control|Meta)\+[al]$|^(Home|End)$/.test(String(keysOf(entry)));
}

/** Returns the field's text after the step `previous`, or `undefined` if the scene was read too early to tell. */
function textOfField(scene: Scene, field?: Element, previous?: Entry): string | undefined {
  const typed = String(previous?.step.arguments?.value);
  if (previous?.tool === "gui_fill" && previous.origin?.element?.id === field?.id) return typed;
  const text = valueIn(scene, field);
  return previous?.tool === "gui_type" && !text.includes(typed) ? undefined : text;
}

export class FileDialogs {
  readonly #drawnFiles: DrawnFiles;
  #open?: OpenDialog;
  /** The last `chooseFile`, after which a program may still ask about replacing the file or change its title. */
  #chosen?: { action: Entry; name: string; titles: string[]; isOpen: boolean };

  constructor(private readonly context: RecorderContext, private readonly cwd: string) {
    this.#drawnFiles = new DrawnFiles(context.desktop);
  }

  /** The first of the entries that may still be replaced. */
  get pending(): Entry | undefined {
    const open = this.#open;
    return open && this.context.actions.items.find(({ at }) => at > open.seenAt);
  }

  /** `windows` are the granted windows, and `scene` is the new scene. */
  async observe(deadline: Deadline, windows: WindowInfo[], scene?: Scene): Promise<void> {
    const open = this.#open;
    if (open && !windows.some(({ id }) => id === open.window.id)) {
      if (open.choosesFile) await this.#replaceSteps(deadline, open);
      this.#followChoice(windows, scene);
      this.finish();
    }
    this.#followChoice(windows, scene);
    if (scene) await this.#recognise(deadline, scene);
    const isUndescribed = this.#open?.choosesFile && this.#open.window.id === scene?.window.id &&
      !fileListOf(scene);
    if (isUndescribed) await this.#drawnFiles.remember(deadline, scene!);
  }

  async #recognise(deadline: Deadline, scene: Scene): Promise<void> {
    if (this.#open && (this.#open.choosesFile || this.#open.window.id !== scene.window.id)) return;
    const { desktop, scenes } = this.context;
    const { window, root } = scene;
    const owner = scenes.portalOwnerOf(window, scene.windows);
    if (window.kind !== "dialog" && !owner) return;
    const dialog = await fileDialogIn(desktop, deadline, window, root);
    if (!dialog && !owner) return;
    this.#open = {
      ...dialog,
      window,
      choosesFile: dialog !== undefined,
      portalOwner: owner && { target: windowTargetAmong(owner, scene.windows) },
      nameField: await findNameField(desktop, deadline, root),
      seenAt: this.#open?.seenAt ?? performance.now(),
      seenOn: new Date(),
    };
  }

  /** Stops following the dialog. No step may stay that names the portal, because that is not granted. */
  finish(): void {
    const { actions } = this.context;
    const { portalOwner, window } = this.#open ?? {};
    this.#open = undefined;
    if (!portalOwner) return;
    const inPortal = actions.items.filter(({ step }) => step.subjects?.[0].target.pid === window!.pid);
    const first = inPortal.find(({ step }) => !step.check);
    actions.remove(...inPortal.filter((entry) => entry !== first));
    if (first) actions.omit(first, "input to a dialog of the desktop, other than the choice of one file");
  }

  async #replaceSteps(deadline: Deadline, dialog: OpenDialog): Promise<void> {
    const { actions } = this.context;
    const entries = actions.items.filter(({ at }) => at > dialog.seenAt);
    const last = entries.findLast((entry) => isIn(entry, dialog.window));
    const isClosedByFrame = entries.some(({ tool, step }) =>
      tool === "gui_window" && step.arguments!.action === "close"
    );
    if (!last || cancels(last) || isClosedByFrame) return;
    const before = entries.slice(0, entries.indexOf(last));
    const steps = before.filter(({ step }) => !step.check);
    const isPlain = steps.every((entry) =>
      isAboutReplacing(entry) || isIn(entry, dialog.window) && !mayChangeFiles(entry)
    );
    const path = isPlain && accepts(last) ? await this.#pathChosen(deadline, dialog, last, steps) : undefined;
    if (path === undefined) {
      const why =
        "the chosen file could not be told, so the steps in this dialog depend on the folder that it opens in";
      if (last.tool) actions.addDoubt(last, why);
      return;
    }
    actions.remove(...before.filter((entry) => entry.step.check || !setsOption(entry)));
    this.#addChoice(dialog, last, path);
  }

  /** `accept` is the step that closed the dialog, and `steps` are the ones before it. */
  async #pathChosen(
    deadline: Deadline,
    dialog: OpenDialog,
    accept: Entry,
    steps: Entry[],
  ): Promise<string | undefined> {
    const { scene } = accept.origin!;
    const previous = steps.at(-1);
    // A scene from before the last click may show another folder or another selection.
    const lastCommand = steps.findLast(({ tool }) => tool !== "gui_fill" && tool !== "gui_type");
    if (lastCommand && lastCommand.at > scene.startedAt && !movesInText(lastCommand)) return undefined;
    const field = dialog.nameField && findAgain(scene, dialog.nameField) ||
      descendants(scene.root).find(({ role, states }) => role === "textbox" && states.includes("focused"));
    const text = textOfField(scene, field, previous);
    if (text === undefined) return undefined;
    const folder = shownFolder(scene, this.cwd, field);
    const name = await this.#nameChosen(deadline, { accept, previous, folder, text });
    if (name === undefined || !isAbsolute(name) && folder === undefined) return undefined;
    const path = resolve(folder ?? "", name);
    const isPossible = dialog.purpose === "save"
      ? statOf(dirname(path)) && !statOf(path)?.isDirectory
      : statOf(path);
    return isPossible ? path : undefined;
  }

  /** Returns a name or a path, which is empty if the folder itself was chosen. `text` is that of the field for a name. */
  async #nameChosen(
    deadline: Deadline,
    { accept, previous, folder, text }: { accept: Entry; previous?: Entry; folder?: string; text: string },
  ): Promise<string | undefined> {
    const { scene, element } = accept.origin!;
    const isDoubleClick = element !== undefined && element.role !== "button";
    if (text && !isDoubleClick) return withHome(text);
    if (!fileListOf(scene)) {
      const click = isDoubleClick ? accept : previous;
      const position = click?.tool === "gui_click" ? click.step.subjects![0].position : undefined;
      const isOnList = position && click!.origin!.element === click!.origin!.scene.root &&
        (isDoubleClick || !click!.step.arguments!.count) && !String(click!.step.arguments!.modifiers);
      if (!isOnList || folder === undefined) return undefined;
      return await this.#drawnFiles.nameAt(deadline, click!.origin!.scene, position, folder);
    }
    if (isDoubleClick) return fileNameAround(scene, element);
    const [selected = "", second] = selectedFileNames(scene);
    return second === undefined ? selected : undefined;
  }

  #addChoice({ purpose, window, seenOn, portalOwner }: OpenDialog, accept: Entry, path: string): void {
    const { actions } = this.context;
    const { scene } = accept.origin!;
    const folder = dirname(path);
    const isNew = (entry: string): boolean => (statOf(entry)?.birthtime ?? new Date(0)) > seenOn;
    if (isNew(folder)) {
      const step = { change: true, arguments: { path: this.#forScript(folder) } };
      actions.items.splice(actions.items.indexOf(accept), 0, { tool: "fs_mkdir", step, at: accept.at });
    }
    actions.change(
      accept,
      "gui_choose_file",
      { path: this.#forScript(path), purpose },
      portalOwner ?? scopeOf(scene),
    );
    const replaces = purpose !== "open" && statOf(path)?.isFile && !isNew(path);
    accept.step.risk = replaces ? OVERWRITE_RISK.reason : undefined;
    const ownerPid = portalOwner?.target.pid ?? window.pid;
    const titles = scene.windows.filter(({ pid }) => pid === ownerPid).map(({ title }) => title);
    this.#chosen = { action: accept, name: basename(path), titles, isOpen: purpose === "open" };
  }

  /** A path in the working folder is relative, so that the script also runs in a copy of that folder. */
  #forScript(path: string): string {
    const inside = relative(this.cwd, path);
    return inside.split(sep)[0] === ".." || isAbsolute(inside) ? path : inside || ".";
  }

  #followChoice(windows: WindowInfo[], scene?: Scene): void {
    const { actions } = this.context;
    const chosen = this.#chosen;
    if (!chosen) return;
    const later = actions.items.slice(actions.items.indexOf(chosen.action) + 1);
    const steps = later.filter(({ step }) => !step.check);
    const [first] = steps;
    if (first && isAboutReplacing(first)) {
      if (windows.some((window) => isIn(first, window))) return;
      this.#takeAnswer(chosen.action, later, first.origin!.scene);
    } else if (!first) {
      // A program may load the file after its dialog has closed. The next step must wait for that.
      const title = scene?.window.title ?? "";
      if (!chosen.isOpen || !title.includes(chosen.name) || chosen.titles.includes(title)) return;
      const target = { ...scopeOf(scene!).target, window: { regex: escapeRegex(chosen.name), flags: "" } };
      actions.add("gui_wait", {}, { target });
    }
    this.#chosen = undefined;
  }

  /** `chooseFile` answers the question about replacing the file with yes, so the person's answer is no step. */
  #takeAnswer(choice: Entry, later: Entry[], { window, root }: Scene): void {
    const { actions } = this.context;
    const answers = later.filter((entry) => isIn(entry, window));
    const answer = answers.at(-1)!;
    const waits = later.filter(({ step }) => step.check && step.subjects![0].target.window === window.title);
    actions.remove(...answers, ...waits);
    choice.step.risk = OVERWRITE_RISK.reason;
    const clicked = answer.origin!.element;
    if (cancels(answer) || clicked && clicked.id !== findReplaceButton(root)?.id) {
      actions.change(choice, "gui_press", { keys: "Escape" });
      choice.step.risk = undefined;
      actions.addOmission("the choice of a file that was then not replaced; the script cancels that dialog");
    } else if (!clicked) {
      actions.addOmission(
        "the keys that answered the question about replacing the file; the script replaces it",
      );
    }
  }
}

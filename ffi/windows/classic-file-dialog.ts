/** Recognises the system's Open and Save dialogs, and their question about replacing a file, in any language. */
import type { Deadline } from "../../core/deadline.ts";
import type { Element } from "../../core/element.ts";
import { baseClass, isDialog } from "./classic-classes.ts";
import { childrenOf, indices, textOf } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { className, parentsOf } from "./handles.ts";
import { readWide, wide } from "./memory.ts";
import { kernel32, user32 } from "./symbols.ts";

type Facts = Pick<Element, "isFileChooser" | "filePurpose" | "fileChooserPart">;

/** Since Windows Vista, the dialogs hold a view of this class, unless a program has asked for the older look. */
export const MODERN_VIEW = "DUIViewWndClassName";
const FILE_VIEW = "SHELLDLL_DefView";
/** The modern Save dialog gives its name field this id. */
const SAVE_NAME_ID = 1001;
const MAX_STRING_ID = 1024;
const MIN_MESSAGE_LENGTH = 8;

function windowsBelow(parent: bigint): bigint[] {
  return childrenOf(parent).flatMap((child) => [child, ...windowsBelow(child)]);
}

function hasId(hwnd: bigint, id: number): boolean {
  return user32().GetDlgCtrlID(hwnd) === id;
}

function chooserFacts(dialog: bigint): Map<bigint, Facts> | undefined {
  if (!isDialog(dialog)) return undefined;
  const all = windowsBelow(dialog);
  const classes = all.map(className);
  const isModern = classes.includes(MODERN_VIEW);
  if (!isModern && !classes.includes(FILE_VIEW)) return undefined;
  const fields = all.filter((hwnd) => user32().IsWindowVisible(hwnd) && baseClass(hwnd) === "edit");
  const isInControl = (id: number) => (hwnd: bigint): boolean =>
    hasId([hwnd, ...parentsOf(hwnd)].at(-2)!, id);
  const inComboBox = fields.find(isInControl(WIN.cmb13));
  const plain = inComboBox ?? fields.find(isInControl(WIN.edt1));
  const ofSaveDialog = plain
    ? undefined
    : fields.find((hwnd) =>
      hasId(hwnd, SAVE_NAME_ID) && parentsOf(hwnd).some((parent) => className(parent) === "FloatNotifySink")
    );
  const name = plain ?? ofSaveDialog;
  const accept = childrenOf(dialog).find((hwnd) => hasId(hwnd, WIN.IDOK));
  if (!name || !accept) return undefined;
  const facts: Facts = { isFileChooser: true, fileChooserPart: "name" };
  // The older dialogs have the same controls for both purposes.
  if (ofSaveDialog) facts.filePurpose = "save";
  else if (isModern && inComboBox) facts.filePurpose = "open";
  return new Map([[name, facts], [accept, { fileChooserPart: "accept" }]]);
}

let libraryMessages: RegExp[] | undefined;

/** Whether the text is one of the dialog library's own messages, in the user's display language. */
function isLibraryMessage(text: string): boolean {
  if (!libraryMessages) {
    const library = kernel32().LoadLibraryExW(wide("comdlg32.dll"), 0n, WIN.LOAD_LIBRARY_AS_DATAFILE);
    libraryMessages = indices(0, library ? MAX_STRING_ID : 0)
      .map((id) => readWide(512, (bytes, capacity) => user32().LoadStringW(library, id, bytes, capacity)))
      .map((format) => format.split(/%(?:s|1(?:!\w+!)?)/))
      .filter((pieces) => pieces.join("").length >= MIN_MESSAGE_LENGTH)
      .map((pieces) => new RegExp(`^${pieces.map(RegExp.escape).join(".*")}$`, "s"));
  }
  return libraryMessages.some((message) => message.test(text));
}

/**
 * About a file that exists, the library asks only one question with Yes and No. A question of the program's own,
 * such as one about losing data, has another text and is left to the user.
 */
function replaceFacts(deadline: Deadline, box: bigint): Map<bigint, Facts> | undefined {
  if (!isDialog(box)) return undefined;
  const controls = childrenOf(box);
  const yes = controls.find((hwnd) => hasId(hwnd, WIN.IDYES));
  if (!yes || !controls.some((hwnd) => hasId(hwnd, WIN.IDNO))) return undefined;
  if (!chooserFacts(user32().GetWindow(box, WIN.GW_OWNER))) return undefined;
  const asks = controls.some((hwnd) =>
    baseClass(hwnd) === "static" && isLibraryMessage(textOf(deadline, hwnd))
  );
  return asks ? new Map([[yes, { fileChooserPart: "replace" }]]) : undefined;
}

/** Returns what is known of the controls of a top-level window, by their handles. Most windows have none. */
export function fileDialogFacts(deadline: Deadline, top: bigint): Map<bigint, Facts> {
  return chooserFacts(top) ?? replaceFacts(deadline, top) ?? new Map();
}

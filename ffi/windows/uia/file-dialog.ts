/** Names the parts of the system's Open and Save dialogs by their ids, which are the same in every language. */
import { descendants, type Element } from "../../../core/element.ts";
import { DIALOG_CLASS } from "../classic-classes.ts";
import { MODERN_VIEW } from "../classic-file-dialog.ts";
import { asString, type Node } from "./node.ts";

/** Only the Save dialog of Windows Vista and later has this element, which holds its name field. */
const SAVE_NAME_HOST = "FileNameControlHost";
/** The name field of the Open dialog, and of both older dialogs. */
const NAME_FIELDS = ["1148", "1152"];
const ACCEPT_BUTTON = "1";
/** Yes in a task dialog. A message box is not marked, since a program asks its own questions with those. */
const YES_BUTTON = "CommandButton_6";

type Marks = Pick<Element, "isFileChooser" | "filePurpose" | "fileChooserPart">;

function hasId({ facts }: Node, ...ids: string[]): boolean {
  return ids.includes(asString(facts.AutomationId));
}

/** Returns the facts to add to the elements of a window. `belongsToChooser` says that a file dialog owns the window. */
export function fileDialogMarks(root: Node, belongsToChooser: boolean): Map<Node, Marks> {
  const marks = new Map<Node, Marks>();
  if (root.facts.ClassName !== DIALOG_CLASS) return marks;
  const nodes = descendants(root);
  const button = (id: string): Node | undefined =>
    nodes.find((node) => node.role === "button" && hasId(node, id));
  const fields = nodes.filter(({ role }) => role === "textbox");
  const saveField = fields.find(({ parent }) => hasId(parent!, SAVE_NAME_HOST));
  const field = saveField ?? fields.find((node) => hasId(node, ...NAME_FIELDS));
  const [accept, yes] = [button(ACCEPT_BUTTON), button(YES_BUTTON)];
  const isVistaStyle = nodes.some(({ facts }) => facts.ClassName === MODERN_VIEW);
  const listsFiles = isVistaStyle || nodes.some(({ role }) => role === "list" || role === "table");
  if (field && accept && listsFiles) {
    const purpose = saveField ? "save" : "open";
    marks.set(root, { isFileChooser: true, filePurpose: isVistaStyle ? purpose : undefined });
    marks.set(field, { fileChooserPart: "name" });
    marks.set(accept, { fileChooserPart: "accept" });
  } else if (yes && belongsToChooser) marks.set(yes, { fileChooserPart: "replace" });
  return marks;
}

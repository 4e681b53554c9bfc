/** Recognises the Open and Save panels and their parts by identifiers, which are the same in every language. */
import type { Element } from "../../core/element.ts";
import { programOf } from "./processes.ts";

/** This service draws a panel for an app, and may own the panel's window. Each app has its own copy. */
const SERVICE = "com.apple.appkit.xpc.openAndSavePanelService";
const GO_TO_FOLDER = "GoToWindow";
const PURPOSES = new Map<string, Element["filePurpose"]>([["open-panel", "open"], ["save-panel", "save"]]);
const PARTS = new Map<string, Element["fileChooserPart"]>([
  ["saveAsNameTextField", "name"],
  ["OKButton", "accept"],
  ["CancelButton", "cancel"],
  ["where popup", "folder"],
  ["PathTextField", "path"],
]);

export function isPanelService(pid: number): boolean {
  return programOf(pid).names[0] === SERVICE;
}

export function isFilePanel(identifier: string): boolean {
  return PURPOSES.has(identifier);
}

/** Returns what an element is to a file panel, from its own identifier and from that of its window. */
export function panelFacts(identifier: string, windowIdentifier: string): Partial<Element> {
  if (!isFilePanel(windowIdentifier) && windowIdentifier !== GO_TO_FOLDER) return {};
  const [filePurpose, fileChooserPart] = [PURPOSES.get(identifier), PARTS.get(identifier)];
  if (filePurpose) return { isFileChooser: true, filePurpose, hasGoToFolder: true };
  // A panel names no default button, although Enter presses one.
  if (fileChooserPart === "accept") return { fileChooserPart, isDefault: true };
  return fileChooserPart ? { fileChooserPart } : {};
}

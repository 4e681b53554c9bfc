/** Edit and RichEdit controls: their text, their selection, and the number of one that has an up-down control. */
import type { Deadline } from "../../core/deadline.ts";
import type { Details } from "../../core/element.ts";
import { baseClass, isDialog } from "./classic-classes.ts";
import { childrenOf, textOf, type Traits, valueOf } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { className, hasStyle, parentsOf, rootOf } from "./handles.ts";
import { wide } from "./memory.ts";
import { sendAndWait, sendMessage } from "./messages.ts";
import { TEXT_OFFSET, withRemoteBuffer } from "./remote.ts";
import { user32 } from "./symbols.ts";

/** From richedit.h. A GETTEXTEX struct starts with a size in bytes, flags and a code page. */
const RICH = { EM_GETTEXTEX: 0x45e, GT_SELECTION: 2, CP_UNICODE: 1200 };
const LINE_END = /\r\n?/g;
/** The characters that take two bytes in the code pages of East Asia start here. */
const DOUBLE_BYTE = /[^\0-\u2e7f]/;

function isRich(hwnd: bigint): boolean {
  return baseClass(hwnd) === "richedit";
}

/**
 * Returns the text as the control counts its positions, or `undefined` if that is not known. A RichEdit control
 * after version 1 counts a line end as one character, and an ANSI Edit control may count bytes.
 */
function countedText(deadline: Deadline, hwnd: bigint): string | undefined {
  const text = textOf(deadline, hwnd, Infinity);
  if (isRich(hwnd)) return className(hwnd).toLowerCase() === "richedit" ? text : text.replace(LINE_END, "\r");
  return !user32().IsWindowUnicode(hwnd) && DOUBLE_BYTE.test(text) ? undefined : text;
}

function selectionOf(deadline: Deadline, hwnd: bigint): [start: number, end: number] {
  // Windows copies both numbers back from the other program.
  const range = new Uint32Array(new ArrayBuffer(8));
  const start = Deno.UnsafePointer.value(Deno.UnsafePointer.of(range));
  sendMessage(deadline, hwnd, WIN.EM_GETSEL, start, new Uint8Array(range.buffer, 4));
  return [range[0], range[1]];
}

function selectedText(deadline: Deadline, hwnd: bigint): string | undefined {
  const [start, end] = selectionOf(deadline, hwnd);
  if (start === end) return "";
  if (!isRich(hwnd)) return countedText(deadline, hwnd)?.slice(start, end).replace(LINE_END, "\n");
  // Pictures, tables and hidden text shift the positions, so the control itself is asked for the text.
  const bytes = 2 * (end - start + 1);
  return withRemoteBuffer(hwnd, (buffer) => {
    buffer.write(new Uint8Array(Uint32Array.of(bytes, RICH.GT_SELECTION, RICH.CP_UNICODE).buffer));
    buffer.send(deadline, hwnd, RICH.EM_GETTEXTEX, buffer.address, buffer.textAddress);
    return buffer.readText(buffer.textAddress, end - start).replace(LINE_END, "\n");
  }, TEXT_OFFSET + bytes);
}

function select(deadline: Deadline, hwnd: bigint, start: number, end: number): Promise<boolean> {
  sendMessage(deadline, hwnd, WIN.EM_SETSEL, start, end);
  return sendAndWait(deadline, hwnd, WIN.EM_SCROLLCARET);
}

function selectPhrase(
  deadline: Deadline,
  hwnd: bigint,
  { phrase, occurrence }: { phrase: string; occurrence: number },
): Promise<boolean> | false {
  const pattern = new RegExp(phrase.split("\n").map(RegExp.escape).join("(?:\\r\\n?|\\n)"), "g");
  const match = countedText(deadline, hwnd)?.matchAll(pattern).drop(occurrence).next().value;
  return match ? select(deadline, hwnd, match.index, match.index + match[0].length) : false;
}

/** Returns the up-down control whose arrows change this field. */
function upDownOf(deadline: Deadline, hwnd: bigint): bigint | undefined {
  return childrenOf(parentsOf(hwnd)[0]).find((sibling) =>
    baseClass(sibling) === "msctls_updown32" &&
    BigInt(sendMessage(deadline, sibling, WIN.UDM_GETBUDDY) >>> 0) === hwnd
  );
}

/** The range of an up-down control counts only if that control itself writes the field's number. */
function rangeOf(deadline: Deadline, upDown: bigint, shown = ""): Details["range"] {
  const isDecimal = hasStyle(upDown, WIN.UDS_SETBUDDYINT) &&
    sendMessage(deadline, upDown, WIN.UDM_GETBASE) === 10;
  const digits = shown.replace(/[\s,.'’](?=\d{3}\b)/g, "");
  if (!isDecimal) return undefined;
  // The control's own position is kept within the limits, so the field's number comes first.
  const now = /^-?\d+$/.test(digits) ? Number(digits) : sendMessage(deadline, upDown, WIN.UDM_GETPOS32);
  const limits = withRemoteBuffer(upDown, (buffer) => {
    buffer.send(deadline, upDown, WIN.UDM_GETRANGE32, buffer.address, buffer.address + 4n);
    return new Int32Array(buffer.read(8).buffer);
  });
  // The arrows of a control whose lower limit is the greater one work the other way round.
  return { min: Math.min(...limits), max: Math.max(...limits), now };
}

/** Whether the control is a multi-line field that leaves Enter to its dialog's default button. */
export function passesEnter(hwnd: bigint): boolean {
  return ["edit", "richedit"].includes(baseClass(hwnd)) && hasStyle(hwnd, WIN.ES_MULTILINE) &&
    !hasStyle(hwnd, WIN.ES_WANTRETURN) && isDialog(rootOf(hwnd));
}

export function describeEdit(deadline: Deadline, hwnd: bigint): Traits {
  const [password, readonly, multiline] = [WIN.ES_PASSWORD, WIN.ES_READONLY, WIN.ES_MULTILINE].map((bit) =>
    hasStyle(hwnd, bit)
  );
  const length = (): number =>
    sendMessage(deadline, hwnd, password ? WIN.EM_LINELENGTH : WIN.WM_GETTEXTLENGTH);
  // Unlike WM_SETTEXT, EM_REPLACESEL counts as a change by the user, and respects the field's length limit.
  function setText({ text }: { text: string }): boolean {
    sendMessage(deadline, hwnd, WIN.EM_SETSEL, 0, -1);
    sendMessage(deadline, hwnd, WIN.EM_REPLACESEL, 1, wide(text.replaceAll("\n", "\r\n")));
    return true;
  }
  const actions: Traits["actions"] = {
    caretToEnd: () => select(deadline, hwnd, length(), length()),
    // Before version 6 of the common controls, an Edit control does not know Ctrl+A.
    selectAll: () => select(deadline, hwnd, 0, -1),
  };
  if (!readonly) actions.setText = setText;
  if (!password) actions.selectText = (action) => selectPhrase(deadline, hwnd, action);
  const upDown = multiline ? undefined : upDownOf(deadline, hwnd);
  if (upDown && !readonly && hasStyle(upDown, WIN.UDS_SETBUDDYINT)) {
    actions.setNumber = ({ value }) =>
      Number.isInteger(value) && sendAndWait(deadline, upDown, WIN.UDM_SETPOS32, 0, value);
  }
  const facts: Traits["facts"] = upDown ? { secondRole: "textbox" } : {};
  if (passesEnter(hwnd)) facts.passesEnter = true;
  return {
    role: upDown ? "spinbutton" : "textbox",
    states: [readonly ? "readonly" : "editable", password && "password", multiline && "multiline"],
    facts,
    value(maxLength) {
      if (password) return { value: "•".repeat(Math.min(maxLength, length())) };
      const details = valueOf(deadline, hwnd, maxLength);
      return upDown && !details.valueCut
        ? { ...details, range: rangeOf(deadline, upDown, details.value) }
        : details;
    },
    selectedText: () => password ? undefined : selectedText(deadline, hwnd),
    actions,
  };
}

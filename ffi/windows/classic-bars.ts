/** Toolbars and status bars. */
import type { Deadline } from "../../core/deadline.ts";
import { indices, mnemonicOf, type Part, textOf, type Traits, withoutMnemonic } from "./classic-part.ts";
import { WIN } from "./constants.ts";
import { Struct } from "./memory.ts";
import { sendMessage } from "./messages.ts";
import {
  MAX_ITEM_TEXT,
  remoteBounds,
  type RemoteRequest,
  remoteStruct,
  TEXT_OFFSET,
  withRemoteBuffer,
} from "./remote.ts";

/** Extra room for a text, which may grow after its length was read. */
const SPARE_BYTES = 8192;

/** Reads a text by a message that takes no limit for it. */
function readUnlimited(deadline: Deadline, { hwnd, message, index }: RemoteRequest, length: number): string {
  if (length <= 0) return "";
  return withRemoteBuffer(hwnd, (buffer) => {
    buffer.write(new Uint8Array());
    buffer.send(deadline, hwnd, message, index, buffer.textAddress);
    return buffer.readText(buffer.textAddress);
  }, TEXT_OFFSET + 2 * length + SPARE_BYTES);
}

function tooltipOf(deadline: Deadline, toolbar: bigint, command: number): string {
  const tooltips = BigInt(sendMessage(deadline, toolbar, WIN.TB_GETTOOLTIPS) >>> 0);
  if (!tooltips) return "";
  return withRemoteBuffer(tooltips, (buffer) => {
    const layout = buffer.layoutOf("TTTOOLINFOW");
    // Before version 6, the common controls refuse a struct that includes the last field.
    const [cbSize] = layout.fields.lpReserved;
    buffer.write(
      new Struct(layout, { cbSize, hwnd: toolbar, uId: command, lpszText: buffer.textAddress }).bytes,
    );
    buffer.send(deadline, tooltips, WIN.TTM_GETTEXTW, MAX_ITEM_TEXT);
    return buffer.readText(buffer.textAddress);
  });
}

/** A button that shows only a picture is named by its tooltip. */
function describeToolbarButton(deadline: Deadline, hwnd: bigint, index: number): Part | undefined {
  const { result, field } = remoteStruct(deadline, { hwnd, message: WIN.TB_GETBUTTON, index }, "TBBUTTON");
  const [command, state, style] = ["idCommand", "fsState", "fsStyle"].map(field);
  if (!result || style & WIN.BTNS_SEP || state & WIN.TBSTATE_HIDDEN) return undefined;
  const length = sendMessage(deadline, hwnd, WIN.TB_GETBUTTONTEXTW, command);
  const text = readUnlimited(deadline, { hwnd, message: WIN.TB_GETBUTTONTEXTW, index: command }, length);
  const isLiteral = !!(style & WIN.BTNS_NOPREFIX);
  const checked = !!(state & WIN.TBSTATE_CHECKED);
  return {
    hwnd,
    item: `${index}.${command}`,
    commandId: command,
    role: "button",
    name: (isLiteral ? text : withoutMnemonic(text)) || tooltipOf(deadline, hwnd, command),
    states: [
      !(state & WIN.TBSTATE_ENABLED) && "disabled",
      (checked || !!(style & WIN.BTNS_CHECK)) && "checkable",
      checked && "checked",
      !!(state & WIN.TBSTATE_INDETERMINATE) && "mixed",
    ],
    shortcuts: isLiteral ? [] : mnemonicOf(text),
    reread: (later) => describeToolbarButton(later, hwnd, index),
    bounds: () => remoteBounds(deadline, { hwnd, message: WIN.TB_GETITEMRECT, index }),
  };
}

export function describeToolbar(deadline: Deadline, hwnd: bigint): Traits {
  return {
    role: "toolbar",
    name: textOf(deadline, hwnd),
    items: () => ({
      parts: indices(0, sendMessage(deadline, hwnd, WIN.TB_BUTTONCOUNT)).flatMap((index) =>
        describeToolbarButton(deadline, hwnd, index) ?? []
      ),
    }),
  };
}

function describeStatusPart(deadline: Deadline, hwnd: bigint, index: number): Part | undefined {
  const typeAndLength = sendMessage(deadline, hwnd, WIN.SB_GETTEXTLENGTHW, index);
  if (typeAndLength >>> 16 & WIN.SBT_OWNERDRAW) return undefined;
  // Tabs align the text within its part.
  const name = readUnlimited(deadline, { hwnd, message: WIN.SB_GETTEXTW, index }, typeAndLength & 0xffff)
    .trim();
  if (!name) return undefined;
  return {
    hwnd,
    item: `${index}`,
    role: "text",
    name,
    states: [],
    reread: (later) => describeStatusPart(later, hwnd, index),
    bounds: () => remoteBounds(deadline, { hwnd, message: WIN.SB_GETRECT, index }),
  };
}

/** A status bar with one part is named by its text. One with more has a text for each. */
export function describeStatusBar(deadline: Deadline, hwnd: bigint): Traits {
  const count = sendMessage(deadline, hwnd, WIN.SB_ISSIMPLE)
    ? 1
    : sendMessage(deadline, hwnd, WIN.SB_GETPARTS);
  if (count <= 1) return { role: "status", name: textOf(deadline, hwnd) };
  return {
    role: "status",
    items: () => ({
      parts: indices(0, count).flatMap((index) => describeStatusPart(deadline, hwnd, index) ?? []),
    }),
  };
}

/** Waits for a call that changes something, and that may not return while a dialog which it opened is up. */
import type { Deadline } from "../../../core/deadline.ts";
import { AgentError, type ErrorCode } from "../../../core/errors.ts";
import { inputStateOf, threadOf } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { BUSY, hex, isFailure, isGone } from "./com.ts";
import { HRESULT } from "./constants.ts";

const POLL_MS = 20;

/** The results that mean that the call had no effect. */
const REFUSALS: number[] = [
  HRESULT.UIA_E_ELEMENTNOTENABLED,
  HRESULT.UIA_E_NOTSUPPORTED,
  HRESULT.UIA_E_INVALIDOPERATION,
  HRESULT.E_NOTIMPL,
  HRESULT.E_INVALIDARG,
  HRESULT.E_ACCESSDENIED,
  ...BUSY,
];

/**
 * Returns the signs that a dialog or menu is open. They are read from the window manager, since the program
 * may not answer meanwhile.
 */
function dialogSigns(window: bigint): boolean[] {
  const [thread, foreground] = [threadOf(window), user32().GetForegroundWindow()];
  if (!thread) return [];
  return [
    !user32().IsWindowEnabled(window),
    foreground !== window && threadOf(foreground) === thread,
    inputStateOf(window).grabbed,
  ];
}

function unconfirmedError(reason: string, code?: ErrorCode): AgentError {
  return new AgentError({
    goal: "confirm the action",
    found: `it was sent, but ${reason}`,
    hint: "Look before you repeat it.",
    code,
  });
}

/**
 * Calls `send` exactly once, and waits until it returns or opens a dialog. Returns false if the program
 * refused. `stillExists` asks the program for the element.
 */
export async function runCommand(
  deadline: Deadline,
  window: bigint,
  { send, stillExists }: { send(): Promise<number>; stillExists(): boolean },
): Promise<boolean> {
  const before = dialogSigns(window);
  const reply = send();
  let result: number | undefined;
  do {
    result = await deadline.child(POLL_MS).race(reply);
    if (result === undefined && dialogSigns(window).some((sign, index) => sign && !before[index])) {
      return true;
    }
  } while (result === undefined && deadline.remaining());
  if (result === undefined || result === HRESULT.UIA_E_TIMEOUT) {
    throw unconfirmedError("its program does not answer", "timeout");
  }
  if (!isFailure(result)) return true;
  if (REFUSALS.includes(result)) return false;
  // This number also says that an event could not be delivered. Qt passes that on after it has done the action.
  if (result === HRESULT.UIA_E_ELEMENTNOTAVAILABLE && stillExists()) return true;
  // Some controls are meant to close their window.
  if (isGone(result) && !user32().IsWindow(window)) return true;
  throw unconfirmedError(isGone(result) ? "the element has gone" : `its program answered ${hex(result)}`);
}

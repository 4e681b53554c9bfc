/** Waits for a call that changes something, and that may not return while a dialog which it opened is up. */
import type { Deadline } from "../../../core/deadline.ts";
import { AgentError } from "../../../core/errors.ts";
import { inputOf, threadOf } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { failed, hex, isGone } from "./com.ts";
import { HRESULT } from "./constants.ts";

const LOOK_MS = 20;

/** These say that nothing was done. */
const REFUSALS: number[] = [
  HRESULT.UIA_E_ELEMENTNOTENABLED,
  HRESULT.UIA_E_NOTSUPPORTED,
  HRESULT.UIA_E_INVALIDOPERATION,
  HRESULT.E_NOTIMPL,
  HRESULT.E_INVALIDARG,
  HRESULT.E_ACCESSDENIED,
];

/** The signs of a dialog or menu. They come from the window manager, as the program may not answer meanwhile. */
function signsOf(window: bigint): boolean[] {
  const [thread, front] = [threadOf(window), user32().GetForegroundWindow()];
  if (!thread) return [];
  return [
    !user32().IsWindowEnabled(window),
    front !== window && threadOf(front) === thread,
    inputOf(window).grabbed,
  ];
}

/** Makes the call once, whatever comes of it. False if the program refused. */
export async function command(
  deadline: Deadline,
  window: bigint,
  send: () => Promise<number>,
): Promise<boolean> {
  const before = signsOf(window);
  const reply = send();
  let result: number | undefined;
  do {
    result = await deadline.child(LOOK_MS).race(reply);
    if (result === undefined && signsOf(window).some((sign, index) => sign && !before[index])) return true;
  } while (result === undefined && deadline.remaining());
  const unsure = (cause: string): string =>
    `Cannot confirm the action: it was sent, but ${cause}. Look before you repeat it.`;
  if (result === undefined || result === HRESULT.UIA_E_TIMEOUT) {
    throw new AgentError(unsure("its program does not answer"), "timeout");
  }
  if (!failed(result)) return true;
  if (REFUSALS.includes(result)) return false;
  // Closing the window is what some controls are for.
  if (isGone(result) && !user32().IsWindow(window)) return true;
  throw new AgentError(
    unsure(isGone(result) ? "the element has gone" : `its program answered ${hex(result)}`),
  );
}

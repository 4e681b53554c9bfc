/** Waits for a call that changes something, and that may not return while a dialog which it opened is up. */
import { byDeadline, type Context, timeLeft, within } from "../../../base/context.ts";
import { AgentError } from "../../../base/errors.ts";
import { failed, hex, isGone } from "./com.ts";
import { ENUM, HRESULT, LAYOUT } from "./constants.ts";
import { user } from "./symbols.ts";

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
  const { size, flags } = LAYOUT.GUITHREADINFO;
  const info = new Uint32Array(size / 4).fill(size, 0, 1);
  const thread = user().GetWindowThreadProcessId(window, null);
  if (!thread) return [];
  user().GetGUIThreadInfo(thread, info);
  return [
    !user().IsWindowEnabled(window),
    user().GetLastActivePopup(window) !== window,
    !!(info[flags / 4] & ENUM.GUI_INMENUMODE),
  ];
}

/** Makes the call once, whatever comes of it. False if the program refused. */
export async function command(
  context: Context,
  window: bigint,
  send: () => Promise<number>,
): Promise<boolean> {
  const before = signsOf(window);
  const reply = send();
  let result: number | undefined;
  do {
    result = await byDeadline(within(context, LOOK_MS), reply);
    if (result === undefined && signsOf(window).some((sign, index) => sign && !before[index])) return true;
  } while (result === undefined && timeLeft(context));
  const unsure = (cause: string): string =>
    `Cannot confirm the action: it was sent, but ${cause}. Look before you repeat it.`;
  if (result === undefined || result === HRESULT.UIA_E_TIMEOUT) {
    throw new AgentError(unsure("its program does not answer"), "timeout");
  }
  if (!failed(result)) return true;
  if (REFUSALS.includes(result)) return false;
  // Closing the window is what some controls are for.
  if (isGone(result) && !user().IsWindow(window)) return true;
  throw new AgentError(
    unsure(isGone(result) ? "the element has gone" : `its program answered ${hex(result)}`),
  );
}

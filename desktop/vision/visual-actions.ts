/** Operates controls that were found by vision, and confirms the result from their pixels. */
import type { ActionResult } from "../../core/action.ts";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { withMargin } from "../../core/geometry.ts";
import { parseChord, toTypableText, withKeysHeld } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Frame } from "../../vision/image.ts";
import { textOfPhrases, withoutArrow } from "../../vision/scene.ts";
import type { Desktop } from "../desktop.ts";
import { focus, type Recipient, sendKeys } from "../keyboard.ts";
import { describeElement, type Match } from "../match.ts";
import type { Outcome } from "../outcome.ts";
import { typeText } from "../typing.ts";
import { captureRegion } from "./capture-region.ts";
import { FocusWatch } from "./focus-watch.ts";
import { framesDiffer } from "./still.ts";
import { type Fit, fitOfEnd, fitOfWhole, UNKNOWN_TO_OCR } from "./text-by-ocr.ts";

/**
 * Selects from the end of the text to its start. Ctrl+A does not select in Tk, and would select a whole sheet
 * that only looks like a field. Swing's one-line fields know the first chord alone, and text areas need the
 * second.
 */
const SELECT_TO_START = Deno.build.os === "darwin"
  ? ["Meta+Shift+ArrowUp"]
  : ["Shift+Home", "Control+Shift+Home"];

/** Captures the control without its border. Returns `undefined` if it is no longer on the screen. */
async function captureInside(
  desktop: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<Frame | undefined> {
  const { surface: surfaceId, box } = desktop.vision.locationOf(element.id)!;
  const surface = (await desktop.windows(deadline)).find(({ id }) => id === surfaceId);
  if (!surface) return undefined;
  const capture = await captureRegion(desktop, deadline, { surface, part: withMargin(box, -1) });
  return capture?.frame;
}

/** Waits until `findMismatch`, which says what is wrong with the control's pixels, returns `undefined`. */
async function confirmPixels(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  findMismatch: (frame: Frame) => Promise<string | undefined> | string | undefined,
): Promise<void> {
  const readBackDeadline = deadline.child(deadline.waits.readBackByOcr);
  await desktop.waitFor(readBackDeadline, `confirm that it worked to ${goal}`, async () => {
    const frame = await captureInside(desktop, readBackDeadline, match);
    const mismatch = frame ? await findMismatch(frame) : "it has gone since";
    if (mismatch) {
      return new NotYet(mismatch, {
        hint: "The control dropped or changed the text, or OCR cannot read it.",
      });
    }
  });
}

/** Waits until OCR reads the value in the control. Only an exact reading confirms the action. */
export async function confirmShown(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { goal, value, secret, fitOf = fitOfWhole }: {
    goal: string;
    value: string;
    secret?: boolean;
    fitOf?: typeof fitOfWhole;
  },
): Promise<ActionResult["effect"]> {
  const { role, states } = match.element;
  const reader = await desktop.vision.ocrReader();
  let fit: Fit | undefined;
  await confirmPixels(desktop, deadline, match, goal, async (frame) => {
    const ocrText = states.includes("multiline")
      ? textOfPhrases(await reader.read(frame, deadline.signal))
      : await reader.readLine(frame, deadline.signal);
    fit = fitOf(value, role === "button" ? withoutArrow(ocrText) : ocrText);
    if (!fit) return secret ? "it reads as another text" : `it reads ${quote(ocrText)}`;
  });
  return fit === "exact" ? "confirmed" : "sent";
}

/**
 * Types into the field, which has the focus. OCR reads neither the dots of a password nor every script, so
 * for those a change of the pixels must show that the keys arrived.
 */
async function typeWatchingPixels(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { goal, text }: { goal: string; text: string },
): Promise<NotYet | undefined> {
  const isPassword = match.element.states.includes("password");
  const graphemes = [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
  const pieces: { text: string; isWatched: boolean }[] = [];
  for (const grapheme of graphemes) {
    const isWatched = isPassword || UNKNOWN_TO_OCR.test(grapheme);
    const last = pieces.at(-1);
    if (last && (isPassword || !isWatched && !last.isWatched)) last.text += grapheme;
    else pieces.push({ text: grapheme, isWatched });
  }
  const focusWatch = new FocusWatch(desktop, deadline, match);
  for (const [index, piece] of pieces.entries()) {
    const before = piece.isWatched ? await captureInside(desktop, deadline, match) : undefined;
    const typed = await typeText(
      desktop,
      deadline,
      { window: match.window, mustHaveFocus: true },
      piece.text,
      { fills: true, focusWatch },
    );
    if (typed instanceof NotYet) {
      if (index === 0) return typed;
      throw new AgentError({ goal: "finish typing", ...typed.reason() });
    }
    if (!before) continue;
    await confirmPixels(
      desktop,
      deadline,
      match,
      goal,
      (frame) => framesDiffer(before, frame) ? undefined : "nothing shows in it for what was typed",
    );
  }
}

export async function fillVisually(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  value: string,
  { secret }: { secret: boolean },
): Promise<Outcome> {
  const { element, window } = match;
  const goal = `fill ${describeElement(element)}`;
  if (value.includes("\t") || value.includes("\n") && !element.states.includes("multiline")) {
    throw new AgentError({
      goal,
      found: "it is typed into, and a tab or a line end would leave it",
      hint: "Use type.",
      toolHint: "Use gui_type.",
    });
  }
  const text = toTypableText(value);
  const notTyped = await desktop.exclusive(deadline, async () => {
    const notFocused = await focus(desktop, deadline, match);
    if (notFocused) return notFocused;
    const clearKeys = [...SELECT_TO_START, "Backspace"].flatMap((chord) => withKeysHeld(parseChord(chord)));
    const notCleared = await sendKeys(desktop, deadline, { window, mustHaveFocus: true }, clearKeys);
    return notCleared ?? await typeWatchingPixels(desktop, deadline, match, { goal, text });
  });
  if (notTyped) return notTyped;
  if (value && element.states.includes("password")) return { effect: "sent", route: "keyboard" };
  return { effect: await confirmShown(desktop, deadline, match, { goal, value, secret }), route: "keyboard" };
}

/** Types at the end of a field, and reads that end back if the text stays in the field and can be read. */
export async function typeVisually(
  desktop: Desktop,
  deadline: Deadline,
  recipient: Recipient & Match,
  text: string,
  { secret }: { secret: boolean },
): Promise<Outcome> {
  const focusWatch = new FocusWatch(desktop, deadline, recipient);
  const typed = await typeText(desktop, deadline, recipient, text, { secret, focusWatch });
  const { role, states } = recipient.element;
  const isReadable = role === "textbox" && !states.includes("password") && text.trim() !== "" &&
    !/[\t\n]/.test(text);
  if (typed instanceof NotYet || !isReadable) return typed;
  const goal = `type into ${describeElement(recipient.element)}`;
  return {
    ...typed,
    effect: await confirmShown(desktop, deadline, recipient, { goal, value: text, secret, fitOf: fitOfEnd }),
  };
}

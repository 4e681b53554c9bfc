/** Operates controls that were found by vision, and confirms the result from their pixels. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { withMargin } from "../../core/geometry.ts";
import { parseChord, toTypableText, withKeysHeld } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Frame } from "../../vision/image.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { textOfPhrases, withoutArrow } from "../../vision/scene.ts";
import type { Desktop } from "../desktop.ts";
import type { Outcome } from "../outcome.ts";
import { focus, sendKeys, typeText } from "../keyboard.ts";
import { describeElement, type Match } from "../match.ts";
import { captureRegion } from "./capture-region.ts";
import { framesDiffer } from "./still.ts";

/** Of a text that is longer than its field, more than this many characters of its end must show. */
const MIN_SHOWN_LENGTH = 8;
/** OCR may misread one in this many characters. */
const CHARACTERS_PER_MISREAD = 8;
/** Selects from the end of the text to its start, since Ctrl+A does not select in Tk. */
const SELECT_ALL = Deno.build.os === "darwin" ? "Mod+A" : "Control+Shift+Home";
const CARET_AS_LETTER = /[|lI\])!]$/;
const PRINTABLE_ASCII = /^[\x20-\x7e\n]*$/;

/** Programs drop or add characters but replace none, so a few replaced characters are mistakes of OCR. */
function readsAs(text: string, ocrText: string): boolean {
  if (matchesOcrText(text, ocrText)) return true;
  const misread = [...ocrText.toLowerCase()].filter((char, index) => char !== text[index]?.toLowerCase());
  return text.length === ocrText.length && misread.length <= text.length / CHARACTERS_PER_MISREAD;
}

/** Whether `ocrText` is the end of a text that has scrolled. Its first one or two letters may be cut. */
function readsAsEndOf(text: string, ocrText: string): boolean {
  if (ocrText.length <= MIN_SHOWN_LENGTH || ocrText.length >= text.length) return false;
  return [1, 2].some((cut) => readsAs(text.slice(cut - ocrText.length), ocrText.slice(cut)));
}

function showsValue(value: string, ocrText: string): boolean {
  const withoutSpace = (text: string): string => text.replace(/\s+/g, "");
  const expected = withoutSpace(value);
  const reading = withoutSpace(ocrText);
  // OCR may take the caret for a last letter.
  const readings = [reading, reading.replace(CARET_AS_LETTER, "")];
  return readings.some((text) => readsAs(expected, text) || readsAsEndOf(expected, text));
}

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
    if (mismatch) return new NotYet(mismatch, { hint: "Look before you repeat it." });
  });
}

/** Waits until OCR reads the value in the control. */
export async function confirmShown(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  value: string,
): Promise<void> {
  const { role, states } = match.element;
  const reader = await desktop.vision.ocrReader();
  await confirmPixels(desktop, deadline, match, goal, async (frame) => {
    const ocrText = states.includes("multiline")
      ? textOfPhrases(await reader.read(frame, deadline.signal))
      : await reader.readLine(frame, deadline.signal);
    const shownText = role === "button" ? withoutArrow(ocrText) : ocrText;
    return showsValue(value, shownText) ? undefined : `it reads ${quote(ocrText)}`;
  });
}

export async function fillVisually(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  value: string,
): Promise<Outcome> {
  const { element, window } = match;
  const goal = `fill ${describeElement(element)}`;
  if (value.includes("\t") || value.includes("\n") && !element.states.includes("multiline")) {
    throw new AgentError({
      goal,
      found: "it is typed into, and a tab or a line end would leave it",
      hint: "Use type.",
    });
  }
  const text = toTypableText(value);
  let emptyFrame: Frame | undefined;
  const notTyped = await desktop.exclusive(deadline, async () => {
    const notFocused = await focus(desktop, deadline, match);
    if (notFocused) return notFocused;
    const clearKeys = [SELECT_ALL, "Backspace"].flatMap((chord) => withKeysHeld(parseChord(chord)));
    const notCleared = await sendKeys(desktop, deadline, { window }, clearKeys);
    if (notCleared) return notCleared;
    emptyFrame = await captureInside(desktop, deadline, match);
    return await typeText(desktop, deadline, { window }, text);
  });
  if (notTyped) return notTyped;
  const readable = !element.states.includes("password") && PRINTABLE_ASCII.test(value);
  if (readable || !value) {
    await confirmShown(desktop, deadline, match, goal, value);
  } else {
    // OCR reads neither the dots of a password nor every script, so only a change of the pixels is confirmed.
    await confirmPixels(desktop, deadline, match, goal, (frame) => {
      const changed = emptyFrame !== undefined && framesDiffer(emptyFrame, frame);
      return changed ? undefined : "nothing shows in it";
    });
  }
  return { effect: "confirmed", route: "keyboard" };
}

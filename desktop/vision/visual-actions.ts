/** Operates controls that are known only by sight, and looks whether it worked. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { grown } from "../../core/geometry.ts";
import { holding, parseChord, typable } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Frame } from "../../vision/image.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { textOfPhrases, withoutArrow } from "../../vision/scene.ts";
import type { Desktop } from "../desktop.ts";
import type { Outcome } from "../element-actions.ts";
import { focus, sendKeys, typeText } from "../keyboard.ts";
import { describeElement, type Match } from "../locate.ts";
import { captureRegion } from "./capture-region.ts";
import { differs } from "./still.ts";

/** Of a text that is longer than its field, at least this much of its end must show. */
const MIN_SHOWN = 8;
/** From the end of the text, since Ctrl+A does not select in Tk. */
const SELECT_ALL = Deno.build.os === "darwin" ? "Mod+A" : "Control+Shift+Home";

/** Programs drop or add characters, but swap none. So a few that differ are OCR's fault. */
function readsAs(text: string, read: string): boolean {
  const swapped = [...read.toLowerCase()].filter((char, at) => char !== text[at]?.toLowerCase());
  return matchesOcrText(text, read) ||
    text.length === read.length && swapped.length <= text.length / MIN_SHOWN;
}

/** A caret may read as a stroke, and the first letter of a scrolled text may be cut. */
function showsValue(value: string, read: string): boolean {
  const tidy = (text: string): string => text.replace(/\s+/g, "");
  const whole = tidy(value);
  return [tidy(read), tidy(read).replace(/[|lI\])!]$/, "")].some((shown) =>
    readsAs(whole, shown) ||
    shown.length > MIN_SHOWN && shown.length < whole.length &&
      [1, 2].some((cut) => readsAs(whole.slice(cut - shown.length), shown.slice(cut)))
  );
}

async function insideOf(
  desktop: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<Frame | undefined> {
  const { surface: id, box } = desktop.vision.placeOf(element.id)!;
  const surface = (await desktop.windows(deadline)).find((one) => one.id === id);
  return surface && (await captureRegion(desktop, deadline, { surface, part: grown(box, -1) }))?.frame;
}

/** Waits until the control's pixels pass `judge`, which says what is wrong with them. */
async function confirm(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { goal, judge }: { goal: string; judge(now: Frame): Promise<string | false> | string | false },
): Promise<void> {
  const brief = deadline.child(deadline.waits.readBackByOcr);
  await desktop.waitFor(brief, `confirm that it worked to ${goal}`, async () => {
    const now = await insideOf(desktop, brief, match);
    const wrong = now ? await judge(now) : "it has gone since";
    return wrong && new NotYet(wrong, { hint: "Look before you repeat it." });
  });
}

export async function confirmShown(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  value: string,
): Promise<void> {
  const reader = await desktop.vision.reader();
  await confirm(desktop, deadline, match, {
    goal,
    async judge(now) {
      const read = match.element.states.includes("multiline")
        ? textOfPhrases(await reader.read(now, deadline.signal))
        : await reader.readLine(now, deadline.signal);
      return !showsValue(value, match.element.role === "button" ? withoutArrow(read) : read) &&
        `it reads ${quote(read)}`;
    },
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
  const text = typable(value);
  let emptied: Frame | undefined;
  const hindered = await desktop.exclusive(deadline, async () => {
    const clear = [SELECT_ALL, "Backspace"].flatMap((chord) => holding(parseChord(chord)));
    const missed = await focus(desktop, deadline, match) ??
      await sendKeys(desktop, deadline, { window }, clear);
    if (missed) return missed;
    emptied = await insideOf(desktop, deadline, match);
    return await typeText(desktop, deadline, { window }, text);
  });
  if (hindered) return hindered;
  // OCR reads neither dots nor every script. Of those, only that something arrived can be seen.
  if (!value || !element.states.includes("password") && /^[\x20-\x7e\n]*$/.test(value)) {
    await confirmShown(desktop, deadline, match, goal, value);
  } else {
    await confirm(desktop, deadline, match, {
      goal,
      judge: (now) => !(emptied && differs(emptied, now)) && "nothing shows in it",
    });
  }
  return { route: "keyboard" };
}

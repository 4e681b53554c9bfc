/** Sets the number of a spin button or a slider, and ends with real keys, which the program takes as an edit. */

import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details } from "../core/element.ts";
import { AgentError, succeedsInTime } from "../core/errors.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { fill, type FillOptions } from "./fill.ts";
import { hasFocus } from "./focus.ts";
import { focus, sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome } from "./outcome.ts";
import { perform, supports } from "./perform.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { scrollIntoView } from "./reach.ts";
import { readBack } from "./read-back.ts";

const MAX_NUMBER_LENGTH = 100;
const MAX_KEY_STEPS = 2000;

class NumberControl {
  readonly goal: string;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly match: Match,
    private readonly wanted: number,
  ) {
    this.goal = `set ${describeElement(match.element)} to ${wanted}`;
  }

  async read(): Promise<Details> {
    const { id } = this.match.element;
    const [details] = await this.desktop.driver.inspect(this.deadline, [id], { value: MAX_NUMBER_LENGTH });
    return details ?? {};
  }

  set(): Promise<Outcome> {
    return perform(this.desktop, this.deadline, this.match, { kind: "setNumber", value: this.wanted });
  }

  confirm(): Promise<void> {
    return readBack(this.desktop, this.deadline, this.match, this.goal, (details) => {
      if (this.#isWanted(details)) return undefined;
      return new NotYet(`it is at ${details.value}`, {
        hint: "The program changed the number. Choose one that its steps and rules allow.",
      });
    });
  }

  /** Types the number. A spin button may take it only on leaving, so it is then set or entered as well. */
  async type(shown: string): Promise<Outcome> {
    const hasDecimalComma = /\d,\d{1,2}(?!\d)/.test(shown);
    const text = hasDecimalComma ? String(this.wanted).replace(".", ",") : String(this.wanted);
    const typed = await fill(this.desktop, this.deadline, this.match, text);
    if (typed instanceof NotYet) return typed;
    if (await this.#comesTo((details) => this.#isWanted(details), 0)) return typed;
    if (await supports(this.desktop, this.deadline, this.match, "setNumber")) await this.set();
    else await this.#press("Enter");
    return typed;
  }

  /** Sets a slider, and then moves it one step away and back with the arrow keys. */
  async slide({ min, max }: { min: number; max: number }): Promise<Outcome> {
    const { desktop, deadline, match, wanted } = this;
    const notFocused = await supports(desktop, deadline, match, "focus")
      ? await focus(desktop, deadline, match)
      : await this.#clickTrack((wanted - min) / (max - min || 1));
    if (notFocused) return notFocused;
    if (!await supports(desktop, deadline, match, "setNumber")) return await this.#step();
    const outcome = await this.set();
    if (outcome instanceof NotYet || !await hasFocus(desktop, deadline, match.element)) return outcome;
    await this.confirm();

    const [away, back] = wanted - min > max - wanted
      ? ["ArrowLeft", "ArrowRight"]
      : ["ArrowRight", "ArrowLeft"];
    const notPressed = await this.#press(away);
    if (notPressed) return notPressed;
    const hasMoved = await this.#comesTo((details) => !this.#isWanted(details), deadline.waits.keyEcho);
    if (hasMoved) await this.#press(back);
    // A step that ends at a limit of the range does not lead back to the same number.
    if (!await this.#comesTo((details) => this.#isWanted(details), deadline.waits.keyEcho)) {
      return await this.set();
    }
    return { ...outcome, route: "keyboard" };
  }

  /** A slider of GTK 4 takes the focus only from a click, which is made near the wanted number. */
  async #clickTrack(share: number): Promise<NotYet | undefined> {
    const { desktop, deadline, match } = this;
    if (match.window.positionUnknown || await hasFocus(desktop, deadline, match.element)) return undefined;
    const details = await scrollIntoView(desktop, deadline, match);
    if (details instanceof NotYet) return details;
    if (!details.bounds) return undefined;
    const { x, y, width, height } = details.bounds;
    // The track ends about half of the slider's thickness before each end.
    const margin = Math.min(width, height) / 2;
    const along = (length: number): number => Math.floor(margin + share * (length - 2 * margin));
    const position = { x: along(width), y: along(height) };
    const target = { ...match, position, judgedAt: { x: x + position.x, y: y + position.y } };
    const notClicked = await withPointer(desktop, deadline, target, (point) => clickEvents(point, {}));
    if (notClicked) return notClicked;
    await desktop.waitFor(deadline.child(deadline.waits.takeFocus), this.goal, async () => {
      if (!await hasFocus(desktop, deadline, match.element)) return new NotYet("it does not take the focus");
    });
  }

  #press(key: string, times = 1): Promise<NotYet | undefined> {
    const events = Array.from({ length: times }, () => withKeysHeld([key])).flat();
    return sendKeys(this.desktop, this.deadline, { ...this.match, mustHaveFocus: true }, events);
  }

  /** Moves a slider that cannot be set with its keys: in large steps first, and then in small ones. */
  async #step(): Promise<Outcome> {
    const now = async (): Promise<number> => (await this.read()).range?.now ?? this.wanted;
    for (const [up, down] of [["PageUp", "PageDown"], ["ArrowUp", "ArrowDown"]]) {
      const before = await now();
      if (before === this.wanted) break;
      const notPressed = await this.#press(before < this.wanted ? up : down);
      if (notPressed) return notPressed;
      await this.#comesTo(({ range }) => range?.now !== before, this.deadline.waits.keyEcho);
      const reached = await now();
      const steps = Math.trunc((this.wanted - reached) / Math.abs(reached - before));
      if (!steps || !(Math.abs(steps) <= MAX_KEY_STEPS)) continue;
      await this.#press(steps > 0 ? up : down, Math.abs(steps));
      const expected = reached + steps * Math.abs(reached - before);
      await this.#comesTo(({ range }) => range?.now === expected, this.deadline.waits.readBack);
    }
    return { effect: "sent", route: "keyboard" };
  }

  #isWanted({ range }: Details): boolean {
    const tolerance = 1e-6 * Math.max(1, Math.abs(this.wanted));
    return range !== undefined && Math.abs(range.now - this.wanted) <= tolerance;
  }

  async #comesTo(condition: (details: Details) => boolean, ms: number): Promise<boolean> {
    return await succeedsInTime(this.desktop.waitFor(
      this.deadline.child(ms),
      this.goal,
      async () => condition(await this.read()) ? undefined : new NotYet("its number has not changed yet"),
    ));
  }
}

export async function setNumber(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  wanted: number,
  { via }: FillOptions = {},
): Promise<Outcome> {
  const control = new NumberControl(desktop, deadline, match, wanted);
  const { goal } = control;
  const { role } = match.element;
  const { range, value = "" } = await control.read();
  const isEditable = [match.element, ...descendants(match.element)].some(({ states }) =>
    states.includes("editable")
  );
  const isTypedInto = role === "spinbutton" && isEditable && via !== "accessibility";
  // A spin button of a web page may have no limits, which it reports as an empty range.
  const hasRange = range !== undefined && range.min < range.max;
  if (isTypedInto && !hasRange) return await fill(desktop, deadline, match, String(wanted));
  if (!range) {
    throw new AgentError({
      goal,
      found: "it holds no number",
      hint: "Use fill or select.",
      toolHint: "Give gui_fill a text, or use gui_select.",
    });
  }
  if (!hasRange && range.min === 0) {
    throw new AgentError({
      goal,
      found: "it cannot be typed into, and states no range",
      hint: "If it is a part of a date or a time, fill the whole field around it.",
    });
  }
  if (wanted < range.min || wanted > range.max) {
    throw new AgentError({ goal, found: `it takes ${range.min} to ${range.max}` });
  }
  const outcome = via === "accessibility"
    ? await control.set()
    : await desktop.exclusive(deadline, () => isTypedInto ? control.type(value) : control.slide(range));
  if (outcome instanceof NotYet) return outcome;
  await control.confirm();
  return confirmed(outcome);
}

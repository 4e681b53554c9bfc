/** Wraps a driver so that all input which goes through it is counted in `Deadline.sent`. */
import type { Driver } from "../core/driver.ts";
import type { ActionKind } from "../core/element.ts";
import { factsOf, NoAnswer } from "../core/errors.ts";
import { isModifier } from "../core/keys.ts";

const PREPARING_ACTIONS: ReadonlySet<ActionKind> = new Set(["focus", "reveal", "caretToEnd", "selectAll"]);

/** Calls `record` with the result. After an error it is called without one, unless nothing can have been sent. */
async function recording<T>(sending: Promise<T>, record: (result?: T) => void): Promise<T> {
  try {
    const result = await sending;
    record(result);
    return result;
  } catch (error) {
    const { sent, code } = factsOf(error);
    const nothingSent = sent === false || code === "gone" || error instanceof NoAnswer;
    if (!nothingSent) record();
    throw error;
  }
}

export function recordingSentInput(driver: Driver): Driver {
  return {
    ...driver,
    input: (deadline, events, window) =>
      recording(driver.input(deadline, events, window), () => {
        for (const event of events) {
          if (event.kind === "button" && event.down) deadline.sent.add("click");
          if (event.kind === "key" && event.down && !isModifier(event.key)) deadline.sent.add("key");
        }
      }),
    type: (deadline, text, window) =>
      recording(
        driver.type(deadline, text, window),
        (length = text.length) => deadline.sent.add("character", [...text.slice(0, length)].length),
      ),
    perform: (deadline, element, action) =>
      recording(driver.perform(deadline, element, action), (accepted = true) => {
        if (accepted && !PREPARING_ACTIONS.has(action.kind)) deadline.sent.add("action");
      }),
    changeWindow: (deadline, window, change) =>
      recording(driver.changeWindow(deadline, window, change), () => {
        if (change.kind !== "activate") deadline.sent.add("request");
      }),
  };
}

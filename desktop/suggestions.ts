import type { Driver, Input } from "../core/driver.ts";

/** These keys edit a text or move through its suggestions, and open no menu. */
const KEYS_WITHIN_FIELD = /^(Arrow\w+|Backspace|Delete|Home|End)$/;

function leavesField(event: Input): boolean {
  if (event.kind === "key") return event.down && !KEYS_WITHIN_FIELD.test(event.key);
  return event.kind === "button" && event.down;
}

/**
 * Remembers that the last input was text typed into a field. A popup that is open then is the field's list of
 * suggestions, and not a menu that the caller has opened on purpose.
 */
export class Suggestions {
  typedInto?: { pid: number; field: string };

  /** Returns a driver that forgets the field at any other input. */
  wrapDriver(driver: Driver): Driver {
    return {
      ...driver,
      input: (deadline, events, window) => {
        if (events.some(leavesField)) this.typedInto = undefined;
        return driver.input(deadline, events, window);
      },
      perform: (deadline, element, action) => {
        if (action.kind === "click" || action.kind === "expand") this.typedInto = undefined;
        return driver.perform(deadline, element, action);
      },
    };
  }
}

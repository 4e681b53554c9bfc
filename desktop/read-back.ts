/** Reads a control again after an action, until it shows what was asked. */
import type { Deadline } from "../core/deadline.ts";
import type { Details, Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";

/** The most characters that are filled into a field or read from it. */
export const MAX_TEXT = 4_000_000;
/** A browser takes seconds to report a change of thousands of lines. */
const MS_PER_CHARACTER = 0.3;
const MAX_QUOTED_LENGTH = 120;
const CONTEXT_LENGTH = 30;

/** Returns `undefined` if the element is gone or holds no text. */
export async function readShownText(
  { driver }: Desktop,
  deadline: Deadline,
  { id }: Element,
): Promise<string | undefined> {
  const [details] = await driver.inspect(deadline, [id], { value: MAX_TEXT });
  return details?.value;
}

/**
 * Reads the element's states and value again and again, until `check` no longer returns `NotYet`. The wait
 * grows with `textLength`, the number of characters that the program has had to remove and to add.
 */
export async function readBack(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  goal: string,
  check: (details: Details) => NotYet | undefined | Promise<NotYet | undefined>,
  textLength = 0,
): Promise<void> {
  await desktop.waitFor(
    deadline.child(deadline.waits.readBack + textLength * MS_PER_CHARACTER),
    goal,
    async () => {
      const [details] = await desktop.driver.inspect(deadline, [match.element.id], {
        states: true,
        value: MAX_TEXT,
      });
      if (!details) {
        throw new AgentError({
          goal: `confirm that it worked to ${goal}`,
          found: "it has gone since",
          code: "gone",
        });
      }
      return await check(details);
    },
  );
}

/**
 * Describes a field's text for an error. Of a secret only the length is told, because a part of it would not
 * be masked. Of a long text, the part is shown where it should have had `wanted`.
 */
export function describeContent(
  field: Element,
  shown: string,
  { secret, wanted }: { secret: boolean; wanted: string },
): string {
  if (secret || field.states.includes("password")) return `${[...shown].length} characters`;
  if (shown.length <= MAX_QUOTED_LENGTH) return quote(shown, Infinity);
  let index = 0;
  while (index < shown.length && shown[index] === wanted[index]) index++;
  const start = index > 0 ? Math.max(0, index - CONTEXT_LENGTH) : shown.length - MAX_QUOTED_LENGTH;
  const excerpt = quote(shown.slice(start, start + MAX_QUOTED_LENGTH).toWellFormed(), Infinity);
  return `${shown.length} characters, with ${excerpt} from position ${start + 1}`;
}

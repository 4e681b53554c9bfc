/**
 * Stands in for a result, or a part of one, that a resumed run does not have. A script that never looks at it
 * goes on, and one that does gets an error in place of a made-up value.
 */
import { AgentError } from "./errors.ts";

const KEY = "\0unknown";

/** The form in which the host sends it. `action` is the summary of the call. */
export function unknownResult(action: string): object {
  return { [KEY]: action };
}

function refuse(action: string): never {
  throw new AgentError({
    goal: `use the result of an action that the resumed run took as done (${action})`,
    found: "the journal does not have it",
    hint: "Start the script anew.",
  });
}

/** Makes a result that is unknown, or its unknown fields, throw when they are read. */
export function guardUnknown(result: unknown): unknown {
  if (result === null || typeof result !== "object" || Array.isArray(result) || ArrayBuffer.isView(result)) {
    return result;
  }
  const actionOf = (value: unknown): string | undefined => Object(value)[KEY];
  const action = actionOf(result);
  if (action !== undefined) {
    const read = (): never => refuse(action);
    // `await` asks every value for `then`.
    return new Proxy({}, { get: (_, key) => key === "then" ? undefined : read(), has: read, ownKeys: read });
  }
  for (const [name, value] of Object.entries(result)) {
    const action = actionOf(value);
    if (action !== undefined) Object.defineProperty(result, name, { get: () => refuse(action) });
  }
  return result;
}

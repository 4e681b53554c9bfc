/** Reads and selects text through the Text pattern. */
import { type Com, unlessRefused } from "./com.ts";
import { ENUM, HRESULT } from "./constants.ts";
import { patternOf, type Remote } from "./node.ts";
import { takeString } from "./variant.ts";

type Range = Com<"IUIAutomationTextRange">;

const { TextPatternRangeEndpoint_Start: START, TextPatternRangeEndpoint_End: END } = ENUM;
const NO_LIMIT = -1;

/** Programs end their lines with CR, LF or both. */
export function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function textOf(range: Range, maxLength = NO_LIMIT): string {
  return withPlainLineEnds(takeString((out) => range.call("GetText", maxLength, out)));
}

function wholeRange(remote: Remote): Range | undefined {
  using pattern = patternOf(remote, "Text");
  return unlessRefused(() => pattern?.get("IUIAutomationTextRange", "get_DocumentRange"));
}

/** Returns more than `maxLength` characters if the text has more. */
export function documentText(remote: Remote, maxLength: number): string | undefined {
  using range = wholeRange(remote);
  // A line end may take two characters in the control.
  return range && unlessRefused(() => textOf(range, 2 * maxLength + 2));
}

export function selectedText(remote: Remote): string | undefined {
  using pattern = patternOf(remote, "Text");
  return pattern && unlessRefused(() => {
    using ranges = pattern.get("IUIAutomationTextRangeArray", "GetSelection");
    const length = new Int32Array(1);
    ranges?.call("get_Length", length);
    return Array.from({ length: length[0] }, (_, index) => {
      using range = ranges!.get("IUIAutomationTextRange", "GetElement", index);
      return range ? textOf(range) : "";
    }).join("\n");
  });
}

/**
 * Returns the range of the text's first `length` characters. Each program has its own idea of a character, and many
 * lack `FindText`, so the number of steps is searched for by the length of the text that they cover.
 */
function rangeUpTo(whole: Range, length: number): Range {
  function rangeOfSteps(steps: number): Range {
    using references = new DisposableStack();
    const range = references.use(whole.get("IUIAutomationTextRange", "Clone")!);
    range.call("MoveEndpointByRange", END, whole, START);
    if (steps) range.call("MoveEndpointByUnit", END, ENUM.TextUnit_Character, steps, new Int32Array(1));
    references.move();
    return range;
  }
  // A line end may take two steps.
  let [low, high] = [0, 2 * length];
  while (low < high) {
    const steps = (low + high) >> 1;
    using range = rangeOfSteps(steps);
    const covered = textOf(range).length;
    if (covered <= length) low = steps + 1;
    else high = steps;
  }
  using beyond = rangeOfSteps(low);
  return rangeOfSteps(textOf(beyond).length > length ? low - 1 : low);
}

function rangeOfPhrase(whole: Range, phrase: string, occurrence: number): Range | undefined {
  const pieces = textOf(whole).split(phrase);
  if (occurrence >= pieces.length - 1) return undefined;
  const start = pieces.slice(0, occurrence + 1).join(phrase).length;
  using before = rangeUpTo(whole, start);
  using range = rangeUpTo(whole, start + phrase.length);
  range.call("MoveEndpointByRange", START, before, END);
  return textOf(range) === phrase ? range.copy() : undefined;
}

/** Each of these functions returns the HRESULT of the call that changes the selection. */
export async function selectPhrase(remote: Remote, phrase: string, occurrence: number): Promise<number> {
  using whole = wholeRange(remote);
  using range = whole && unlessRefused(() => rangeOfPhrase(whole, phrase, occurrence));
  return await range?.callAsync("Select") ?? HRESULT.UIA_E_NOTSUPPORTED;
}

export async function selectAll(remote: Remote): Promise<number> {
  using range = wholeRange(remote);
  return await range?.callAsync("Select") ?? HRESULT.UIA_E_NOTSUPPORTED;
}

export async function caretToEnd(remote: Remote): Promise<number> {
  using range = wholeRange(remote);
  range?.call("MoveEndpointByRange", START, range, END);
  return await range?.callAsync("Select") ?? HRESULT.UIA_E_NOTSUPPORTED;
}

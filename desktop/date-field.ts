/**
 * Reads and fills a web page's field for a date or a time. Such a field has a spin button for each part, in the
 * order and the language of its user. Its value is written as in ISO 8601: `2031-06-24`, `14:30`, or both.
 */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { focus, sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";

type Unit = "year" | "month" | "day" | "hour" | "minute" | "second" | "period";

interface Segment {
  unit: Unit;
  element: Element;
  /** What the segment shows, or `undefined` while it shows its placeholder. */
  text?: string;
}

const ISO_VALUE =
  /^(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)?(?:(?:^|[T ])(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?)?$/;
/** Each unit with what stands before it in a value, and with an example. */
const FORMAT: [Unit, string, string][] = [
  ["year", "", "2031"],
  ["month", "-", "06"],
  ["day", "-", "24"],
  ["hour", "T", "14"],
  ["minute", ":", "30"],
  ["second", ":", "00"],
];

/** Firefox gives a segment no range, so there its English name must tell the greatest number that it takes. */
const MAX_BY_NAME: [RegExp, number][] = [
  [/^year/i, 9999],
  [/^month/i, 12],
  [/^day/i, 31],
  [/^hour/i, 23],
  [/^(minute|second)/i, 59],
  [/^am\/pm/i, 2],
];

function maxOf({ name }: Element, details: Details | undefined): number | undefined {
  return details?.range?.max || MAX_BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
}

/** The greatest number that a segment takes tells its unit. */
function unitsOf(maxima: number[]): Unit[] {
  const hasDate = maxima.some((max) => max > 1000);
  const units: Unit[] = [];
  for (const max of maxima) {
    if (max > 1000) units.push("year");
    else if (max === 59) units.push(units.includes("minute") ? "second" : "minute");
    else if (max >= 28) units.push("day");
    else if (max < 11) units.push("period");
    else units.push(max === 12 && hasDate && !units.includes("month") ? "month" : "hour");
  }
  return units;
}

/** Returns `undefined` if it is not known what the segments stand for. */
async function readSegments(
  { driver }: Desktop,
  deadline: Deadline,
  field: Element,
): Promise<Segment[] | undefined> {
  const elements = descendants(field).filter(({ role }) => role === "spinbutton" || role === "textbox");
  const details = await driver.inspect(deadline, elements.map(({ id }) => id), { value: 20 });
  const maxima = elements.map((element, index) => maxOf(element, details[index]) ?? 0);
  const units = unitsOf(maxima);
  if (!units.length || maxima.includes(0) || new Set(units).size < units.length) return undefined;
  return units.map((unit, index) => {
    const { value = "" } = details[index] ?? {};
    const isSet = (unit === "period" ? /^[AP]/i : /^\d\d+$/).test(value);
    return { unit, element: elements[index], text: isSet ? value : undefined };
  });
}

function formatted(segments: Segment[], textOf: (unit: Unit, example: string) => string): string {
  const present = FORMAT.filter(([unit]) => segments.some((segment) => segment.unit === unit));
  return present.map(([unit, before, example], index) => (index ? before : "") + textOf(unit, example)).join(
    "",
  );
}

function valueOfSegments(segments: Segment[]): string {
  if (segments.some(({ text }) => text === undefined)) return "";
  const texts = Object.fromEntries(segments.map(({ unit, text }) => [unit, text!]));
  if (texts.period) texts.hour = String(Number(texts.hour) % 12 + (/^P/i.test(texts.period) ? 12 : 0));
  return formatted(segments, (unit, example) => texts[unit].padStart(example.length, "0"));
}

/** Returns an empty text while a part of the field is empty, as the field's page would get it. */
export async function readDate(
  desktop: Desktop,
  deadline: Deadline,
  field: Element,
): Promise<string | undefined> {
  const segments = await readSegments(desktop, deadline, field);
  return segments && valueOfSegments(segments);
}

/**
 * Returns what each segment is to show, or `undefined` for a segment that is to be empty. Throws unless the
 * value has just the units that the field has.
 */
function textsFor(segments: Segment[], value: string, goal: string): (string | undefined)[] {
  if (!value) return segments.map(() => undefined);
  const parts: Partial<Record<Unit, string>> = { ...ISO_VALUE.exec(value)?.groups };
  if (formatted(segments, (unit) => parts[unit] ?? "?") !== value.replace(" ", "T")) {
    throw new AgentError({
      goal,
      found: `${quote(value)} is not in its format`,
      hint: `Write it like ${formatted(segments, (_, example) => example)}.`,
    });
  }
  if (segments.some(({ unit }) => unit === "period")) {
    parts.period = Number(parts.hour) < 12 ? "a" : "p";
    parts.hour = String(Number(parts.hour) % 12 || 12).padStart(2, "0");
  }
  return segments.map(({ unit }) => parts[unit]);
}

function shows({ unit, text }: Segment, wanted: string | undefined): boolean {
  return (unit === "period" ? text?.[0].toLowerCase() : text) === wanted;
}

/**
 * Backspace makes the browser forget digits that were typed into the segment before. The segment must show
 * its text only after the last key, so "00", which would show after the first zero, is reached from 1.
 */
function keysFor(wanted: string | undefined): string[] {
  return ["Backspace", ...wanted === "00" ? ["1", "ArrowDown"] : wanted ?? ""];
}

export async function fillDate(
  desktop: Desktop,
  deadline: Deadline,
  field: Match,
  value: string,
): Promise<Outcome> {
  const goal = `fill ${describeElement(field.element)}`;
  const read = (): Promise<Segment[] | undefined> => readSegments(desktop, deadline, field.element);
  const segments = await read();
  if (!segments) {
    throw new AgentError({
      goal,
      found: "it is not known which of its parts is which",
      hint: "Type into each of its spin buttons.",
    });
  }
  const texts = textsFor(segments, value, goal);
  const waitUntilHeld = (isHeld: (now: Segment[]) => boolean): Promise<void> =>
    desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      const now = await read();
      if (now && isHeld(now)) return undefined;
      const shown = now?.map(({ text }) => text ?? "--").join(" ") ?? "";
      return new NotYet(`its parts hold ${quote(shown)} instead`, { hint: "Give a date that it allows." });
    });

  return await desktop.exclusive(deadline, async (): Promise<Outcome> => {
    let hasTyped = false;
    for (const [index, { element }] of segments.entries()) {
      const showsText = (now: Segment[]): boolean => shows(now[index], texts[index]);
      if (showsText(await read() ?? segments)) continue;
      const segment = { ...field, element };
      const events = keysFor(texts[index]).flatMap((key) => withKeysHeld([key]));
      const type = async (): Promise<NotYet | undefined> =>
        await focus(desktop, deadline, segment, { keepsCaret: true }) ??
          await sendKeys(desktop, deadline, { ...segment, mustHaveFocus: true }, events);
      const notTyped = hasTyped ? await desktop.waitFor(deadline, goal, type) : await type();
      if (notTyped) return notTyped;
      hasTyped = true;
      // A request to focus the next segment would overtake keys that the page has not taken yet.
      await waitUntilHeld(showsText);
    }
    await waitUntilHeld((now) => now.every((segment, index) => shows(segment, texts[index])));
    return { effect: "confirmed", route: "keyboard" };
  });
}

/** Works out what a person's input would have given the program's model, and judges an action by that. */
import { isDeepStrictEqual } from "node:util";
import type { Report } from "./channel.ts";
import { type Control, controlNamed, CONTROLS, holdsText, MAX_LENGTH } from "./form.ts";
import type { Action } from "./generator.ts";

export const ENDINGS = ["right", "refused", "loud", "wrong"] as const;
export type Ending = typeof ENDINGS[number];

/** What Deskhand said of an action. */
export type Outcome = { ok: true; effect?: string } | { ok: false; sent?: boolean; message: string };

export interface Verdict {
  ending: Ending;
  reason?: string;
}

/** The form between two actions. */
export interface State {
  report: Report;
  /** What each control shows, which the model may not have taken yet. */
  shown: Record<string, string>;
  /** The control whose value the program takes as soon as the focus leaves it. */
  pending?: string;
}

export interface Expectation {
  action: Action;
  before: State;
  after: Omit<State, "report">;
  /** The values that the model may hold afterwards. A control that is not listed keeps its value. */
  values: Record<string, string[]>;
  /** The events that the action adds. */
  events: string[];
  /** The field does not take the whole text, so the action must not be confirmed. */
  dropsText: boolean;
  /** An error is a correct ending. */
  mayFail: boolean;
}

export function initialState(report: Report): State {
  return { report, shown: { ...report.values } };
}

/** The value that the action asks the control to show. */
function askedValue(control: Control, shown: string, { verb, value }: Action): string {
  if (control.way === "command") return shown;
  if (verb === "type") return shown + value;
  if (verb === "press") return value === "Backspace" ? [...shown].slice(0, -1).join("") : shown;
  if (verb === "click" && control.kind === "checkbox") return String(shown !== "true");
  return value;
}

function acceptedValue({ way }: Control, text: string): string {
  if (way === "validator") return text.replace(/\D/g, "");
  return way === "limit" ? text.slice(0, MAX_LENGTH) : text;
}

function eventsOf({ kind }: Control, { verb, value, byRef }: Action): string[] {
  if (kind === "button") return Array(verb === "dblclick" ? 2 : 1).fill("press Save");
  if (kind === "rows") return [`press ${byRef ? "Mark" : "View"} ${value}`];
  if (kind === "menu") return [`menu ${value}`];
  return kind === "list" && verb === "dblclick" ? [`open ${value}`] : [];
}

/**
 * Whether a person's input surely moves the focus to the control. Toolkits differ for menus and tabs, and a
 * person would not touch a control that already shows what is wanted.
 */
function takesFocus({ kind }: Control, { verb }: Action, changes: boolean): boolean {
  if (kind === "menu" || kind === "tabs") return false;
  return changes || ["click", "dblclick", "press", "type"].includes(verb);
}

/** Sight cannot tell a spin button from a field, so `setValue` only types there, as `fill` does. */
export function expectationFor(before: State, action: Action, bySight = false): Expectation {
  const control = controlNamed(action.control);
  const { label } = control;
  const model = before.report.values;
  const asked = askedValue(control, before.shown[label], action);
  const shown = { ...before.shown, [label]: acceptedValue(control, asked) };
  const values: Record<string, string[]> = {};
  const isKey = (key: string): boolean => action.verb === "press" && action.value === key;
  let { pending } = before;

  if (pending && pending !== label) {
    const leaves = takesFocus(control, action, asked !== before.shown[label]);
    values[pending] = leaves ? [shown[pending]] : [model[pending], shown[pending]];
    if (leaves) pending = undefined;
  }
  // Some toolkits take the text that is typed into any spin button only when the focus leaves it.
  const onlyTypes = action.verb === "fill" || bySight && action.verb === "setValue";
  const spinWaits = control.kind === "spin" &&
    (onlyTypes || pending === label && asked === before.shown[label]);
  if ((control.way === "leave" || spinWaits) && !isKey("Tab")) {
    values[label] = [model[label], shown[label]];
    if (model[label] !== shown[label] || !pending) pending = label;
  } else if (label === "Save") {
    const takenOnLeaving = CONTROLS.filter(({ way }) => way === "leave");
    values.Save = [takenOnLeaving.map((each) => shown[each.label]).join("|")];
  } else if (control.way !== "enter" || isKey("Enter")) {
    values[label] = [shown[label]];
    if (pending === label) pending = undefined;
  }

  const dropsText = holdsText(control) && shown[label] !== asked;
  const isDisturbed = action.disturbance !== undefined && action.disturbance.name !== "busy";
  const events = eventsOf(control, action);
  return {
    action,
    before,
    after: { shown, pending },
    values,
    events,
    dropsText,
    mayFail: dropsText || isDisturbed,
  };
}

function show(value: string | string[]): string {
  const json = JSON.stringify(value);
  return json.length > 100 ? `${json.slice(0, 50)}…${json.slice(-30)} (${value.length} long)` : json;
}

function newEvents({ before }: Expectation, report: Report): string[] {
  return report.events.slice(before.report.events.length);
}

/** Says how the model differs from what a person's input would have given. `undefined` if it does not. */
export function mismatchOf(expectation: Expectation, report: Report): string | undefined {
  const events = newEvents(expectation, report);
  if (!isDeepStrictEqual(events, expectation.events)) {
    return `the program got ${show(events)}, not ${show(expectation.events)}`;
  }
  for (const [label, old] of Object.entries(expectation.before.report.values)) {
    const allowed = expectation.values[label] ?? [old];
    const value = report.values[label];
    if (!allowed.includes(value)) {
      return `${label} holds ${show(value)}, not ${allowed.map(show).join(" or ")}`;
    }
  }
}

/** Says what a failed action did beyond a part of its own job. `undefined` if it did nothing else. */
function harmOf(expectation: Expectation, report: Report, sent?: boolean): string | undefined {
  const { before, action, after } = expectation;
  const events = newEvents(expectation, report);
  const changed = Object.keys(report.values).filter((label) =>
    report.values[label] !== before.report.values[label]
  );
  if (sent === false && events.length + changed.length > 0) {
    return `the error says that nothing was sent, but the program got ${show([...events, ...changed])}`;
  }
  if (events.some((event, index) => event !== expectation.events[index])) {
    return `the program got ${show(events)}`;
  }
  const isCommit = (label: string): boolean =>
    label === before.pending && report.values[label] === after.shown[label];
  const stray = changed.find((label) => label !== action.control && !isCommit(label));
  return stray && `${stray} has changed to ${show(report.values[stray])}`;
}

/** Sight cannot always read a field back. There, `effect: "sent"` is a true ending for text that was dropped. */
export function judge(expectation: Expectation, outcome: Outcome, report: Report, bySight = false): Verdict {
  if (!outcome.ok) {
    const harm = harmOf(expectation, report, outcome.sent);
    if (harm) return { ending: "wrong", reason: `${harm}; the error was: ${outcome.message}` };
    return { ending: expectation.mayFail ? "refused" : "loud", reason: outcome.message };
  }
  const mismatch = mismatchOf(expectation, report);
  if (mismatch) return { ending: "wrong", reason: [`success, but ${mismatch}`, ...report.notes].join("; ") };
  if (expectation.dropsText && !(bySight && outcome.effect === "sent")) {
    return { ending: "wrong", reason: "success, but the field dropped characters" };
  }
  return { ending: "right" };
}

/**
 * Goes through a list that describes only the rows near those in view, by scrolling it from its top to its end.
 * Such a list does not tell the index of a row, so each part is joined to the last one where their texts agree.
 */
import { type Deadline, sleep } from "../core/deadline.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { mayScroll, readView, turnWheelOver } from "./fetch-rows.ts";
import { describeElement, type Match } from "./match.ts";
import { supports } from "./perform.ts";
import { isInView } from "./reach.ts";
import { raiseIfCovered } from "./vision/capture-region.ts";

/** The cells of one row. */
type Row = Element[];

interface Part {
  /** The rows up to the last one in view. A list may keep a selected row from far below behind that one. */
  rows: Row[];
  /** Changes whenever the list has moved. */
  place: string;
  reachesEnd: boolean;
}

/** This many rows must agree for two parts to be joined. */
const JOINING_ROWS = 3;
const FIRST_NOTCHES_UP = 3;
const MAX_NOTCHES = 200;
const MAX_CORRECTIONS = 12;
const PAGES_PER_NOTCH = 0.5;
const POLL_MS = 30;
/** A page that scrolls smoothly reports its rows late, so a list must keep its place for this long. */
const REST_MS = 150;
/** A list is given this long to move, or at its end to load more rows. */
const REACTION_MS = 400;

function textOfRow(row: Row): string {
  return row.flatMap((cell) => [cell, ...descendants(cell)]).map(({ name }) => name).join("\t");
}

/** Whether the list, or the list of rows inside it, leaves out the rows that are far from the view. */
export function reusesRows(list: Element): boolean {
  return [list, ...list.children].some(({ omits }) => omits === "rows" || omits === "later rows");
}

class Scroller {
  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly view: Match,
    private readonly rowsOf: (list: Element) => Row[],
  ) {}

  fail(found: string): never {
    throw new AgentError({
      goal: `go through the rows of ${describeElement(this.view.element)}`,
      found,
      hint: "Filter it in the program, or scroll it and take a snapshot of each part.",
    });
  }

  async read(): Promise<Part> {
    const { desktop, deadline } = this;
    const list = await readView(desktop, deadline, this.view) ?? this.fail("it has gone");
    const all = this.rowsOf(list).filter(({ length }) => length);
    const details = await desktop.driver.inspect(deadline, all.map(([{ id }]) => id), {
      states: true,
      visible: true,
    });
    const last = details.findLastIndex((row) => row && isInView(row));
    return {
      rows: all.slice(0, last + 1),
      place: last < 0 ? "" : JSON.stringify([textOfRow(all[last]), details[last]!.visible, all.length]),
      reachesEnd: last === all.length - 1,
    };
  }

  /** Returns the list once it has come to rest, or `undefined` if it has not moved. */
  async scroll(from: Part, notches: number): Promise<Part | undefined> {
    const { desktop, deadline, view } = this;
    if (deadline.expired) this.fail("that takes longer than the timeout");
    const isScrolled = await supports(desktop, deadline, view, "scrollPages") &&
      await desktop.driver.perform(deadline, view.element.id, {
        kind: "scrollPages",
        pages: notches * PAGES_PER_NOTCH,
      });
    if (!isScrolled && !await turnWheelOver(desktop, deadline, view, notches)) {
      this.fail("the wheel cannot reach it");
    }
    const reaction = deadline.child(REACTION_MS);
    let part = from;
    let stillSince = performance.now();
    while (true) {
      await sleep(POLL_MS, deadline.signal);
      const isLate = reaction.expired;
      const readAt = performance.now();
      const next = await this.read();
      if (next.place !== part.place || next.place === "") stillSince = performance.now();
      const isAtRest = readAt - stillSince >= (isScrolled ? 0 : REST_MS);
      if (isAtRest && next.place !== from.place) return next;
      if (isAtRest && isLate) return undefined;
      if (deadline.expired) this.fail("that takes longer than the timeout");
      part = next;
    }
  }

  async scrollToTop(from: Part): Promise<Part> {
    let part = from;
    for (let notches = FIRST_NOTCHES_UP;; notches = Math.min(4 * notches, MAX_NOTCHES)) {
      const next = await this.scroll(part, -notches);
      if (!next) return part;
      part = next;
    }
  }

  /** Returns the index of the first row after those with the `known` texts, or -1 if the part lacks them. */
  findJoint(known: string[], part: Part): number {
    const texts = part.rows.map(textOfRow);
    const ends = [...texts.keys()].filter((start) =>
      known.every((text, offset) => texts[start + offset] === text)
    )
      .map((start) => start + known.length);
    if (ends.length > 1) this.fail("its rows repeat, so that its parts cannot be joined");
    if (ends.length) return ends[0];
    // In a low view, one notch leaves fewer rows in place. Those must then be the first of the part.
    const shared = new Set(known).size === known.length ? known.slice(known.indexOf(texts[0])) : [];
    return shared.length && shared.every((text, index) => texts[index] === text) ? shared.length : -1;
  }

  /** Calls `visit` with the rows that each step brings, until it returns true. Returns whether it did. */
  async visitAll(visit: (rows: Row[]) => Promise<boolean> | boolean): Promise<boolean> {
    let part = await this.scrollToTop(await this.read());
    const visited = part.rows.map(textOfRow);
    if (await visit(part.rows)) return true;
    let notches = 1;
    while (true) {
      const next = await this.scroll(part, notches);
      if (!next) return part.reachesEnd ? false : this.fail("it does not scroll to its end");
      part = next;
      let joint = this.findJoint(visited.slice(-JOINING_ROWS), part);
      for (let tries = 0; joint < 0; tries++) {
        if (tries === MAX_CORRECTIONS) this.fail("the wheel moves it by more rows than it shows");
        // The step was too long, and has passed over rows. The step back may be too long as well.
        notches = Math.ceil(notches / 2);
        const isBehind = visited.includes(textOfRow(part.rows.at(-1)!));
        part = await this.scroll(part, isBehind ? notches : -notches) ??
          this.fail("its rows change while it scrolls");
        joint = this.findJoint(visited.slice(-JOINING_ROWS), part);
      }
      const added = part.rows.slice(joint);
      visited.push(...added.map(textOfRow));
      if (await visit(added)) return true;
      if (added.length < joint / 2) notches = Math.min(2 * notches, MAX_NOTCHES);
    }
  }
}

/**
 * Calls `visit` with all rows in order, a few at a time, until it returns true. The list stays where `visit`
 * stopped it, and is otherwise scrolled back to its top.
 */
export async function scrollThrough(
  desktop: Desktop,
  deadline: Deadline,
  view: Match,
  { rowsOf, visit }: { rowsOf(list: Element): Row[]; visit(rows: Row[]): Promise<boolean> | boolean },
): Promise<NotYet | undefined> {
  if (!await mayScroll(desktop, deadline, view)) {
    return new NotYet("it describes only the rows near those in view, and cannot be scrolled now");
  }
  deadline.log(`scrolling through ${describeElement(view.element)}`);
  const window = await raiseIfCovered(desktop, deadline, view.window, true);
  const scroller = new Scroller(desktop, deadline, { ...view, window }, rowsOf);
  await desktop.exclusive(deadline, async () => {
    if (!await scroller.visitAll(visit)) await scroller.scrollToTop(await scroller.read());
  });
}

/** Times a click as a model makes it: from the call to the text that says what the click has changed. */
import assert from "node:assert/strict";
import { messageOf } from "../core/errors.ts";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { Gate } from "../runtime/gate.ts";
import { openSession } from "../session/session.ts";
import { callObserved } from "../tools/observed.ts";
import { renderCall } from "../tools/render.ts";
import { formatTimes, median, WARM_UP_ROUNDS } from "./figures.ts";
import { launchTarget } from "./launch.ts";
import { enteredRows, ENTRY_FORM, SPREADSHEET, type Target } from "./targets.ts";

interface Click {
  name: string;
  target: Target;
  /** The arguments of the click that has this number, counted from 1. */
  args(count: number): Record<string, string>;
  /** Throws unless the model's text and the program's own files are right after that click. */
  check(text: string, count: number, home: string): void;
}

const CLICKS: Click[] = [{
  name: "a text changes",
  target: ENTRY_FORM,
  args: () => ({ role: "button", name: "Add" }),
  check(text, count, home): void {
    assert.equal(enteredRows(home).length, count);
    assert.match(text, new RegExp(`\\b${count} rows`));
  },
}, {
  name: "nothing changes",
  target: ENTRY_FORM,
  args: () => ({ role: "button", name: "Idle" }),
  check(text, count): void {
    // The first click moves the focus.
    if (count > 1) assert.match(text, /no change/);
  },
}, {
  name: "a cell in Calc",
  target: SPREADSHEET,
  args: (count) => ({ role: "cell", name: count % 2 ? "A12" : "A18" }),
  check: (text, count) => assert.match(text, count % 2 ? /^\+.*part11\b/m : /^\+.*part17\b/m),
}];
const MAX_ROUNDS = 7;
/** A model needs longer than this for its next call, so one click never waits for the one before it. */
const THINKING_MS = 600;

/** Collects the name of the tool of each call that passes a gate, until disposed. */
function recordGateCalls(names: string[]): Disposable {
  const { call } = Gate.prototype;
  Gate.prototype.call = function (request, options): Promise<unknown> {
    names.push(request.tool.name);
    return call.call(this, request as never, options);
  };
  return { [Symbol.dispose]: () => Gate.prototype.call = call };
}

async function timeClick(referee: LibraryAgent, click: Click, rounds: number): Promise<string> {
  await using program = await launchTarget(referee, click.target);
  await using session = openSession({ permissions: { allow: { app: true } }, journal: { command: "bench" } });
  const tool = (await session.tools("gui_click")).find(({ name }) => name === "gui_click")!;
  const memory = {};
  const turns = [];
  for (let count = 1; count <= WARM_UP_ROUNDS + rounds; count++) {
    await referee.sleep(THINKING_MS);
    const calls: string[] = [];
    using _recording = recordGateCalls(calls);
    const started = performance.now();
    const args = { app: program.app, ...click.args(count) };
    const observed = await callObserved(session, { tool, args }, { profile: "model", memory });
    const { text } = renderCall(observed, session.secrets);
    const ms = performance.now() - started;
    if (observed.error) throw observed.error;
    click.check(text, count, program.home);
    if (count > WARM_UP_ROUNDS) turns.push({ ms, calls: calls.length });
  }
  return `${formatTimes(turns.map(({ ms }) => ms))}  ${median(turns.map(({ calls }) => calls))} gate calls`;
}

/** Returns whether each click arrived and was reported rightly. */
export async function timeModelClicks(referee: LibraryAgent, rounds: number): Promise<boolean> {
  let isRight = true;
  for (const click of CLICKS) {
    const figures = await timeClick(referee, click, Math.min(rounds, MAX_ROUNDS)).catch((error) => {
      isRight = false;
      return `FAILED: ${messageOf(error)}`;
    });
    print(`  ${click.name.padEnd(17)}${figures}`);
  }
  return isRight;
}

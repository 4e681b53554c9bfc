/** The cases on which Deskhand and its peers are timed. */
import assert from "node:assert/strict";
import { CACHED, COLD_PYATSPI, coldScript, type Contender, PEERS } from "./contenders.ts";
import type { LaunchedTarget } from "./launch.ts";
import { digits, type ElementInfo, type Request } from "./protocol.ts";
import {
  CALCULATOR,
  EDITOR,
  enteredRows,
  ENTRY_FORM,
  FACTORY,
  LARGE_PROGRAMS,
  PAGE,
  type Target,
  widgets,
} from "./targets.ts";

export interface BenchCase extends Request {
  name: string;
  /** The program, which is launched before the clock starts. */
  target: Target;
  /** By default, Deskhand takes part as a library in a long-lived process. */
  ours?: Contender;
  peers: Contender[];
  /** `fresh`: each turn gets a new program. `again`: a turn is done twice, and the second is timed. */
  turn?: "fresh" | "again";
  /** A turn takes a peer so long that each peer gets only one. */
  long?: boolean;
  /** A peer may freeze the program, so each contender takes all its turns in a row, on a program of its own. */
  apart?: boolean;
  /** A contender that needs longer for a turn is out of the case. */
  limitMs?: number;
  /** The case has no more rounds than this, whatever `--rounds` says. */
  maxRounds?: number;
  /** How many rounds come first and are not counted, if not the usual number. */
  warmUps?: number;
  /** Throws if the result is wrong. */
  check(result: unknown, program: LaunchedTarget): void | Promise<void>;
}

function snapshot(target: Target): BenchCase {
  return {
    name: `full snapshot of ${target.name}`,
    target,
    peers: PEERS,
    task: "snapshot",
    input: {},
    check(result): void {
      for (const want of target.wanted) {
        const found = (result as ElementInfo[]).some(({ role, name, states, value, bounds }) =>
          role && (want.outOfView || bounds && bounds.width > 0) &&
          // GTK 4.8 says a button's name twice.
          (want.name === undefined || name === want.name || name === `${want.name} ${want.name}`) &&
          (want.value === undefined || value === want.value) &&
          (want.state === undefined || states.includes(want.state))
        );
        assert.ok(found, `its ${(result as ElementInfo[]).length} elements lack ${JSON.stringify(want)}`);
      }
    },
  };
}

function repeatedSnapshot(target: Target): BenchCase {
  return {
    ...snapshot(target),
    name: `repeated look at ${target.name}`,
    peers: [...PEERS, CACHED],
    turn: "again",
    maxRounds: 5,
  };
}

function calculation(a: number, b: number): BenchCase {
  const keys = `${a}×${b}=`;
  const answer = String(a * b);
  return {
    name: `calculator job ${keys}`,
    target: CALCULATOR,
    peers: [...PEERS, CACHED],
    task: "calculate",
    input: { keys: [...keys], answer },
    turn: "fresh",
    maxRounds: 5,
    warmUps: 1,
    async check(result, { view }): Promise<void> {
      assert.equal(digits(result as string), answer);
      assert.equal(digits(await view.getByRole("textbox").first().text()), answer);
    },
  };
}

function coldCalculation(a: number, b: number): BenchCase {
  const name = "calculator as a cold script";
  return { ...calculation(a, b), name, ours: coldScript("calculate.js"), peers: [COLD_PYATSPI] };
}

function dataEntry(count: number): BenchCase {
  const rows = Array.from({ length: count }, (_, index) => ({
    Name: `Person ${index}`,
    Email: `p${index}@example.org`,
    City: ["Lisbon", "Oslo", "Nairobi"][index % 3],
    Phone: `555-${1000 + index}`,
    Amount: (index * 7.31).toFixed(2),
  }));
  return {
    name: `enter ${count} rows into a Qt form`,
    target: ENTRY_FORM,
    ours: coldScript("enter.js"),
    peers: [{ ...COLD_PYATSPI, name: "pyatspi, xdotool" }],
    task: "enter",
    input: { rows },
    turn: "fresh",
    maxRounds: count > 50 ? 1 : 3,
    warmUps: 0,
    check: (_, { home }) => assert.deepEqual(enteredRows(home), rows.map(Object.values)),
  };
}

/** `rows` is how many rows are entered into the form. */
export function benchCases(rows: number): BenchCase[] {
  return [
    ...[CALCULATOR, FACTORY, EDITOR, PAGE].map(snapshot),
    ...LARGE_PROGRAMS.map((target) => ({ ...snapshot(target), apart: true, limitMs: 10_000, maxRounds: 5 })),
    ...[2000, 20_000].map((count) => ({ ...snapshot(widgets(count)), long: true, maxRounds: 3 })),
    ...[CALCULATOR, EDITOR, PAGE].map(repeatedSnapshot),
    calculation(578, 362),
    coldCalculation(578, 362),
    dataEntry(rows),
  ];
}

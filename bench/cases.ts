/** The cases on which Deskhand and its peers are timed. */
import assert from "node:assert/strict";
import type { App } from "../mod.ts";
import { CACHED, type Contender, PEERS } from "./contenders.ts";
import { digits, type ElementInfo, type Request } from "./protocol.ts";
import { CALCULATOR, EDITOR, FACTORY, PAGE, type Target, widgets } from "./targets.ts";

export interface BenchCase extends Request {
  name: string;
  /** The program, which is launched before the clock starts. */
  target: Target;
  peers: Contender[];
  /** `fresh`: each turn gets a new program. `again`: a turn is done twice, and the second is timed. */
  turn?: "fresh" | "again";
  /** A turn takes a peer so long that each peer gets only one. */
  long?: boolean;
  /** Throws if the result is wrong. `app` is the runner's own view of the program. */
  check(result: unknown, app: App): void | Promise<void>;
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
        assert.ok(found, `the snapshot lacks ${JSON.stringify(want)}`);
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
    async check(result, app): Promise<void> {
      assert.equal(digits(result as string), answer);
      assert.equal(digits(await app.getByRole("textbox").first().text()), answer);
    },
  };
}

export const CASES: BenchCase[] = [
  ...[CALCULATOR, FACTORY, EDITOR, PAGE].map(snapshot),
  ...[2000, 20_000].map((count) => ({ ...snapshot(widgets(count)), long: true })),
  ...[CALCULATOR, EDITOR, PAGE].map(repeatedSnapshot),
  calculation(578, 362),
];

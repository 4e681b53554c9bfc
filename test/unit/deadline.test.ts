import assert from "node:assert/strict";
import { mock } from "node:test";
import { z } from "zod";
import { Deadline, sleep } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { waitsFor } from "../../core/timing.ts";
import { InputLock } from "../../desktop/input-lock.ts";
import { Gate } from "../../runtime/gate.ts";
import { Secrets } from "../../runtime/secrets.ts";
import { runTool } from "../../tools/tool.ts";

const never = new Promise(() => {});

/** Replaces the clock that deadlines read. Timers stay real. */
function fakeClock() {
  let now = 0;
  const stub = mock.method(performance, "now", () => now);
  return { pass: (ms) => now += ms, [Symbol.dispose]: () => stub.mock.restore() };
}

Deno.test("a child ends with its parent at the latest, and its signal stops it alone", () => {
  using clock = fakeClock();
  const parent = new Deadline(1000);
  const stopper = new AbortController();
  const [short, long] = [parent.child(300), parent.child(5000, stopper.signal)];
  clock.pass(400);
  assert.deepEqual([short.expired, long.remaining()], [true, 600]);
  stopper.abort();
  assert.deepEqual([long.signal.aborted, parent.signal.aborted], [true, false]);
});

Deno.test("pauses may overlap, and a child's pause stops its parent's clock too", () => {
  using clock = fakeClock();
  const parent = new Deadline(1000);
  const child = parent.child(500);
  clock.pass(100);
  const [first, second] = [child.pause(), parent.pause()];
  clock.pass(9000);
  first[Symbol.dispose]();
  clock.pass(100);
  assert.deepEqual([child.remaining(), parent.remaining()], [300, 900]);
  second[Symbol.dispose]();
  clock.pass(100);
  assert.equal(parent.remaining(), 800);
});

Deno.test("an extension reaches the ancestors, and never shortens", () => {
  using clock = fakeClock();
  const child = new Deadline(100).child(50);
  clock.pass(500);
  child.extendTo(200);
  child.extendTo(10);
  assert.equal(child.remaining(), 200);
});

Deno.test("a race that is under way obeys a pause", async () => {
  const deadline = new Deadline(30);
  const work = Promise.withResolvers();
  const race = deadline.race(work.promise);
  await deadline.pausedDuring(async () => {
    await sleep(80);
    work.resolve("done");
  });
  assert.equal(await race, "done");
  assert.equal(await deadline.race(never), undefined);
});

Deno.test("a slow attempt that the deadline cuts short keeps the last reason, and is no hang", async () => {
  using clock = fakeClock();
  const waitFor = (timeoutMs) => {
    let attempts = 0;
    return until(new Deadline(timeoutMs), { goal: "click", wake: () => {} }, () => {
      if (attempts++ > 0) throw new NoAnswer("the program does not answer");
      clock.pass(3000);
      return new NotYet("it is covered");
    });
  };
  await assert.rejects(waitFor(5000), { found: "it is covered" });
  await assert.rejects(waitFor(30_000), { found: "the program does not answer" });
});

Deno.test("the log counts a repeated line, and keeps the start and the end of a long wait", () => {
  const deadline = new Deadline(0);
  for (const line of ["a", "b", "c", "b", "c", "b"]) deadline.child(0).log(line);
  assert.deepEqual(deadline.logLines(), ["a", "b (3 times)", "c (2 times)"]);
  for (let n = 0; n < 1000; n++) deadline.log(`line ${n}`);
  const lines = deadline.logLines();
  assert.deepEqual([lines.length, lines[0], lines[10], lines.at(-1)], [
    41,
    "a",
    "(963 lines are left out)",
    "line 999",
  ]);
});

Deno.test("waits grow with the run's timeout, and only limits with a call's own", () => {
  const some = ({ readBack, dialog }) => [readBack, dialog];
  assert.deepEqual(some(waitsFor(500)), [2000, 2000]);
  assert.deepEqual(some(waitsFor(60_000)), [8000, 8000]);
  assert.deepEqual(some(waitsFor(15_000, 60_000)), [8000, 2000]);
  assert.deepEqual(some(waitsFor(1_500_000)), [200_000, 16_000]);
});

/** A gate with the change `act`, and the read `hold`, which hands out its deadline and waits to be let go. */
function gateWithHeldRead(options) {
  const gate = new Gate({ secrets: new Secrets(), ...options });
  const call = (tool) =>
    gate.call({ tool, input: {}, equip: (call) => call }, { signal: new AbortController().signal });
  const [started, letGo] = [Promise.withResolvers(), Promise.withResolvers()];
  const input = z.object({});
  const run = (_, { deadline }) => {
    started.resolve(deadline);
    return letGo.promise;
  };
  const holding = call(runTool.read({ name: "hold", input, run }));
  return {
    deadline: started.promise,
    act: (risk) =>
      call(runTool.change({ name: "act", input, plan: () => ({ summary: "act", risk, run() {} }) })),
    async [Symbol.asyncDispose]() {
      letGo.resolve();
      await holding;
    },
  };
}

Deno.test("gate: while a person is asked, the clock of another call stands still", async () => {
  using clock = fakeClock();
  let leftWhileAsking;
  await using gate = gateWithHeldRead({
    timeout: 300,
    async confirm() {
      clock.pass(5000);
      leftWhileAsking = (await gate.deadline).remaining();
      return true;
    },
  });
  const deadline = await gate.deadline;
  await gate.act({ classes: ["delete"], reason: "it is risky" });
  assert.deepEqual([leftWhileAsking, deadline.remaining()], [300, 300]);
});

Deno.test("gate: the wait for the pace is free for its own call, and for no other", async () => {
  await using gate = gateWithHeldRead({ timeout: 50, pace: 120 });
  const deadline = await gate.deadline;
  await gate.act();
  await gate.act();
  assert.ok(deadline.expired);
});

function busyLock() {
  const lock = new InputLock({ acquireInputLock: () => true, releaseInputLock() {}, release() {} });
  const [held, letGo] = [Promise.withResolvers(), Promise.withResolvers()];
  const holding = lock.run("first", new Deadline(Infinity), () => {
    held.resolve();
    return letGo.promise;
  });
  return held.promise.then(() => ({ lock, holding, letGo: letGo.resolve }));
}

Deno.test("input lock: work that times out or is stopped in the queue ends at once, and never runs", async () => {
  const { lock, holding, letGo } = await busyLock();
  const ran = [];
  const stopper = new AbortController();
  const late = lock.run("late", new Deadline(10), () => ran.push("late"));
  const stopped = lock.run("stopped", new Deadline(Infinity, stopper.signal), () => ran.push("stopped"));
  const patient = lock.run("patient", new Deadline(Infinity), () => ran.push("patient"));
  stopper.abort(new AgentError("Stopped.", "stopped"));
  await assert.rejects(stopped, { code: "stopped" });
  await assert.rejects(late, { code: "timeout", found: "another call is using the mouse and keyboard" });
  await lock.releaseKeys();
  assert.deepEqual(ran, []);
  letGo();
  await Promise.all([holding, patient]);
  assert.deepEqual(ran, ["patient"]);
});

Deno.test("input lock: its holder may take it again under a child deadline", async () => {
  const { lock, holding, letGo } = await busyLock();
  assert.equal(await lock.run("first", new Deadline(10).child(5), () => "nested"), "nested");
  letGo();
  await holding;
});

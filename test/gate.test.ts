import assert from "node:assert/strict";
import { z } from "zod";
import { formatAction } from "../core/action.ts";
import { sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { Gate } from "../runtime/gate.ts";
import { Secrets } from "../runtime/secrets.ts";
import { findTool } from "../runtime/validate.ts";
import { toolsOfKind } from "../tools/tool.ts";

const { change: changeTool, read: readTool } = toolsOfKind({ surface: "run" });
const input = z.strictObject({
  name: z.string(),
  lane: z.string().default(""),
  timeout: z.number().optional(),
});

/** A gate with the change `act`, which does `run`, and the read `look`, which gives its deadline. */
function gateWith(run, options = {}) {
  const seen = { actions: [], plans: 0 };
  const tools = [
    changeTool({
      name: "act",
      description: "",
      input,
      queueKey: (args) => args.lane,
      plan(args, call) {
        seen.plans++;
        return Promise.resolve({ summary: `press ${args.name}`, run: async () => await run(args, call) });
      },
    }),
    readTool({
      name: "look",
      description: "",
      input,
      run: (_, call) => Promise.resolve(call.deadline.remaining()),
    }),
  ];
  const onAction = (event) => seen.actions.push(formatAction(event));
  const gate = new Gate({ secrets: new Secrets(), onAction, ...options });
  return {
    seen,
    call: async (name, input, signal = new AbortController().signal) =>
      await gate.call({ tool: findTool(tools, name), input, equip: (call) => call }, { signal }),
  };
}

Deno.test("gate: a wrong name or argument is explained before anything is planned", async () => {
  const { call, seen } = gateWith(() => {});
  await assert.rejects(call("lock", {}), { code: "usage", message: /no such tool. The nearest is look/ });
  await assert.rejects(
    call("act", { nmae: "x" }),
    /"name" is missing.*no argument "nmae" \(the nearest is "name"/,
  );
  await assert.rejects(call("act", { name: 3 }), /"name": expected string, received number/);
  await assert.rejects(call("act", []), /expected object/);
  assert.equal(seen.plans, 0);
});

Deno.test("gate: NotYet plans again, and only the finished change is reported", async () => {
  let attempts = 0;
  const { call, seen } = gateWith(() => ++attempts < 3 ? new NotYet("busy") : { route: "pointer" });
  await call("act", { name: "OK" });
  await call("look", { name: "OK" });
  assert.equal(seen.plans, 3);
  assert.match(seen.actions.join("\n"), /^\[ACTION\] press OK \(via pointer, \d+ ms\)$/);
});

Deno.test("gate: at the deadline the error gives the summary and the last reason", async () => {
  const { call, seen } = gateWith(() => new NotYet("it is disabled"));
  await assert.rejects(call("act", { name: "OK", timeout: 20 }), {
    code: "timeout",
    message: /^Cannot press OK: it is disabled/,
  });
  assert.deepEqual(seen.actions, []);
});

Deno.test("gate: a call's timeout wins over the session's", async () => {
  const { call } = gateWith(() => {}, { timeout: 3_600_000 });
  assert(await call("look", { name: "" }) > 15_000);
  assert(await call("look", { name: "", timeout: 5 }) <= 5);
});

Deno.test("gate: a lane keeps order through failures and aborts, and holds up no other lane", async () => {
  const order = [];
  const hold = Promise.withResolvers();
  let released = Infinity;
  const { call } = gateWith(async ({ name }, { deadline }) => {
    if (name === "first") await hold.promise;
    order.push(name);
    if (name === "last") {
      assert(
        performance.now() + deadline.remaining() >= released + 15_000 - 1,
        "the deadline starts at the call's turn",
      );
    }
    if (name === "first") throw new Error("broken");
  });
  const leaving = new AbortController();
  const first = assert.rejects(call("act", { name: "first" }), /broken/);
  const aborted = call("act", { name: "aborted" }, leaving.signal);
  const last = call("act", { name: "last" });
  await call("act", { name: "beside", lane: "other" });
  leaving.abort(new AgentError("Stopped.", "stopped"));
  await assert.rejects(aborted, { code: "stopped" });
  released = performance.now();
  hold.resolve();
  await Promise.all([first, last]);
  assert.deepEqual(order, ["beside", "first", "last"]);
});

Deno.test("gate: an aborted call settles only after its tool has unwound", async () => {
  const stopper = new AbortController();
  let keyIsDown = true;
  const { call } = gateWith(async (_, { deadline: { signal } }) => {
    try {
      stopper.abort(new AgentError("Stopped.", "stopped"));
      await sleep(Infinity, signal);
    } finally {
      await Deno.stat(".");
      keyIsDown = false;
    }
  });
  await assert.rejects(call("act", { name: "x" }, stopper.signal), { code: "stopped" });
  assert(!keyIsDown);
});

Deno.test("gate: the pace is the least gap between two actions", async () => {
  const times = [];
  const { call } = gateWith(() => void times.push(performance.now()), { pace: 60 });
  for (const name of "abc") await call("act", { name });
  assert(times[1] - times[0] >= 60 && times[2] - times[1] >= 60, times.join());
});

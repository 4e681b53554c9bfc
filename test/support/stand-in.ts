/** A stand-in for the person whom `agent record` watches. It looks through an agent, and acts only with xdotool. */
import assert from "node:assert/strict";
import { centre, contains } from "../../core/geometry.ts";
import { runAgent, spawnAgent } from "./cli.ts";
import { command, trustingAgent } from "./desktop.ts";
import { waitUntil } from "./processes.ts";

const BUTTONS = { left: "1", middle: "2", right: "3" };

function xdotool(...args) {
  return command("xdotool", ...args.map(String));
}

/** `said` returns all that the recorder has printed. */
function standIn(agent, said) {
  const hears = (pattern, from = 0) =>
    waitUntil(`hear ${pattern}`, () => pattern.test(said().slice(from))).catch(() =>
      assert.fail(`The recorder did not say ${pattern}:\n${said()}`)
    );
  let pointer = { x: 0, y: 0 };

  /** Sends input, and waits until the recorder has read the window after it. */
  async function sendAndWait(...input) {
    const from = said().length;
    xdotool(...input);
    await hears(new RegExp(`\\[POINTER\\] at ${pointer.x},${pointer.y} `), from);
  }

  function moveTo({ x, y }) {
    // The recorder reports a place again only after a click.
    pointer = { x: x === pointer.x && y === pointer.y ? x + 1 : x, y };
    return sendAndWait("mousemove", pointer.x, y);
  }

  /** `at` gives the point from the element's bounds. The element may still be moving when it is first found. */
  async function pointAt(locator, at = centre) {
    const find = async () => at((await locator.info()).bounds);
    for (let point = await find();;) {
      await moveTo(point);
      const now = await find();
      if (now.x === point.x && now.y === point.y) return;
      point = now;
    }
  }

  return {
    agent,
    said,
    hears,
    pointAt,
    /** Opens a submenu without a click. A program may miss a move of the pointer, so the pointer keeps moving. */
    hoverUntil: (item, shown) =>
      waitUntil(`open the submenu of ${item}`, async () => {
        await pointAt(item);
        return await shown.isVisible();
      }),
    /** Waits until the recorder has seen the effect of all input so far. */
    pause: () => moveTo(pointer),
    async click(locator, { at, button = "left", count = 1 } = {}) {
      await pointAt(locator, at);
      await sendAndWait("click", "--repeat", count, "--delay", 30, BUTTONS[button]);
    },
    async drag(from, to, { at, toAt = centre } = {}) {
      const end = toAt((await to.info()).bounds);
      await pointAt(from, at);
      // A program starts a drag only if the pointer takes some time on its way.
      const path = [0.1, 0.3, 0.6, 0.9, 1].flatMap((share) => [
        ...["sleep", 0.1, "mousemove"],
        ...["x", "y"].map((axis) => Math.round(pointer[axis] + (end[axis] - pointer[axis]) * share)),
      ]);
      await sendAndWait("mousedown", 1);
      pointer = end;
      await sendAndWait(...path, "sleep", 0.3, "mouseup", 1);
    },
    wheel: (notches) => xdotool("click", "--repeat", Math.abs(notches), "--delay", 20, notches > 0 ? 5 : 4),
    /** Turns the wheel over `view` until the element is in the middle part of it. */
    async scrollTo(locator, view) {
      await pointAt(view);
      const area = (await view.info()).bounds;
      const middle = { ...area, y: area.y + 40, height: area.height - 60 };
      for (;;) {
        const { bounds, states } = await locator.info();
        if (!states.includes("offscreen") && contains(middle, centre(bounds))) return;
        this.wheel(4);
        await this.pause();
      }
    },
    type: (text) => xdotool("type", "--delay", 40, "--", text),
    press: (...chords) => xdotool("key", "--delay", 40, ...chords),
  };
}

/** Runs `agent record -o task.ts` in `cwd` while `act` does its work, and returns what the recorder printed. */
export async function recordStandIn({ app, cwd }, act) {
  await using agent = trustingAgent();
  const recorder = spawnAgent(["record", "-o", "task.ts", `--allow-app=${app}`, "--timeout=20000"], { cwd });
  let said = "";
  const ended = recorder.stderr.pipeThrough(new TextDecoderStream()).pipeTo(
    new WritableStream({ write: (text) => void (said += text) }),
  );
  try {
    const person = standIn(agent, () => said);
    await person.hears(/Recording\./);
    await act(person, agent.app(app));
  } finally {
    recorder.kill("SIGINT");
    await Promise.all([ended, recorder.stdout.cancel()]);
  }
  assert.equal((await recorder.status).code, 0, said);
  return said;
}

/** Runs the task.ts in `cwd` by the command in its second line, as a shell reads that. */
export async function runByHeader(cwd, env = {}) {
  const script = Deno.readTextFileSync(`${cwd}/task.ts`);
  const header = script.split("\n")[1].replace("// agent ", "");
  const words = command("sh", "-c", `printf '%s\\n' ${header}`).trimEnd().split("\n");
  const { code, stderr } = await runAgent(["--timeout=20000", ...words], { cwd, env });
  assert.equal(code, 0, stderr + script);
}

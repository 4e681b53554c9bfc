/** The checks of `agent doctor` on Windows. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { NotYet, until } from "../../core/retry.ts";
import { bringForward } from "./changes.ts";
import { WIN } from "./constants.ts";
import { topLevelAt } from "./handles.ts";
import { pointerPosition, type RealInput } from "./input.ts";
import { OwnWindow } from "./messages.ts";
import { integrityLevel } from "./processes.ts";
import { capture, LOCKED_HINT, virtualScreen } from "./screen.ts";
import { user32 } from "./symbols.ts";

const ARRIVAL_TIMEOUT_MS = 2000;
const TEST_WINDOW = { x: 100, y: 100, size: 40 };

function checkDisplay(): string {
  const { x, y, width, height } = virtualScreen();
  const { GetAwarenessFromDpiAwarenessContext, GetThreadDpiAwarenessContext, GetDpiForSystem } = user32();
  if (
    GetAwarenessFromDpiAwarenessContext(GetThreadDpiAwarenessContext()) !==
      WIN.DPI_AWARENESS_PER_MONITOR_AWARE
  ) {
    throw new AgentError({
      found: "Windows scales our positions.",
      hint: "Clear the high DPI override in the properties of agent.exe.",
    });
  }
  capture({ x: 0, y: 0, width: 1, height: 1 });
  return `${width}×${height} from ${x},${y}, ${GetDpiForSystem()} dpi`;
}

function checkRights(): string {
  return integrityLevel(Deno.pid)! >= WIN.SECURITY_MANDATORY_HIGH_RID
    ? "administrator, as are the programs that it launches"
    : "normal; programs that run as administrator cannot be worked";
}

/** Clicks and types into a small window of our own, so that no other program receives anything. */
async function testInput(deadline: Deadline, input: RealInput): Promise<string> {
  const [pointer, foreground] = [pointerPosition(), user32().GetForegroundWindow()];
  using testWindow = new OwnWindow(TEST_WINDOW);
  const point = { x: TEST_WINDOW.x + TEST_WINDOW.size / 2, y: TEST_WINDOW.y + TEST_WINDOW.size / 2 };
  const arrived = new Set<number>();
  const wait = (goal: string, condition: () => boolean): Promise<unknown> =>
    until(deadline.child(ARRIVAL_TIMEOUT_MS), { goal }, () => {
      testWindow.pump((message) => arrived.add(message.number("message")));
      if (!condition()) return new NotYet("it did not happen", { hint: LOCKED_HINT });
    });
  try {
    await bringForward(deadline, testWindow.hwnd);
    await wait("show a test window", () => topLevelAt(point) === testWindow.hwnd);
    await input.send(deadline, [
      { kind: "move", ...point },
      ...[true, false].map((down) => ({ kind: "button", button: "left", down } as const)),
    ]);
    await wait(
      "receive a test click",
      () => arrived.has(WIN.WM_LBUTTONDOWN) && user32().GetForegroundWindow() === testWindow.hwnd,
    );
    await input.send(deadline, withKeysHeld(["ArrowLeft"]));
    await wait("receive a test key", () => arrived.has(WIN.WM_KEYDOWN));
    return "a click and a key arrived";
  } finally {
    user32().SetCursorPos(pointer.x, pointer.y);
    user32().SetForegroundWindow(foreground);
  }
}

export async function diagnose(deadline: Deadline, input?: RealInput): Promise<Finding[]> {
  const findings = [await runCheck("display", checkDisplay), await runCheck("rights", checkRights)];
  if (input) findings.push(await runCheck("input", () => testInput(deadline, input)));
  return findings;
}

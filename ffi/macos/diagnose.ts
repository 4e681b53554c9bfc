/** The checks of `agent doctor` on macOS. */
import type { Deadline } from "../../core/deadline.ts";
import type { ObservedInput } from "../../core/driver.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { NotYet, until } from "../../core/retry.ts";
import { RealInput } from "./input.ts";
import { openPane, requireAccessibility, requireScreenRecording, type Right } from "./rights.ts";
import { Screen } from "./screen.ts";
import { watchInput } from "./watch.ts";

const ARRIVAL_TIMEOUT_MS = 2000;
const CHECKS: Record<Right, () => void> = {
  "Accessibility": requireAccessibility,
  "Screen Recording": requireScreenRecording,
  "Input Monitoring": () => watchInput(() => {})[Symbol.dispose](),
};

/** We have no window to click, so this presses Shift, which does nothing alone. */
async function testInput(deadline: Deadline): Promise<string> {
  const observed: ObservedInput[] = [];
  using _watching = watchInput((input) => observed.push(input));
  await new RealInput().send(deadline, withKeysHeld(["Shift"]));
  return await until(
    deadline.child(ARRIVAL_TIMEOUT_MS),
    { goal: "send input" },
    () =>
      observed.some((input) => input.kind === "key" && !input.person)
        ? "a key arrived"
        : new NotYet("a test key did not arrive", { hint: "Unlock the screen." }),
  );
}

export async function diagnose(
  deadline: Deadline,
  { inputTest, openSettings }: { inputTest: boolean; openSettings?: boolean },
): Promise<Finding[]> {
  const findings = [
    await runCheck(
      "display",
      () =>
        Screen.read().displays.map(({ frame, scale }) => `${frame.width}×${frame.height} points at ${scale}x`)
          .join(", "),
    ),
  ];
  const missing: Right[] = [];
  for (const right of Object.keys(CHECKS) as Right[]) {
    const result = await runCheck(`${right} permission`, () => {
      CHECKS[right]();
      return "given";
    });
    findings.push(result);
    if (!result.ok) missing.push(right);
  }
  // System Settings shows one pane at a time.
  if (openSettings && missing.length) await openPane(missing[0]);
  if (inputTest) findings.push(await runCheck("input", () => testInput(deadline)));
  return findings;
}

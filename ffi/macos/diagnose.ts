/** The checks of `agent doctor` on macOS. They are pasted into bug reports, so they hold no text from the screen. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { cString } from "../library.ts";
import { capture } from "./capture.ts";
import {
  openPane,
  requestRight,
  requireAccessibility,
  requireScreenRecording,
  type Right,
} from "./rights.ts";
import { Screen } from "./screen.ts";
import { describeSecureInput, SECURE_INPUT_HINT } from "./secure-input.ts";
import { libproc } from "./symbols.ts";
import { doesTestKeyArrive, requireInputMonitoring } from "./watch.ts";

const VERSION_BYTES = 32;
/** From this version on, macOS asks once more at a screenshot, and again after about a month without one. */
const CONSENT_VERSION = 15;
const CHECKS: Record<Right, (deadline: Deadline) => void | Promise<void>> = {
  "Accessibility": requireAccessibility,
  "Screen Recording": requireScreenRecording,
  "Input Monitoring": requireInputMonitoring,
};

function systemVersion(): string {
  const [bytes, size] = [new Uint8Array(VERSION_BYTES), BigUint64Array.of(BigInt(VERSION_BYTES))];
  libproc().sysctlbyname(cString("kern.osproductversion"), bytes, size, null, 0n);
  return new TextDecoder().decode(bytes).split("\0")[0] || "of an unknown version";
}

function describeDisplays(): string {
  return Screen.read().displays.map(({ frame, scale }) =>
    `${frame.width}×${frame.height} points at ${scale}x`
  )
    .join(", ");
}

/** Takes a picture of a few pixels, so that the system's question comes now and not in the middle of a run. */
async function testScreenshot(deadline: Deadline): Promise<string> {
  await capture(deadline, { x: 0, y: 0, width: 2, height: 2 });
  return parseInt(systemVersion()) < CONSENT_VERSION
    ? "taken"
    : "taken; if macOS now asks about bypassing the private window picker, allow that";
}

function checkSecureInput(): string {
  const found = describeSecureInput();
  if (found) throw new AgentError({ goal: "watch the keyboard", found, hint: SECURE_INPUT_HINT });
  return "off";
}

async function testInput(deadline: Deadline): Promise<string> {
  if (await doesTestKeyArrive(deadline)) return "a key arrived";
  throw new AgentError({
    goal: "send input",
    found: "a test key did not arrive",
    hint: "Unlock the screen, and mend what the lines above name.",
  });
}

export async function diagnose(
  deadline: Deadline,
  { inputTest, openSettings }: { inputTest: boolean; openSettings?: boolean },
): Promise<Finding[]> {
  const findings = [
    await runCheck("system", () => `macOS ${systemVersion()} on ${Deno.build.arch}`),
    await runCheck("display", describeDisplays),
  ];
  const missing: Right[] = [];
  for (const right of Object.keys(CHECKS) as Right[]) {
    const result = await runCheck(`${right} permission`, async () => {
      await CHECKS[right](deadline);
      return "given";
    });
    findings.push(result);
    if (!result.ok) missing.push(right);
  }
  findings.push(await runCheck("Secure Input", checkSecureInput));
  if (!missing.includes("Screen Recording")) {
    findings.push(await runCheck("screenshot", () => testScreenshot(deadline)));
  }
  if (inputTest) findings.push(await runCheck("input", () => testInput(deadline)));
  // macOS shows one prompt and one pane at a time.
  if (missing.length) requestRight(missing[0]);
  if (openSettings && missing.length) await openPane(missing[0]);
  return findings;
}

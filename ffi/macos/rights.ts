/**
 * Checks the permissions that macOS requires. Without them it returns empty trees and bare wallpaper, and
 * drops input.
 */
import { AgentError } from "../../core/errors.ts";
import { boolean, Pool } from "./pool.ts";
import { cg, services } from "./symbols.ts";

export const RIGHTS = {
  "Accessibility": { goal: "work the desktop", pane: "Privacy_Accessibility" },
  "Screen Recording": { goal: "see the screen", pane: "Privacy_ScreenCapture" },
  "Input Monitoring": { goal: "watch for the stop hotkey", pane: "Privacy_ListenEvent" },
} as const;

export type Right = keyof typeof RIGHTS;

export function missingRightError(right: Right): AgentError {
  return new AgentError({
    goal: RIGHTS[right].goal,
    found: `macOS has not given the ${right} permission`,
    hint:
      `Open System Settings > Privacy & Security > ${right}, switch on the app that runs Deskhand (your terminal or editor; add it with + if it is not listed), then quit and reopen that app.`,
    code: "denied",
  });
}

export function requireAccessibility(): void {
  if (!services().AXIsProcessTrusted()) throw missingRightError("Accessibility");
}

export function requireScreenRecording(): void {
  if (!cg().CGPreflightScreenCaptureAccess()) throw missingRightError("Screen Recording");
}

/** Has macOS show its own prompt. The pane of a permission lists only the apps that have requested it. */
export function requestRight(right: Right): void {
  if (right === "Screen Recording") cg().CGRequestScreenCaptureAccess();
  else if (right === "Input Monitoring") cg().CGRequestListenEventAccess();
  else {
    using pool = new Pool();
    services().AXIsProcessTrustedWithOptions(pool.dictionary("AXTrustedCheckOptionPrompt", boolean(true)));
  }
}

export async function openPane(right: Right): Promise<void> {
  const args = [`x-apple.systempreferences:com.apple.preference.security?${RIGHTS[right].pane}`];
  await new Deno.Command("/usr/bin/open", { args }).output();
}

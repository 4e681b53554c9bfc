/** The permissions that macOS asks for. Without one, it gives empty trees and bare wallpaper, and drops input. */
import { AgentError } from "../../core/errors.ts";
import { cg, services } from "./symbols.ts";

export const RIGHTS = {
  "Accessibility": { goal: "work the desktop", pane: "Privacy_Accessibility" },
  "Screen Recording": { goal: "see the screen", pane: "Privacy_ScreenCapture" },
  "Input Monitoring": { goal: "watch for the stop hotkey", pane: "Privacy_ListenEvent" },
} as const;

export type Right = keyof typeof RIGHTS;

export function lacking(right: Right): AgentError {
  return new AgentError({
    goal: RIGHTS[right].goal,
    found: `macOS has not given the ${right} permission`,
    hint:
      `Open System Settings > Privacy & Security > ${right}, switch on the app that runs Deskhand (your terminal or editor; add it with + if it is not listed), then quit and reopen that app.`,
    code: "denied",
  });
}

export function needAccessibility(): void {
  if (!services().AXIsProcessTrusted()) throw lacking("Accessibility");
}

export function needScreenRecording(): void {
  if (!cg().CGPreflightScreenCaptureAccess()) throw lacking("Screen Recording");
}

export async function openPane(right: Right): Promise<void> {
  // Only an app that has asked is listed there.
  if (right === "Screen Recording") cg().CGRequestScreenCaptureAccess();
  const args = [`x-apple.systempreferences:com.apple.preference.security?${RIGHTS[right].pane}`];
  await new Deno.Command("/usr/bin/open", { args }).output();
}

/** Runs the desktop's own programs for capture and the clipboard. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";

const PACKAGES = {
  "grim": "grim",
  "wl-copy": "wl-clipboard",
  "wl-paste": "wl-clipboard",
  "gst-launch-1.0": "gstreamer1.0-tools, gstreamer1.0-plugins-base and gstreamer1.0-pipewire",
  "gst-inspect-1.0": "gstreamer1.0-tools",
};

export interface HelperCall {
  /** Completes "Cannot …". */
  goal: string;
  command: [keyof typeof PACKAGES, ...string[]];
  /**
   * Text for standard input. A program that is given input stays behind to serve it, so its output is not
   * read.
   */
  input?: string;
  /** Matches an error message that only means that the output is empty. */
  emptyPattern?: RegExp;
}

export async function runHelper(
  deadline: Deadline,
  env: Record<string, string>,
  { goal, command: [program, ...args], input, emptyPattern }: HelperCall,
): Promise<Uint8Array> {
  const packageNote = `(Debian, Ubuntu: ${PACKAGES[program]}).`;
  const [stdin, output] = input === undefined ? ["null", "piped"] as const : ["piped", "null"] as const;
  let child: Deno.ChildProcess;
  try {
    const streams = { stdin, stdout: output, stderr: output };
    child = new Deno.Command(program, { args, env, clearEnv: true, detached: true, ...streams }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new AgentError({ goal, found: `${program} is not installed`, hint: `Install it ${packageNote}` });
  }
  // A failed write is ignored. If the program ends without reading, its exit status reports that.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  let result: Deno.CommandOutput | undefined;
  try {
    result = await deadline.race(child.output());
  } finally {
    if (!result) await Promise.try(() => child.kill("SIGKILL")).catch(() => {});
  }
  if (!result) throw new NoAnswer({ goal, found: `${program} did not finish in time` });
  if (result.success) return input === undefined ? result.stdout : new Uint8Array();
  const errorText = input === undefined ? new TextDecoder().decode(result.stderr).trim() : "";
  if (emptyPattern?.test(errorText)) return new Uint8Array();
  throw new AgentError({
    goal,
    found: `${program} failed with ${errorText ? quote(errorText) : `status ${result.code}`}`,
    hint: `Check that all of it is installed ${packageNote}`,
  });
}

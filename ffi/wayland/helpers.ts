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

export interface Job {
  /** Completes "Cannot …". */
  goal: string;
  command: [keyof typeof PACKAGES, ...string[]];
  /** A program that is given input stays behind to serve it, so its output is not waited for. */
  input?: string;
  /** A complaint that only means that there is nothing to give. */
  empty?: RegExp;
}

export async function runHelper(
  deadline: Deadline,
  env: Record<string, string>,
  { goal, command: [program, ...args], input, empty }: Job,
): Promise<Uint8Array> {
  const mend = `(Debian, Ubuntu: ${PACKAGES[program]}).`;
  const [stdin, output] = input === undefined ? ["null", "piped"] as const : ["piped", "null"] as const;
  let child: Deno.ChildProcess;
  try {
    const streams = { stdin, stdout: output, stderr: output };
    child = new Deno.Command(program, { args, env, clearEnv: true, detached: true, ...streams }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new AgentError({ goal, found: `${program} is not installed`, hint: `Install it ${mend}` });
  }
  // If it ends without reading, its status says so.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  let ended: Deno.CommandOutput | undefined;
  try {
    ended = await deadline.race(child.output());
  } finally {
    if (!ended) await Promise.try(() => child.kill("SIGKILL")).catch(() => {});
  }
  if (!ended) throw new NoAnswer(`Cannot ${goal}: ${program} did not finish in time.`);
  if (ended.success) return input === undefined ? ended.stdout : new Uint8Array();
  const said = input === undefined ? new TextDecoder().decode(ended.stderr).trim() : "";
  if (empty?.test(said)) return new Uint8Array();
  throw new AgentError({
    goal,
    found: `${program} failed with ${said ? quote(said) : `status ${ended.code}`}`,
    hint: `Check that all of it is installed ${mend}`,
  });
}

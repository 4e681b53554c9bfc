/**
 * Asks the person at the desktop for a yes. A window shows the question, and only a chord from a real keyboard
 * approves it. A button would not do, since Deskhand itself can press any button.
 */
import { Deadline } from "../core/deadline.ts";
import type { ObservedInput } from "../core/driver.ts";
import { AgentError, hasCode, Problem } from "../core/errors.ts";
import { parseChord } from "../core/keys.ts";
import { NotYet, pollEvery, until } from "../core/retry.ts";
import { printable } from "../core/text.ts";
import type { SharedDesktop } from "./shared.ts";

const APPROVE_KEYS = "Ctrl+Alt+Shift+Y";
const TITLE = "Deskhand asks";
/** MCP hosts give up a call after about a minute. */
const ANSWER_TIMEOUT_MS = 45_000;
/** A longer question would not fit on the screen, and a person must see all that they approve. */
const MAX_QUESTION = { lines: 30, columns: 90 };
const POLL_MS = 50;

/** The programs that can show a text, best first. The text is an argument or a variable, and never code. */
function dialogCommands(text: string): string[][] {
  switch (Deno.build.os) {
    case "windows": {
      const show = `[void][System.Windows.Forms.MessageBox]::Show($env:DESKHAND_QUESTION, '${TITLE}')`;
      return [[
        "powershell",
        "-NoProfile",
        "-Command",
        `Add-Type -AssemblyName System.Windows.Forms; ${show}`,
      ]];
    }
    case "darwin": {
      const show = `display dialog (item 1 of words_) with title "${TITLE}" buttons {"Refuse"}`;
      return [["osascript", "-e", "on run words_", "-e", show, "-e", "end run", text]];
    }
    default:
      return [
        [
          "zenity",
          "--warning",
          "--no-markup",
          "--no-wrap",
          `--title=${TITLE}`,
          "--ok-label=Refuse",
          `--text=${text}`,
        ],
        // xmessage shows only ASCII.
        [
          "xmessage",
          "-center",
          "-title",
          TITLE,
          "-buttons",
          "Refuse",
          text.replace(/[^\n -~]/gu, asCodePoint),
        ],
      ];
  }
}

function asCodePoint(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

function showDialog(question: string, env: Record<string, string>): Deno.ChildProcess {
  const lines = printable(question).match(new RegExp(`.{1,${MAX_QUESTION.columns}}`, "gu")) ?? [];
  if (lines.length > MAX_QUESTION.lines) throw new Problem("the question is too long for the desktop");
  const text = `Deskhand wants to\n${
    lines.join("\n")
  }\n\nPress ${APPROVE_KEYS} to allow it. Close this window to refuse.`;
  const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
  for (const [command, ...args] of dialogCommands(text)) {
    try {
      return new Deno.Command(command, {
        args,
        ...silent,
        clearEnv: true,
        env: { ...env, DESKHAND_QUESTION: text },
      })
        .spawn();
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
  throw new Problem("no program is installed that can ask on the desktop, such as zenity");
}

/** Calls `onPressed` when every key of the chord is held on a real keyboard. */
function listenForApproval(onPressed: () => void): (input: ObservedInput) => void {
  const chord = parseChord(APPROVE_KEYS);
  const held = new Map<number, string>();
  return (input) => {
    if (input.kind !== "key" || !input.person) return;
    if (input.down) held.set(input.code, input.key);
    else held.delete(input.code);
    if (chord.every((key) => [...held.values()].includes(key))) onPressed();
  };
}

async function awaitAnswer(
  desktop: SharedDesktop,
  deadline: Deadline,
  dialog: Deno.ChildProcess,
): Promise<boolean> {
  let hasEnded = false;
  const refusal = dialog.status.then(() => {
    hasEnded = true;
    return false;
  });
  await until(deadline, { goal: "show the question", wake: pollEvery(POLL_MS) }, async () => {
    // xmessage does not say which process its window belongs to.
    if (
      (await desktop.driver.windows(deadline)).some(({ pid, title }) => pid === dialog.pid || title === TITLE)
    ) return;
    if (hasEnded) throw new Problem("the question could not be shown on the desktop");
    return new NotYet("it does not show");
  });
  const approval = Promise.withResolvers<boolean>();
  const listener = listenForApproval(() => approval.resolve(true));
  desktop.inputListeners.add(listener);
  try {
    const answer = await deadline.race(Promise.race([approval.promise, refusal]));
    if (answer === undefined) throw new Problem("nobody answered the question on the desktop");
    return answer;
  } finally {
    desktop.inputListeners.delete(listener);
  }
}

/** Throws a `Problem` if it gets no answer. No run sends input while the question is open. */
export async function askPerson(
  question: string,
  { open, env, signal }: { open(): Promise<SharedDesktop>; env: Record<string, string>; signal: AbortSignal },
): Promise<boolean> {
  const deadline = new Deadline(ANSWER_TIMEOUT_MS, signal);
  try {
    const desktop = await open();
    if (desktop.driver.cannotWatchInput) {
      throw new Problem("this desktop cannot tell a person's keys from ours");
    }
    return await desktop.inputLock.run({}, deadline, async () => {
      // Disposing of the process ends it.
      await using dialog = showDialog(question, env);
      return await awaitAnswer(desktop, deadline, dialog);
    });
  } catch (error) {
    if (!(error instanceof AgentError) || hasCode(error, "stopped")) throw error;
    throw new Problem("the question could not be shown on the desktop");
  }
}

/** `agent chat`: gives a model one task after another. */
import { join } from "node:path";
import { AgentError, hasCode, messageOf } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { Conversation } from "../../model/conversation.ts";
import { taskPurpose } from "../../model/purposes.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";
import { History } from "./repl/history.ts";
import { Input } from "./repl/input.ts";
import { runTask } from "./task.ts";

const PROMPT = "you> ";

/** Each line is a task in one conversation. In a terminal, a line typed during a task steers it. */
export default async function chat({ flags, session }: Invocation): Promise<void> {
  session.permissions.grant("model");
  const conversation = await Conversation.open(session, taskPurpose);
  const terminal = Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  const history = terminal ? new History(join(dataFolder(), "chat-history"), session.redact) : undefined;
  let running: AbortController | undefined;
  const interrupt = (): void => {
    input.discard(PROMPT);
    if (!terminal) session.stop("Stopped by SIGINT.");
    else running?.abort(new AgentError("Interrupted. Say what to do instead, or to go on.", "stopped"));
  };
  using input = new Input({
    terminal,
    history: history?.load() ?? [],
    complete: (line) => Promise.resolve([[], line]),
    onInterrupt: interrupt,
  });
  using _interrupts = input.attach(session.signal, () => running?.signal);

  if (terminal) note("Say what to do. Type during a task to steer it. Ctrl+C interrupts, and Ctrl+D leaves.");
  while (true) {
    const line = (await input.next(PROMPT))?.trim();
    if (line === undefined || /^[./]exit$/.test(line)) break;
    if (!line) continue;
    running = new AbortController();
    try {
      const takeUserInput = terminal ? (): string[] => input.takeTypedAhead() : undefined;
      await runTask(conversation, line, { ...flags, signal: running.signal, takeUserInput });
    } catch (error) {
      // A failure ends piped input, whose tasks build on each other. So does a usage error, such as a wrong
      // API key, which would fail every later task too.
      if (!terminal || session.signal.aborted || hasCode(error, "usage")) throw error;
      note(messageOf(error));
    } finally {
      running = undefined;
      history?.add(line);
    }
  }
}

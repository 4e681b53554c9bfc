/** `agent chat`: gives a model one task after another. */
import { join } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { Chat, CHAT_COMMANDS } from "./chat/chat.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";
import { canAsk, confirmWithAlways } from "./prompt.ts";
import { History } from "./repl/history.ts";
import { Input } from "./repl/input.ts";

const PROMPT = "you> ";

/** Each line is a task in one conversation. In a terminal, a line typed during a task steers it. */
export default async function chat({ flags, session }: Invocation): Promise<void> {
  session.permissions.grant("model");
  const conversation = await Chat.open(session, { continues: flags.continue });
  const confirm = canAsk() ? confirmWithAlways() : undefined;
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
    complete: (line) =>
      Promise.resolve([Object.keys(CHAT_COMMANDS).filter((name) => line && name.startsWith(line)), line]),
    onInterrupt: interrupt,
  });
  using _interrupts = input.attach(session.signal, () => running?.signal);

  if (terminal) {
    note("Say what to do, or /help. Type during a task to steer it. Ctrl+C interrupts; Ctrl+D leaves.");
  }
  while (true) {
    const line = (await input.next(PROMPT))?.trim();
    if (line === undefined || /^[./]exit$/.test(line)) break;
    if (!line) continue;
    running = new AbortController();
    try {
      const takeUserInput = terminal ? (): string[] => input.takeTypedAhead() : undefined;
      await conversation.take(line, { ...flags, signal: running.signal, takeUserInput, confirm });
    } catch (error) {
      // A failure ends piped input, whose tasks build on each other.
      if (!terminal || session.signal.aborted) throw error;
      note(messageOf(error));
    } finally {
      running = undefined;
      history?.add(line);
    }
  }
}

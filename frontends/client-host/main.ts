/** The process that the Node and Python libraries start. It ends when its client closes it, or has gone. */
import { AgentError } from "../../core/errors.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { STOP_SIGNALS } from "../../core/stop-signals.ts";
import { ClientHost } from "./host.ts";
import type { ClientMessage } from "./protocol.ts";

const output = Deno.stdout.writable.getWriter();
let lastWrite = Promise.resolve();
// A write fails only if the client has gone, which the end of the input shows too.
const host = new ClientHost((message) => lastWrite = output.write(encode(message)).catch(() => {}));

async function serveUntilClosed(): Promise<string | undefined> {
  const inbox = new Inbox<ClientMessage>();
  for await (const chunk of Deno.stdin.readable) {
    for (const message of inbox.take(chunk)) {
      const answered = host.receive(message);
      if (message.type === "close") return await answered.then(() => undefined);
    }
  }
  return "Stopped, as the program that opened the agent has ended.";
}

const signalled = new Promise<string>((resolve) => {
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => resolve(`Stopped by ${signal}.`));
});

let stopReason: string | undefined;
try {
  stopReason = await Promise.race([serveUntilClosed(), signalled]);
} finally {
  // If the client asked for the close, it has been told of any failure in it.
  await host.close(new AgentError(stopReason ?? "Stopped.", "stopped")).catch(() => {});
}
if (stopReason === undefined) await lastWrite;
Deno.exit(stopReason === undefined ? 0 : 130);

/** The script API in this process, with its session in a child process. This file runs in Node and in Deno. */
import type { ApiOptions } from "../../api/agent.ts";
import { createLibraryAgent, type LibraryAgent } from "../../api/library.ts";
import { MARKERS, PROTOCOL_VERSION } from "../../frontends/client-host/protocol.ts";
import type { AgentOptions } from "../../session/options.ts";
import { Connection } from "./connection.ts";

export function createRemoteAgent(
  { args = [], ask, confirm, onAction, onNotice, ...options }: AgentOptions,
  { command, expectValue }: { command: string[] } & Pick<ApiOptions, "expectValue">,
): LibraryAgent {
  const closed = new AbortController();
  const prompts = [ask, confirm];
  const connection = new Connection(command, {
    onAction,
    onNotice,
    onCallback: (number, [question]) => prompts[number]!(question as string, closed.signal),
  });
  const [askMarker, confirmMarker] = prompts.map((prompt, number) =>
    prompt && { [MARKERS.function]: number }
  );
  const opened = connection.request({
    type: "open",
    version: PROTOCOL_VERSION,
    options: { ...options, ask: askMarker, confirm: confirmMarker },
  });
  // A failure to open is also the failure of each call.
  opened.catch(() => {});

  function callByName(tool: string, input: object): Promise<unknown> {
    return connection.request({ type: "evaluate", expression: { path: [["call", [tool, input]]] } });
  }
  function close(): Promise<void> {
    closed.abort();
    return connection.close();
  }
  /** Only the session knows the secrets that a line of progress may hold. */
  function onProgress(text: string): void {
    connection.request({ type: "redact", text }).then((line) => onNotice!(line as string), () => {});
  }
  return createLibraryAgent({ callByName, close }, { args, expectValue, onProgress: onNotice && onProgress });
}

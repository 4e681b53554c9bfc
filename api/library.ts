/** The `agent` of a library's user, who also opens and closes it. */
import type { CallByName, CallTool } from "../tools/signatures.ts";
import { type Agent, type ApiOptions, createApi } from "./agent.ts";

/** What `createAgent` returns. */
export interface LibraryAgent extends Agent, AsyncDisposable {
  /** Calls a tool by its name, as `agent call` does. */
  call<Result = unknown>(tool: string, args?: object): Promise<Result>;
  /** Stops what is running, releases all keys, and ends a virtual desktop. */
  close(): Promise<void>;
}

/** A session in this process, or the connection to one in a child process. */
interface Backend {
  callByName: CallByName;
  close(): Promise<void>;
}

export function createLibraryAgent({ callByName, close }: Backend, options: ApiOptions): LibraryAgent {
  return {
    ...createApi(callByName as CallTool, options),
    call: <Result>(tool: string, input: object = {}) => callByName(tool, input) as Promise<Result>,
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** Calls a tool through the gate. It rejects with an `AgentError`. The `agent` object needs nothing else. */
export type CallTool = <Result = void>(tool: string, args: object) => Promise<Result>;

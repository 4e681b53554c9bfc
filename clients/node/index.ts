/** The module of the npm package. Its types are those of mod.ts. */
import process from "node:process";
import type { LibraryAgent } from "../../api/library.ts";
import { expectValue } from "../../api/value-assertions.ts";
import { CLIENT_ARGUMENT } from "../../core/subprocess-flags.ts";
import type { AgentOptions } from "../../session/options.ts";
import { agentCommand } from "./command.ts";
import { createRemoteAgent } from "./remote-agent.ts";

export { AgentError } from "../../core/errors.ts";

export function createAgent(options: AgentOptions = {}): LibraryAgent {
  const command = process.env.DESKHAND_BIN ? [process.env.DESKHAND_BIN] : agentCommand();
  return createRemoteAgent(options, { command: [...command, CLIENT_ARGUMENT], expectValue });
}

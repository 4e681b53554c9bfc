import type { Config, ScriptLimits } from "../host/config.ts";
import type { Session, SessionOptions } from "../tools/session.ts";

/** What a command is given. The command line opens and closes the session and reports errors. */
export interface Invocation {
  /** The words after the command's name, already counted against its entry in the table. */
  args: string[];
  /** The command's own flags, by their long names. */
  flags: {
    json?: boolean;
    quiet?: boolean;
    window?: string;
    output?: string;
    last?: string;
    "input-test"?: boolean;
    "self-test"?: boolean;
    "open-settings"?: boolean;
    http?: boolean;
    port?: string;
    host?: string;
    "print-config"?: string | true;
    catalogue?: string;
  };
  session: Session;
  config: Config;
  /** What the session was opened with. */
  options: SessionOptions;
  limits: ScriptLimits;
}

/** The default export of a command's file. It fails by throwing an `AgentError`. */
export type Command = (invocation: Invocation) => Promise<void>;

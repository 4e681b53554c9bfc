import type { Config, ScriptLimits } from "../../runtime/config/config.ts";
import type { Job } from "../../runtime/journal/steps.ts";
import type { SessionOptions } from "../../session/options.ts";
import type { Session } from "../../session/session.ts";
import type { LiveView } from "../live-view/server.ts";
import type { Resumption } from "../replay/resume.ts";

/** What a command is given. The command line opens and closes the session and reports errors. */
export interface Invocation {
  /** The words after the command's name, already counted against its entry in the table. */
  args: string[];
  /** The command's own flags, by their long names. */
  flags: {
    json?: boolean;
    quiet?: boolean;
    window?: string;
    find?: string;
    region?: string;
    session?: string;
    output?: string;
    last?: string;
    "input-test"?: boolean;
    "self-test"?: boolean;
    "open-settings"?: boolean;
    http?: boolean;
    port?: string;
    host?: string;
    "print-config"?: string | true;
    profile?: string;
    catalogue?: string;
    continue?: boolean;
    save?: string;
    script?: boolean;
    heal?: boolean;
    redo?: boolean;
    skip?: boolean;
    reread?: boolean;
    filter?: string;
    junit?: string;
    workers?: string;
    shard?: string;
    retries?: string;
    "forbid-only"?: boolean;
    "update-snapshots"?: boolean;
  };
  session: Session;
  config: Config;
  /** The options that the session was opened with. */
  options: SessionOptions;
  limits: ScriptLimits;
  /** The record that a resumable command writes to the journal, so that `agent resume` can start it again. */
  job: Job;
  /** The run that this one continues. */
  resumption?: Resumption;
  /** The page of `--watch`. */
  liveView?: LiveView;
}

/** The default export of a command's file. A command reports failure by throwing an `AgentError`. */
export type Command = (invocation: Invocation) => Promise<void>;

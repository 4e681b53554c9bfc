import type { Approval } from "../core/risk.ts";
import type { McpServer, ModelSettings, ScriptLimits } from "../runtime/config/config.ts";
import type { ControlOptions } from "../runtime/control-policy.ts";
import type { Rules } from "../runtime/permissions.ts";

/** The options of `createAgent`. All are optional, and the config file is not read. */
export interface AgentOptions {
  /** What `agent.args` gives. */
  args?: string[];
  /** Where relative paths start. By default it is the working folder. */
  cwd?: string;
  /**
   * Milliseconds for a call that gives no `timeout`; 15000 by default. More also lengthens the inner waits.
   */
  timeout?: number;
  /** Works on a private headless desktop, which starts on first use (Linux). */
  virtual?: boolean;

  /** What may be touched. Nothing is granted by default. */
  permissions?: Rules;
  /** Asks a person for a grant that is missing. Without it, what is not granted is refused. */
  ask?(question: string): Promise<boolean>;
  /** Files and folders that no grant may change, besides Deskhand's own. */
  protect?: string[];
  /** Variables that no started program inherits, besides those named like keys or tokens. */
  hiddenEnv?: string[];
  /** Limits controls by name, and adds to those that need a yes. */
  controls?: ControlOptions;
  /** Approves every high-impact action, such as pressing Delete, or only those of the listed classes. */
  yes?: Approval;
  /** Asks a person about a high-impact action. Without it, and without `yes`, such actions are refused. */
  confirm?(question: string, signal: AbortSignal): Promise<boolean>;
  /** Plans and reports each action, but changes nothing. */
  dryRun?: boolean;
  /** The minimum milliseconds between two actions. */
  pace?: number;
  /** The global chords that stop the run, and that pause and resume it. */
  hotkeys?: { stop?: string; pause?: string };

  /**
   * Records the run under the name `command`, and keeps the files that it replaces. By default nothing is
   * stored.
   */
  journal?: { command: string; maxBytes?: number };
  /** Adds to the journal a picture of what each action acts on. */
  trace?: boolean;
  /** Receives one `[ACTION]` line for each finished change, or one `[DRY-RUN]` line for each skipped one. */
  onAction?(line: string): void;
  /** Receives what a person should know meanwhile, such as that the run is paused. */
  onNotice?(line: string): void;

  /** How elements are found where there is no accessibility tree. */
  sight?: {
    /** The order of the strategies, as `gui_preference` in the config. */
    preference?: string;
    /** Milliseconds between two screenshots of a window that reports no change. */
    interval?: number;
  };
  /** For `agent.do`, `agent.extract` and `getByDescription`, which also need a `model` grant. */
  model?: ModelSettings;
  /** Each plugin starts on first use, and needs a `plugin` grant. */
  plugins?: {
    servers?: McpServer[];
    /** Milliseconds that an MCP request may go without an answer or progress; 60000 by default. */
    timeout?: number;
    /** Adds the plugins of `agent plugin install`. */
    installed?: boolean;
  };
  /** For the scripts of `run_script` and of plugins. */
  limits?: ScriptLimits;
}

export type SessionOptions = Omit<AgentOptions, "args">;

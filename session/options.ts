import type { Approval } from "../core/risk.ts";
import type { McpServer, ModelSettings, ScriptLimits } from "../runtime/config/config.ts";
import type { ControlOptions } from "../runtime/control-policy.ts";
import type { Rules } from "../runtime/permissions.ts";

/** The options of `createAgent`. All of them are optional. The library does not read the config file. */
export interface AgentOptions {
  /** The value of {@link Agent.args}. The default is an empty array. */
  args?: string[];
  /** The folder at which relative paths start. The default is the working folder of the process. */
  cwd?: string;
  /**
   * The time limit in milliseconds for a call that has no `timeout` of its own. The default is 15000. A
   * higher value also lengthens the shorter waits inside a call.
   */
  timeout?: number;
  /**
   * Uses a private headless desktop, which starts on first use. This works only on Linux. The default is
   * `false`.
   */
  virtual?: boolean;

  /**
   * The permissions, as `{ allow, deny }`. Each of the two maps a kind (`app`, `read`, `write`, `net`, `run`,
   * `env`, `plugin`, `model`, `screen` or `clipboard`) to `true` or to a list of values. `deny` overrides
   * `allow`. By default nothing is permitted.
   */
  permissions?: Rules;
  /**
   * Asks a person for a missing permission, and resolves to `true` to give it. Without this function, a call
   * that lacks a permission is denied.
   */
  ask?(question: string): Promise<boolean>;
  /** Files and folders that cannot be changed under any permission, in addition to Deskhand's own files. */
  protect?: string[];
  /**
   * Environment variables that started programs do not inherit, in addition to those whose names suggest a
   * key or a token.
   */
  hiddenEnv?: string[];
  /**
   * Rules for controls by name, as `{ allow, deny, confirm, preset }`. `allow` and `deny` list the controls
   * that may and may not be operated, and `confirm` lists further controls that need confirmation. In a name,
   * `*` stands for any text. With `preset: "cautious"`, controls that send, discard or replace also need
   * confirmation.
   */
  controls?: ControlOptions;
  /**
   * Approves high-impact actions in advance, such as pressing Delete. `true` approves all of them, and a list
   * such as `["delete", "overwrite"]` approves only those classes. By default none is approved.
   */
  yes?: Approval;
  /**
   * Asks a person to confirm a high-impact action that `yes` does not cover, and resolves to `true` to
   * approve it. Without this function, such an action is denied.
   */
  confirm?(question: string, signal: AbortSignal): Promise<boolean>;
  /** Plans and reports each action, but changes nothing. The default is `false`. */
  dryRun?: boolean;
  /** The minimum time between two actions, in milliseconds. The default is 0. */
  pace?: number;
  /** The global key combinations that control the run. */
  hotkeys?: {
    /** The combination that stops the run. The default is Ctrl+Alt+Shift+Q. */
    stop?: string;
    /** The combination that pauses and resumes the run. The default is Ctrl+Alt+Shift+P. */
    pause?: string;
  };

  /**
   * Records the run in the journal, and keeps copies of the files that it replaces. By default nothing is
   * recorded.
   */
  journal?: {
    /** The name under which the run is listed. */
    command: string;
    /** The size limit of the journal in bytes. The default is 1 GiB. */
    maxBytes?: number;
  };
  /** Adds a screenshot of each action's window to the journal. The default is `false`. */
  trace?: boolean;
  /** Receives one `[ACTION]` line for each finished change, or one `[DRY-RUN]` line for each skipped one. */
  onAction?(line: string): void;
  /** Receives notices for the user, such as a warning or the news that the run is paused. */
  onNotice?(line: string): void;

  /** The settings for vision, which finds elements where there is no accessibility tree. */
  sight?: {
    /**
     * The order of the search strategies, as for `gui_preference` in the config file. The default is
     * `"accessibility_first"`.
     */
    preference?: string;
    /**
     * The time in milliseconds between two screenshots of a window that reports no change. The default is
     * 1000.
     */
    interval?: number;
  };
  /**
   * The model for {@link Tasks.do}, {@link Tasks.extract} and {@link Scope.getByDescription}, which also need
   * the `model` permission. The main fields are `provider`, `name`, `baseUrl`, and `apiKeyEnv`, which names
   * the environment variable that holds the key.
   */
  model?: ModelSettings;
  /**
   * The plugins for {@link Agent.plugin}. Each one starts on first use, and needs the `plugin` permission.
   */
  plugins?: {
    /**
     * The MCP servers. Each has a `name`, a `disabled` flag and a `type`. A `"stdio"` server also has
     * `command`, `args`, `env` and `cwd`, and an `"http"` or `"sse"` server has `url` and `headers`.
     */
    servers?: McpServer[];
    /**
     * The time in milliseconds that an MCP request may take without an answer or a progress report. The
     * default is 60000.
     */
    timeout?: number;
    /** Also offers the plugins that `agent plugin install` has installed. The default is `false`. */
    installed?: boolean;
  };
  /**
   * The limits for the sandboxed scripts of `run_script` and of plugins: `memoryMb` (1024 by default),
   * `busySeconds` of computing without a pause (30), and `outputMb` (64).
   */
  limits?: ScriptLimits;
}

export type SessionOptions = Omit<AgentOptions, "args">;

/** An action is a request that the page can make of the server. This file has what all actions share. */
import type { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import type { Config } from "../../runtime/config/config.ts";
import { mergeRules } from "../../runtime/permissions.ts";
import type { SessionOptions } from "../../session/options.ts";
import type { Session } from "../../session/session.ts";

export interface PageContext {
  /** The config file, which need not exist yet. */
  configPath: string;
  catalogue?: string;
  /** The session's options, with the permissions of the command line alone. */
  options: SessionOptions;
  cwd: string;
  signal: AbortSignal;
  checkModel(given: { session: Session; options: SessionOptions }): Promise<string>;
}

export type Actions = Record<string, (body: unknown) => unknown>;

/** Makes an action that validates the request's body with `input` before it calls `run`. */
export function action<Input extends z.ZodType>(
  input: Input,
  run: (args: z.output<Input>) => unknown,
): Actions[string] {
  return (body) => {
    const { data, error } = input.safeParse(body);
    if (!error) return run(data);
    const [{ path, message }] = error.issues;
    throw new AgentError({
      goal: `use ${path[0]?.toString() ?? "the request"}`,
      found: message,
      code: "usage",
    });
  };
}

/** Returns the session's options with the config's model and permissions added. */
export function optionsWithConfig({ permissions, model }: Config, { options }: PageContext): SessionOptions {
  return { ...options, model, permissions: mergeRules(permissions, options.permissions ?? {}) };
}

export function refuseInDryRun({ options }: PageContext): void {
  if (options.dryRun) {
    throw new AgentError({
      goal: "change anything",
      found: "this is a dry run",
      hint: "Leave out --dry-run.",
      code: "usage",
    });
  }
}

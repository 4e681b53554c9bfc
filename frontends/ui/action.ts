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

/** What it takes to read and change the config. */
export type ConfigContext = Pick<PageContext, "configPath" | "cwd" | "options">;

/** `signal` aborts when the page gives up the request, or the server ends. */
export type Actions = Record<string, (body: unknown, signal: AbortSignal) => unknown>;

/** Sentences to show beside the fields of a form, by the fields' names. */
export type FieldTexts = Record<string, string>;

/** A refusal of what was typed into a form. */
export class FieldError extends AgentError {
  constructor(readonly fields: FieldTexts) {
    super({ goal: "use these settings", found: Object.values(fields).join(" "), code: "usage" });
  }
}

/** Throws if there is a problem with any field. */
export function refuseFields(problems: Partial<FieldTexts>): void {
  const found = Object.entries(problems).filter((entry): entry is [string, string] => entry[1] !== undefined);
  if (found.length > 0) throw new FieldError(Object.fromEntries(found));
}

/** Turns the clause that an error has `found` into a sentence. */
export function sentence(clause: string): string {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

/** Makes an action that validates the request's body with `input` before it calls `run`. */
export function action<Input extends z.ZodType>(
  input: Input,
  run: (args: z.output<Input>, signal: AbortSignal) => unknown,
): Actions[string] {
  return (body, signal) => {
    const { data, error } = input.safeParse(body);
    if (!error) return run(data, signal);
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

export function refuseInDryRun({ options }: ConfigContext): void {
  if (options.dryRun) {
    throw new AgentError({
      goal: "change anything",
      found: "this is a dry run",
      hint: "Leave out --dry-run.",
      code: "usage",
    });
  }
}

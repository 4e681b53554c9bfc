/** Finds the config's denials that probably miss what they were meant for. */
import type { Kind } from "../../core/grants.ts";
import { quote } from "../../core/text.ts";
import { readInstalled } from "../../plugins/installed.ts";
import { missedDenials } from "../../runtime/missed-denials.ts";
import { Permissions } from "../../runtime/permissions.ts";
import type { FieldTexts, PageContext } from "./action.ts";
import { openConfig } from "./config-file.ts";
import type { Inspector } from "./inspector.ts";
import { ruleField } from "./permissions.ts";

/** Returns the warnings for each field of the Permissions page, one on each line. */
export async function denialWarnings(context: PageContext, inspector: Inspector): Promise<FieldTexts> {
  const { config } = await openConfig(context);
  const denied = new Permissions(config.permissions, context.cwd).denied();
  const missed = missedDenials(denied);
  // Without a desktop, no program is running on it.
  const running = missed.some(({ kind }) => kind === "app") ? await inspector.appNames().catch(() => []) : [];
  const isRunning = (app: string): boolean => {
    const denial = new Permissions({ deny: { app: [app] } }, context.cwd);
    return running.some((name) => denial.denies("app", name));
  };
  const warnings: FieldTexts = {};
  function warn(kind: Kind, found: string): void {
    const field = ruleField("deny", kind);
    warnings[field] = [warnings[field], `Warning: ${found}.`].filter(Boolean).join("\n");
  }
  for (const { kind, value, found } of missed) {
    if (kind !== "app" || !isRunning(value)) warn(kind, found);
  }
  if (Array.isArray(denied.plugin)) {
    const plugins = new Set([...readInstalled(), ...config.mcpServers].map(({ name }) => name));
    for (const name of denied.plugin) {
      if (!plugins.has(name)) warn("plugin", `the denied plugin ${quote(name)} is not installed`);
    }
  }
  return warnings;
}

import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { type ModelSettings, REASONING_EFFORTS, type ReasoningEffort } from "../../runtime/config/config.ts";
import { holdsNoKey, isVariableName, isWebAddress } from "../../runtime/environment.ts";
import { type CommandLine, countFlag } from "./arguments.ts";

/**
 * Returns the config's model settings, overridden by the flags. No error repeats the address or the
 * variable's name, since the user may have put a key there.
 */
export function modelSettings(line: CommandLine, configured: ModelSettings): ModelSettings {
  const flags = line.flags as Record<string, string | undefined>;
  const { model: name, provider, "base-url": baseUrl, "api-key-env": apiKeyEnv } = flags;
  if (baseUrl !== undefined && !(isWebAddress(baseUrl) && holdsNoKey(baseUrl))) {
    throw new AgentError({
      goal: "use --base-url",
      found: "expected an http:// or https:// address with no key in it",
      code: "usage",
    });
  }
  if (apiKeyEnv !== undefined && !isVariableName(apiKeyEnv)) {
    throw new AgentError({
      goal: "use --api-key-env",
      found: "expected the name of an environment variable, and never the key itself",
      code: "usage",
    });
  }
  const fromFlags: ModelSettings = {
    name,
    provider,
    baseUrl,
    apiKeyEnv,
    maxTurns: countFlag(line, "max-turns", "turns"),
    tokenBudget: countFlag(line, "token-budget", "tokens"),
    contextTokens: countFlag(line, "context-tokens", "tokens"),
    reasoningEffort: parseEffort(flags["reasoning-effort"]),
  };
  return overridden(configured, fromFlags);
}

export function parseEffort(text: string | undefined): ReasoningEffort | undefined {
  const effort = REASONING_EFFORTS.find((name) => name === text?.toLowerCase());
  if (effort || text === undefined) return effort;
  const found = `expected one of ${REASONING_EFFORTS.join(", ")}`;
  throw new AgentError({ goal: `use the reasoning effort ${quote(text)}`, found, code: "usage" });
}

/** Returns the settings with those changes that are set. */
export function overridden(configured: ModelSettings, changes: ModelSettings): ModelSettings {
  const { provider, name = configured.name } = changes;
  // Another provider is not at the configured address, and must not get its key.
  const providerChanged = provider !== undefined &&
    provider.toLowerCase() !== configured.provider?.toLowerCase();
  const inherited = providerChanged
    ? { ...configured, baseUrl: undefined, apiKeyEnv: undefined, api: undefined }
    : configured;
  return {
    ...inherited,
    // The prices are those of the configured model.
    ...configured.name !== undefined && name !== configured.name && { prices: undefined },
    ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
  };
}

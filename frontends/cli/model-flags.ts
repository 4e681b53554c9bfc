import { AgentError } from "../../core/errors.ts";
import type { ModelSettings } from "../../runtime/config/config.ts";
import { holdsNoKey, isVariableName, isWebAddress } from "../../runtime/environment.ts";
import { type CommandLine, countIn } from "./arguments.ts";

/** The config's settings with the flags over them. No message repeats a value, which could be a key. */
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
  const given: ModelSettings = {
    name,
    provider,
    baseUrl,
    apiKeyEnv,
    maxTurns: countIn(line, "max-turns", "turns"),
    tokenBudget: countIn(line, "token-budget", "tokens"),
    contextTokens: countIn(line, "context-tokens", "tokens"),
  };
  // Another provider is not at the configured address, and must not get its key.
  const moved = provider !== undefined && provider.toLowerCase() !== configured.provider?.toLowerCase();
  return {
    ...configured,
    ...moved && { baseUrl: undefined, apiKeyEnv: undefined, api: undefined },
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
}

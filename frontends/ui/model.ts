/** The actions of the Model page: show, test and save the model's settings. No API key reaches the page. */
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { findProvider, PROVIDERS } from "../../model/providers.ts";
import type { Place } from "../../runtime/config/normalise.ts";
import { holdsNoKey, isVariableName, isWebAddress } from "../../runtime/environment.ts";
import { openSession } from "../../session/session.ts";
import { action, type Actions, optionsWithConfig, type PageContext, refuseFields } from "./action.ts";
import { openConfig, saveConfig, validateDraft } from "./config-file.ts";
import type { Draft } from "./draft.ts";

const text = z.string().trim();
const fields = z.object({ provider: text, name: text, baseUrl: text, apiKeyEnv: text });
type Fields = z.output<typeof fields>;

/** The ways to spell each field in the config: its key at the top level, then its keys inside "model". */
const SPELLINGS: Record<keyof Fields, [flat: string, ...nested: string[]]> = {
  provider: ["model_provider", "provider"],
  name: ["model_name", "name"],
  baseUrl: ["base_url", "base_url", "endpoint"],
  apiKeyEnv: ["api_key_env", "api_key_env"],
};

function addressProblem({ provider, baseUrl }: Fields): string | undefined {
  if (!baseUrl) {
    if (findProvider(provider)?.url) return undefined;
    return provider
      ? "Give the address: this provider has no common one."
      : "Give the address, or choose a provider.";
  }
  if (!isWebAddress(baseUrl)) return "Write an address that starts with http:// or https://.";
  if (!holdsNoKey(baseUrl)) return "Leave the key or login out of the address, and use the key variable.";
}

/** No problem repeats a value, which could be a key. */
function checkFields(values: Fields): void {
  const { name, apiKeyEnv } = values;
  refuseFields({
    name: name ? undefined : "Give the model's name.",
    baseUrl: addressProblem(values),
    apiKeyEnv: !apiKeyEnv || isVariableName(apiKeyEnv)
      ? undefined
      : "Write the name of a variable, such as OPENAI_API_KEY, and never the key itself.",
  });
}

/** Writes each field where the config already has it, or else in the form that the config uses. */
function setModel(draft: Draft, values: Fields): void {
  checkFields(values);
  const form = typeof draft.get(["model"]);
  const isFlat = form === "string" ||
    (form !== "object" && Object.values(SPELLINGS).some(([flat]) => draft.get([flat]) !== undefined));
  for (const [field, value] of Object.entries(values)) {
    const [flat, ...nested] = SPELLINGS[field as keyof Fields];
    const places: Place[] = [[flat], ...nested.map((key) => ["model", key])];
    if (field === "name") places.push(["model"]);
    const written = places.filter((place) => typeof draft.get(place) === "string");
    const defaultPlace = isFlat ? places[0] : places[1];
    for (const place of written.length > 0 ? written : [defaultPlace]) {
      if (value) draft.set(place, value);
      else draft.remove(place);
    }
  }
}

/** Replaces the hint that names the flag and the config's key for what the page has a field for. */
function withPageHint(error: unknown): unknown {
  if (!(error instanceof AgentError) || !error.hint?.includes("api_key_env")) return error;
  return error.with({ hint: "No key was sent: put it in a variable, and name that under Key variable." });
}

export function modelActions(context: PageContext): Actions {
  return {
    async model(): Promise<object> {
      const { config: { model }, revision } = await openConfig(context);
      return { model, revision, providers: PROVIDERS, path: context.configPath };
    },
    "model/save": action(
      z.object({ model: fields, revision: z.string() }),
      ({ model, revision }) => saveConfig(context, revision, (draft) => setModel(draft, model)),
    ),
    "model/test": action(
      z.object({ model: fields }),
      async ({ model }, signal) => {
        const { draft } = await openConfig(context);
        setModel(draft, model);
        const options = optionsWithConfig(validateDraft(draft, context), context);
        signal.throwIfAborted();
        await using session = openSession(options);
        signal.addEventListener("abort", () => session.stop(signal.reason));
        return await context.checkModel({ session, options }).catch((error) => {
          throw withPageHint(error);
        });
      },
    ),
  };
}

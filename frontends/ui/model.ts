/** The actions of the Model page: show, test and save the model's settings. No API key reaches the page. */
import { z } from "zod";
import { PROVIDERS } from "../../model/providers.ts";
import type { Place } from "../../runtime/config/normalise.ts";
import { openSession } from "../../session/session.ts";
import { action, type Actions, optionsWithConfig, type PageContext } from "./action.ts";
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

/** Writes each field where the config already has it, or else in the form that the config uses. */
function setModel(draft: Draft, values: Fields): void {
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
      z.object({ model: fields.extend({ name: text.min(1, "it has no name. Give one") }) }),
      async ({ model }) => {
        const { draft } = await openConfig(context);
        setModel(draft, model);
        const options = optionsWithConfig(validateDraft(draft, context), context);
        await using session = openSession(options);
        return await context.checkModel({ session, options });
      },
    ),
  };
}

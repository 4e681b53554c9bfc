/** Shows, tests and saves which model is asked. A key's value never reaches the page. */
import { z } from "zod";
import { PROVIDERS } from "../../model/providers.ts";
import type { Place } from "../../runtime/config/normalise.ts";
import { openSession } from "../../session/session.ts";
import { action, type Actions, optionsUnder, type Setting } from "./action.ts";
import { checked, openConfig, saveConfig } from "./config-file.ts";
import type { Draft } from "./draft.ts";

const text = z.string().trim();
const fields = z.object({ provider: text, name: text, baseUrl: text, apiKeyEnv: text });
type Fields = z.output<typeof fields>;

/** The key at the top of the file, and the keys inside "model". */
const SPELLINGS: Record<keyof Fields, [flat: string, ...nested: string[]]> = {
  provider: ["model_provider", "provider"],
  name: ["model_name", "name"],
  baseUrl: ["base_url", "base_url", "endpoint"],
  apiKeyEnv: ["api_key_env", "api_key_env"],
};

function setModel(draft: Draft, values: Fields): void {
  const form = typeof draft.get(["model"]);
  const isFlat = form === "string" ||
    form !== "object" && Object.values(SPELLINGS).some(([flat]) => draft.get([flat]) !== undefined);
  for (const [field, value] of Object.entries(values)) {
    const [flat, ...nested] = SPELLINGS[field as keyof Fields];
    const places: Place[] = [
      [flat],
      ...nested.map((key) => ["model", key]),
      ...field === "name" ? [["model"]] : [],
    ];
    const written = places.filter((place) => typeof draft.get(place) === "string");
    for (const place of written.length > 0 ? written : [places[isFlat ? 0 : 1]]) {
      if (value) draft.set(place, value);
      else draft.remove(place);
    }
  }
}

export function modelActions(setting: Setting): Actions {
  return {
    async model(): Promise<object> {
      const { config: { model }, revision } = await openConfig(setting);
      return { model, revision, providers: PROVIDERS, path: setting.configPath };
    },
    "model/save": action(
      z.object({ model: fields, revision: z.string() }),
      ({ model, revision }) => saveConfig(setting, revision, (draft) => setModel(draft, model)),
    ),
    "model/test": action(
      z.object({ model: fields.extend({ name: text.min(1, "it has no name. Give one") }) }),
      async ({ model }) => {
        const { draft } = await openConfig(setting);
        setModel(draft, model);
        const options = optionsUnder(checked(draft, setting), setting);
        await using session = openSession(options);
        return await setting.checkModel({ session, options });
      },
    ),
  };
}

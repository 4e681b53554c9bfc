/** The page that sets and tests the model. */
import { button, callServer, field, h, savingForm } from "./parts.js";

export async function modelPage() {
  const { model, providers, ...file } = await callServer("model");
  const input = (value) => h("input", { value, spellcheck: "false", autocomplete: "off" });
  const names = [...new Set([...Object.keys(providers), model.provider ?? "", ""])];
  const fields = {
    provider: h(
      "select",
      {},
      names.map((name) =>
        h(
          "option",
          { value: name, selected: name === (model.provider ?? "") },
          name || "Any server with OpenAI's API",
        )
      ),
    ),
    name: input(model.name),
    baseUrl: input(model.baseUrl),
    apiKeyEnv: input(model.apiKeyEnv),
  };
  function showDefaults() {
    const { url = "https://example.com/v1", keyEnv = "" } = providers[fields.provider.value] ?? {};
    fields.baseUrl.placeholder = url;
    fields.apiKeyEnv.placeholder = keyEnv;
  }
  showDefaults();
  fields.provider.addEventListener("change", () => {
    // Another provider is not at the old address, and must not get its key.
    const isSavedProvider = fields.provider.value === (model.provider ?? "");
    for (const key of ["baseUrl", "apiKeyEnv"]) {
      fields[key].value = isSavedProvider ? model[key] ?? "" : "";
    }
    showDefaults();
  });
  const values = () => ({
    model: Object.fromEntries(Object.entries(fields).map(([key, { value }]) => [key, value])),
  });
  const buttons = (status) =>
    button("Test", () => status.run("Asking the model…", () => callServer("model/test", values())));
  return savingForm(
    { ...file, action: "model/save", values, buttons },
    h(
      "div.card.fields",
      {},
      field("Provider", fields.provider),
      field("Model name", fields.name, "As the provider spells it."),
      field("Address", fields.baseUrl, "Leave it empty for the provider's own."),
      field(
        "Key variable",
        fields.apiKeyEnv,
        "The name of the environment variable that holds your key, never the key itself. Set it before you start Deskhand.",
      ),
    ),
  );
}

/** The page that sets and tests the model. */
import { field, savingForm, showNote } from "./form.js";
import { button, h } from "./parts.js";
import { callServer } from "./server.js";

/**
 * Empties the field while another provider is chosen, since that one is not at the old address and must not get the
 * old key. Once the user has typed in the field, it is left alone.
 */
function tieToProvider(control, provider) {
  const [saved, savedProvider] = [control.value, provider.value];
  let isTyped = false;
  control.addEventListener("input", () => isTyped = true);
  provider.addEventListener("change", () => {
    const isSetAside = !isTyped && saved !== "" && provider.value !== savedProvider;
    if (!isTyped) control.value = isSetAside ? "" : saved;
    showNote(
      control,
      isSetAside ? `${saved} was for the other provider. It returns if you choose that again.` : "",
    );
  });
}

export async function modelPage() {
  const { model, providers, ...file } = await callServer("model");
  const input = (name) => h("input", { name, value: model[name], spellcheck: "false", autocomplete: "off" });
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
    name: input("name"),
    baseUrl: input("baseUrl"),
    apiKeyEnv: input("apiKeyEnv"),
  };
  function showDefaults() {
    const { url = "https://example.com/v1", keyEnv = "" } = providers[fields.provider.value] ?? {};
    fields.baseUrl.placeholder = url;
    fields.apiKeyEnv.placeholder = keyEnv;
  }
  showDefaults();
  fields.provider.addEventListener("change", showDefaults);
  for (const key of ["baseUrl", "apiKeyEnv"]) tieToProvider(fields[key], fields.provider);
  const values = () => ({
    model: Object.fromEntries(Object.entries(fields).map(([key, { value }]) => [key, value])),
  });
  function buttons({ status, submit }) {
    const test = (signal) => submit("model/test", values(), signal);
    return button("Test", () => status.run("Asking the model…", test, { cancellable: true }));
  }
  return savingForm(
    { ...file, action: "model/save", values, buttons },
    h(
      "div.card.fields",
      {},
      field("Provider", fields.provider),
      field("Model name", fields.name, "As the provider spells it."),
      field("Address", fields.baseUrl, "Leave it empty if the provider has its own."),
      field(
        "Key variable",
        fields.apiKeyEnv,
        "The name of the environment variable that holds your key, never the key itself. Set it before you start Deskhand.",
      ),
    ),
  );
}

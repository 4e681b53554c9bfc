/** The page that browses, installs, configures and removes plugins. */
import { field, lineList, showNotes } from "./form.js";
import { badge, button, confirmDialog, fill, h, statusLine } from "./parts.js";
import { callServer } from "./server.js";

const bullets = (lines) => h("ul.facts", {}, lines.map((line) => h("li", {}, line)));

function facts({ runs, permissions, tools, notes }) {
  const part = (title, content) => content && [h("h4", {}, title), content];
  return h(
    "details",
    {},
    h("summary", {}, "What it runs and may touch"),
    part("Runs", runs && h("code", {}, runs === "Deskhand" ? "code that ships with Deskhand" : runs)),
    part("Rights", permissions.length && bullets(permissions)),
    part("Tools", tools?.length && h("p.hint", {}, tools.join(", "))),
    part("Notes", notes?.length && bullets(notes)),
  );
}

function settingsForm({ settings, usage }) {
  const args = lineList(settings.args, { name: "args" });
  const variables = lineList(settings.variables, { name: "variables" });
  const hasMarks = /\[secret \d+\]/.test(args.control.value);
  const marks = hasMarks ? " A [secret] mark stands for a key that is kept." : "";
  const element = h(
    "div.fields",
    {},
    field(
      "Arguments",
      args.control,
      `One on each line${usage ? ` (${usage})` : ", if it needs any"}.${marks}`,
    ),
    field(
      "Variables",
      variables.control,
      "The names of your environment variables that it gets, one on each line. Never their values.",
    ),
  );
  return { element, values: () => ({ args: args.values(), variables: variables.values() }) };
}

/** Sends the request, and shows each question of the install. Returns false if the user cancels. */
async function installWithConsent(request, signal) {
  const agreed = [];
  while (true) {
    const { ask: question } = await callServer("plugins/set-up", { ...request, agreed }, signal);
    if (!question) return true;
    const title = `${question.action[0].toUpperCase()}${question.action.slice(1)}?`;
    if (!await confirmDialog(title, "Approve", [bullets(question.details)])) return false;
    agreed.push(question);
  }
}

/** Asks for the arguments and variables until they are accepted, and installs. Returns false if the user cancels. */
async function setUp(plugin, { verb, revision, signal }) {
  const request = { name: plugin.name, revision };
  if (!plugin.settings) return await installWithConsent(request, signal);
  const form = plugin.failedForm ?? settingsForm(plugin);
  plugin.failedForm = undefined;
  while (await confirmDialog(`${verb} ${plugin.name}`, "Continue", [form.element])) {
    try {
      return await installWithConsent({ ...request, ...form.values() }, signal);
    } catch (error) {
      showNotes(form.element, error.fields ?? {}, "bad");
      if (error.fields) continue;
      // The next try starts with what was typed for this one.
      plugin.failedForm = form;
      throw error;
    }
  }
  return false;
}

export async function pluginsPage() {
  const status = statusLine();
  const search = h("input", {
    type: "search",
    placeholder: "Search plugins",
    "aria-label": "Search plugins",
    oninput: draw,
  });
  const lists = h("div");
  let state = await callServer("plugins");

  /**
   * A button that changes a plugin. `work` returns a message that says what it did, or nothing if cancelled.
   */
  function changeButton(verb, plugin, kind, work) {
    async function apply(signal) {
      const message = await work(signal);
      if (!message) return "";
      state = await callServer("plugins");
      draw();
      [...lists.querySelectorAll("article")].find(({ ariaLabel }) => ariaLabel === plugin.name)?.focus();
      return message;
    }
    const control = button(verb, async () => {
      if (lists.ariaBusy) return;
      lists.ariaBusy = "true";
      const cancellable = verb === "Install" || verb === "Configure";
      await status.run(`Working on ${plugin.name}…`, apply, { cancellable });
      lists.ariaBusy = null;
    }, kind);
    control.ariaLabel = `${verb} ${plugin.name}`;
    return control;
  }

  function buttons(plugin, installed) {
    const { name } = plugin;
    const setUpButton = (verb, message) =>
      changeButton(verb, plugin, "plain", async (signal) => {
        if (await setUp(plugin, { verb, revision: state.revision, signal })) return message;
      });
    if (!installed) return setUpButton("Install", `Installed ${name}.`);
    return [
      !plugin.allowed && changeButton("Allow", plugin, "primary", async () => {
        await callServer("plugins/allow", { name, revision: state.revision });
        return `Allowed ${name} for every run.`;
      }),
      plugin.settings && setUpButton("Configure", `Configured ${name}.`),
      changeButton("Remove", plugin, "quiet", async () => {
        const warning = h("p", {}, "Its grant is removed too. Scripts that use its tools will stop working.");
        if (!await confirmDialog(`Remove ${name}?`, "Remove", [warning], "danger")) return;
        return await callServer("plugins/remove", { name, revision: state.revision });
      }),
    ];
  }

  function section(title, plugins, installed) {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = plugins.filter(({ name, description, keywords }) =>
      words.every((word) => [name, description, keywords].join(" ").toLowerCase().includes(word))
    );
    const cards = matches.map((plugin) =>
      h(
        "article.card",
        { "aria-label": plugin.name, tabindex: -1 },
        h(
          "div.title",
          {},
          h("h3", {}, plugin.name),
          h("span.hint", {}, plugin.version),
          plugin.vetted ? badge("vetted", "good") : badge("unvetted", "warn"),
        ),
        h("p", {}, plugin.description),
        installed && !plugin.allowed && h("p.hint", {}, "Runs cannot use it until you allow it."),
        facts(plugin),
        h("div.buttons", {}, buttons(plugin, installed)),
      )
    );
    const none = h("p.empty", {}, plugins.length ? "Nothing matches." : "None.");
    return h(
      "section",
      { "aria-label": title },
      h("h2", {}, title),
      cards.length ? h("div.cards", {}, cards) : none,
    );
  }

  function draw() {
    fill(lists, section("Installed", state.installed, true), section("Available", state.offered, false));
  }
  draw();
  return [h("div.toolbar", {}, search, status.cancel, status.line), lists];
}

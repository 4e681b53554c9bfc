/** The page that browses, installs, configures and removes plugins. */
import { ask, badge, button, confirmed, field, fill, h, lineList, linesOf, statusLine } from "./parts.js";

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

/** Asks for the arguments and variables, then puts each question of the install. Gives whether it was done. */
async function setUp(plugin, verb, revision) {
  const { name, settings, usage } = plugin;
  if (settings) {
    const [args, variables] = [lineList(settings.args), lineList(settings.variables)];
    const marks = /\[secret \d+\]/.test(args.value) ? " A [secret] mark stands for a key that is kept." : "";
    const content = [
      field("Arguments", args, `One on each line${usage ? `: ${usage}` : ", if it needs any"}.${marks}`),
      field(
        "Variables",
        variables,
        "The names of your environment variables that it gets, one on each line. Never their values.",
      ),
    ];
    if (!await confirmed(`${verb} ${name}`, "Continue", content)) return false;
    // Kept for the next try, should this one fail. Untouched arguments may be empty or hold line breaks.
    if (args.value !== args.defaultValue) settings.args = linesOf(args);
    settings.variables = linesOf(variables);
  }
  for (const agreed = [];;) {
    const { ask: question } = await ask("plugins/set-up", { name, revision, ...settings, agreed });
    if (!question) return true;
    const title = `${question.action[0].toUpperCase()}${question.action.slice(1)}?`;
    if (!await confirmed(title, "Approve", [bullets(question.details)])) return false;
    agreed.push(question);
  }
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
  let state = await ask("plugins");

  /** `work` gives the words for what it did, if it did anything. */
  function change(verb, plugin, kind, work) {
    const control = button(verb, () =>
      status.busy() || status.run(`Working on ${plugin.name}…`, async () => {
        const done = await work();
        if (!done) return "";
        state = await ask("plugins");
        draw();
        [...lists.querySelectorAll("article")].find(({ ariaLabel }) => ariaLabel === plugin.name)?.focus();
        return done;
      }), kind);
    control.ariaLabel = `${verb} ${plugin.name}`;
    return control;
  }

  function buttons(plugin, installed) {
    const { name } = plugin;
    const settle = (verb, done) =>
      change(verb, plugin, "plain", async () => await setUp(plugin, verb, state.revision) && done);
    if (!installed) return settle("Install", `Installed ${name}.`);
    return [
      !plugin.allowed && change("Allow", plugin, "primary", async () => {
        await ask("plugins/allow", { name, revision: state.revision });
        return `Allowed ${name} for every run.`;
      }),
      plugin.settings && settle("Configure", `Configured ${name}.`),
      change(
        "Remove",
        plugin,
        "quiet",
        async () =>
          await confirmed(`Remove ${name}?`, "Remove", [
            h("p", {}, "Scripts that use its tools will stop working."),
          ], "danger") &&
          ask("plugins/remove", { name, revision: state.revision }),
      ),
    ];
  }

  function section(title, plugins, installed) {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = plugins.filter(({ name, description, keywords }) =>
      words.every((word) => [name, description, keywords].join(" ").toLowerCase().includes(word))
    );
    const cards = found.map((plugin) =>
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
  return [h("div.toolbar", {}, search, status.line), lists];
}

/** The page that edits what is allowed and denied. */
import { lineList, noteFor, savingForm, showNotes } from "./form.js";
import { button, fill, h } from "./parts.js";
import { callServer } from "./server.js";

/** For each class of permission: its title, its meaning, and an example value if it takes a list. */
const KINDS = {
  app: ["Apps", "Look at and work these programs. Only those named may be started.", "gnome-calculator"],
  read: ["Read files", "Files and folders. A relative path starts at the config's folder.", "~/Documents"],
  write: ["Change files", "Create, change and delete in these places.", "~/Documents/reports"],
  net: ["Network", "Fetch from a host, or a host and port.", "example.com:443"],
  run: ["Run programs", "These run with all your rights.", "git"],
  env: ["Variables", "Read these environment variables.", "HOME"],
  plugin: ["Plugins", "Use the tools of these plugins.", "git"],
  model: ["Models", "Let scripts send requests to these models.", "a model's name"],
  screen: ["Whole screen", "Capture all of it, and click at bare coordinates."],
  clipboard: ["Clipboard", "Read and set it."],
};

function choiceFor(rule) {
  if (rule === true) return "All";
  return rule.length ? "Listed" : "None";
}

/** Buttons that add the name of a running app to the list. They appear once `runningApps` is settled. */
function appOffers({ control, values }, label, runningApps) {
  const offers = h("div.offers", { role: "group", "aria-label": `${label}, running now` });
  function add(name) {
    control.value += `${/(^|\n)$/.test(control.value) ? "" : "\n"}${name}`;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    control.focus();
  }
  async function draw() {
    const names = (await runningApps).filter((name) => !values().includes(name));
    fill(
      offers,
      names.length && h("span.hint", {}, "Running now:"),
      names.map((name) => button(name, () => add(name))),
    );
  }
  control.addEventListener("input", draw);
  draw();
  return offers;
}

function ruleEditor(rule, { name, label, example, runningApps }) {
  const list = lineList(rule === true ? [] : rule, {
    name,
    "aria-label": `${label}, one on each line`,
    placeholder: `One on each line, such as\n${example}`,
  });
  const listing = h(
    "div",
    {},
    list.control,
    noteFor(list.control),
    runningApps && appOffers(list, label, runningApps),
  );
  const initialChoice = choiceFor(rule);
  const chosen = () => choices.querySelector(":checked").value;
  const showList = () => {
    listing.hidden = chosen() !== "Listed";
  };
  const choices = h(
    "div.choices",
    { role: "radiogroup", "aria-label": label, onchange: showList },
    (example ? ["None", "Listed", "All"] : ["None", "All"]).map((value) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name: label, value, checked: value === initialChoice }),
        value,
      )
    ),
  );
  showList();
  return {
    parts: [choices, listing],
    value() {
      if (chosen() === "All") return true;
      return chosen() === "Listed" ? list.values() : [];
    },
  };
}

export async function permissionsPage() {
  const { path, revision, ...rules } = await callServer("permissions");
  // The page is of use without a desktop too, and then offers no names.
  const runningApps = callServer("windows").catch(() => [])
    .then((windows) => [...new Set(windows.map(({ app }) => app))].filter(Boolean).sort());
  const editors = [];
  const rows = Object.entries(KINDS).map(([kind, [title, meaning, example]]) =>
    h(
      "div.rule",
      {},
      h("div", {}, h("h2", {}, title), h("p.hint", {}, meaning)),
      Object.entries({ allow: "Allow", deny: "Deny" }).map(([side, word]) => {
        const { parts, value } = ruleEditor(rules[side][kind], {
          name: `${side}.${kind}`,
          label: `${word}: ${title}`,
          example,
          runningApps: kind === "app" && runningApps,
        });
        editors.push({ side, kind, value });
        return h(`div.${side}`, { "data-side": word }, parts);
      }),
    )
  );
  function values() {
    for (const { side, kind, value } of editors) rules[side][kind] = value();
    return rules;
  }
  const head = h(
    "div.rule.head",
    { "aria-hidden": "true" },
    ["Class", "Allow", "Deny"].map((word) => h("span", {}, word)),
  );
  const warnings = () => callServer("permissions/warnings");
  const form = savingForm(
    { path, revision, action: "permissions/save", values, warnings },
    h("div.card", {}, head, rows),
  );
  // A config with a rule that cannot be used has no warnings, and saving it shows the refusal.
  warnings().then((texts) => showNotes(form, texts, "warn"), () => {});
  return form;
}

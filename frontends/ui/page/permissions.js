/** The page that edits what is allowed and denied. */
import { callServer, h, lineList, linesOf, savingForm } from "./parts.js";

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

function ruleEditor(label, rule, example) {
  const list = lineList(rule === true ? [] : rule, {
    "aria-label": `${label}, one on each line`,
    placeholder: `One on each line, such as\n${example}`,
  });
  const initialChoice = choiceFor(rule);
  const chosen = () => choices.querySelector(":checked").value;
  const showList = () => {
    list.hidden = chosen() !== "Listed";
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
    parts: [choices, list],
    value() {
      if (chosen() === "All") return true;
      return chosen() === "Listed" ? linesOf(list) : [];
    },
  };
}

export async function permissionsPage() {
  const { path, revision, ...rules } = await callServer("permissions");
  const editors = [];
  const rows = Object.entries(KINDS).map(([kind, [title, meaning, example]]) =>
    h(
      "div.rule",
      {},
      h("div", {}, h("h2", {}, title), h("p.hint", {}, meaning)),
      Object.entries({ allow: "Allow", deny: "Deny" }).map(([side, word]) => {
        const { parts, value } = ruleEditor(`${word}: ${title}`, rules[side][kind], example);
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
  return savingForm({ path, revision, action: "permissions/save", values }, h("div.card", {}, head, rows));
}

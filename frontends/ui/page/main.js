/** Takes the token out of the address, and shows the page that the address names. */
import { inspectPage } from "./inspect.js";
import { modelPage } from "./model.js";
import { confirmDialog, fill, h } from "./parts.js";
import { permissionsPage } from "./permissions.js";
import { pluginsPage } from "./plugins.js";
import { runsPage } from "./runs.js";
import { handovers, keepToken } from "./server.js";

const PAGES = new Map([
  ["model", [modelPage, "Model", "The model that does tasks given in plain words. Scripts run without one."]],
  ["permissions", [
    permissionsPage,
    "Permissions",
    "What every run may touch. Nothing is allowed unless you say so, and a denial always wins.",
  ]],
  ["plugins", [
    pluginsPage,
    "Plugins",
    "More tools for scripts and models. You see what each may touch before it is installed.",
  ]],
  ["inspect", [
    inspectPage,
    "Inspect a window",
    "Pick an element in the picture or the tree, and copy its locator into a script.",
  ]],
  ["runs", [runsPage, "Past runs", "What was done, step by step, from the journal."]],
]);

const main = document.querySelector("main");
const hasUnsavedChanges = () => main.querySelector("[data-unsaved]") !== null;
let currentPage;

async function showPage() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (token) keepToken(token);
  const name = PAGES.has(location.hash.slice(1)) ? location.hash.slice(1) : "model";
  if (hasUnsavedChanges()) {
    const warning = h("p", {}, "Your changes will be lost.");
    if (!await confirmDialog("Leave without saving?", "Leave", [warning], "danger")) {
      history.replaceState(null, "", `#${currentPage}`);
      return;
    }
  }
  history.replaceState(null, "", `#${name}`);
  // A test that hangs would keep one of the few connections that a browser makes to a server.
  main.querySelector("form .cancel")?.click();
  const [build, title, purpose] = PAGES.get(name);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  document.title = `${title} · Deskhand`;
  const heading = h("h1", { tabindex: -1 }, title);
  const body = h(`div.${name}`, {}, h("p.hint", {}, "Loading…"));
  fill(main, h("header", {}, heading, h("p", {}, purpose)), body);
  if (currentPage) heading.focus();
  currentPage = name;
  fill(body, await build().catch((error) => h("p.problem", { role: "alert" }, error.message)));
}

addEventListener("hashchange", showPage);
// A busy tab may hand over the token only after this one has given up.
handovers.addEventListener("token", () => {
  if (main.querySelector(".problem")) showPage();
});
addEventListener("beforeunload", (event) => {
  if (hasUnsavedChanges()) event.preventDefault();
});
showPage();

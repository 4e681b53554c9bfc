/** The page that shows a window's picture beside its tree, and gives an element's locator. */
import { ask, badge, button, fill, h, statusLine } from "./parts.js";
import { treeView } from "./tree.js";

/** Arrow keys pass over elements faster than a program can be asked about them. */
const SETTLE_MS = 120;

/** The smallest element at a point of the screen; of equals, the innermost. */
function rowAt(rows, x, y) {
  const size = ({ node: { bounds } }) => bounds.width * bounds.height;
  return rows.filter(({ node: { bounds: box, states } }) =>
    box && !states.includes("offscreen") && x >= box.x && y >= box.y && x < box.x + box.width &&
    y < box.y + box.height
  ).sort((a, b) => size(a) - size(b) || b.depth - a.depth)[0];
}

function inspection({ picture, tree, named, code: windowCode }) {
  const [chosen, hovered] = [h("div.outline", { hidden: true }), h("div.outline.hover", { hidden: true })];
  const [code, about, status] = [
    h("code", { "aria-label": "Locator" }),
    h("div.about", {}, h("span.hint", {}, tree.note ?? "No element is picked yet.")),
    statusLine(),
  ];
  let selected, naming, caution;

  function outline(box, { bounds, states } = {}) {
    box.hidden = !bounds || states.includes("offscreen");
    if (box.hidden) return;
    Object.assign(box.style, {
      left: `${(bounds.x - picture.x) / picture.width * 100}%`,
      top: `${(bounds.y - picture.y) / picture.height * 100}%`,
      width: `${bounds.width / picture.width * 100}%`,
      height: `${bounds.height / picture.height * 100}%`,
    });
  }

  function onSelect(node) {
    selected = node;
    outline(chosen, node);
    fill(
      about,
      h("span.role", {}, node.role),
      h("strong", {}, node.name),
      node.states.map((state) => badge(state)),
      node.note && h("span.hint", {}, node.note),
    );
    code.textContent = "";
    naming = status.run("", async () => {
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      if (selected !== node) return;
      const found = node.ref
        ? named[node.ref] ?? await ask("windows/locator", { ref: node.ref })
        : { code: windowCode };
      if (selected !== node) return;
      [code.textContent, caution] = [found.code, found.caution];
      if (caution) throw new Error(caution);
    });
  }

  async function copy() {
    await naming;
    if (!code.textContent) return;
    status.run("", async () => {
      await navigator.clipboard.writeText(code.textContent);
      if (caution) throw new Error(`Copied. ${caution}`);
      return "Copied.";
    });
  }

  const view = treeView(tree, { onSelect, onHover: (node) => outline(hovered, node), onEnter: copy });
  function under({ clientX, clientY, target }) {
    const { left, top, width, height } = target.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (clientY - top) / height];
    return rowAt(view.rows, picture.x + x * picture.width, picture.y + y * picture.height) ?? view.rows[0];
  }
  const photo = picture.missing ? h("p.hint", {}, picture.missing) : h(
    "div.photo",
    {},
    h("img", {
      src: `data:image/png;base64,${picture.png}`,
      alt: "The window",
      onclick: (event) => view.reveal(under(event)),
      onpointermove: (event) => outline(hovered, under(event).node),
      onpointerleave: () => outline(hovered),
    }),
    hovered,
    chosen,
  );
  return [
    h("div.panes", {}, h("div.card.stage", {}, photo), h("div.card", {}, view.element)),
    h("div.card.locator", {}, about, status.line, code, button("Copy locator", copy, "primary")),
  ];
}

export async function inspectPage() {
  const [status, stage] = [statusLine(), h("div")];
  const choice = h("select", { "aria-label": "Window", onchange: () => fill(stage, hint()) });
  const hint = () =>
    h(
      "p.empty",
      {},
      windows.length
        ? "Choose a window and press Inspect. It may come to the front for a moment."
        : "No window is open that may be looked at.",
    );
  let windows = [];

  async function list() {
    const before = windows[choice.selectedIndex];
    windows = await ask("windows");
    fill(
      choice,
      windows.map(({ app, pid, title }) =>
        h(
          "option",
          { selected: pid === before?.pid && title === before.title },
          `${title || "Untitled"} — ${app}`,
        )
      ),
    );
    fill(stage, hint());
  }

  function onsubmit(event) {
    event.preventDefault();
    const window = windows[choice.selectedIndex];
    if (!window) return;
    status.run("Looking…", async () => {
      fill(stage);
      const seen = await ask("windows/look", window);
      if (window === windows[choice.selectedIndex]) fill(stage, inspection(seen));
    });
  }

  await list();
  const refresh = button("Refresh list", () => status.run("", list));
  return [
    h("form.toolbar", { onsubmit }, choice, h("button.primary", {}, "Inspect"), refresh, status.line),
    stage,
  ];
}

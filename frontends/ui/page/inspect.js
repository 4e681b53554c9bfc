/** The page that shows a window's picture beside its tree, and gives an element's locator. */
import { badge, button, fill, h, statusLine } from "./parts.js";
import { callServer } from "./server.js";
import { treeView } from "./tree.js";

/** Arrow keys pass over elements faster than a program can be asked about them, so the request is delayed. */
const DEBOUNCE_MS = 120;

/** Returns the row of the smallest element at a point of the screen. Among equals, the innermost wins. */
function rowAt(rows, x, y) {
  const size = ({ node: { bounds } }) => bounds.width * bounds.height;
  return rows.filter(({ node: { bounds: box, states } }) =>
    box && !states.includes("offscreen") && x >= box.x && y >= box.y && x < box.x + box.width &&
    y < box.y + box.height
  ).sort((a, b) => size(a) - size(b) || b.depth - a.depth)[0];
}

function inspectionView({ picture, tree, locatorsByRef, code: windowCode }) {
  const selectionBox = h("div.outline", { hidden: true });
  const hoverBox = h("div.outline.hover", { hidden: true });
  const code = h("code", { "aria-label": "Locator" });
  const about = h("div.about", {}, h("span.hint", {}, tree.note ?? "No element is picked yet."));
  const status = statusLine();
  const copyButton = button("Copy locator", copy, "primary");
  copyButton.disabled = true;
  let pendingLocator, caution;

  async function locatorFor({ ref }, signal) {
    if (!ref) return { code: windowCode };
    return locatorsByRef[ref] ?? await callServer("windows/locator", { ref }, signal);
  }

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
    outline(selectionBox, node);
    fill(
      about,
      h("span.role", {}, node.role),
      h("strong", {}, node.name),
      node.states.map((state) => badge(state)),
      node.note && h("span.hint", {}, node.note),
    );
    code.textContent = "";
    copyButton.disabled = false;
    pendingLocator = status.run("", async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MS));
      if (signal.aborted) return;
      const locator = await locatorFor(node, signal);
      if (signal.aborted) return;
      code.textContent = locator.code;
      caution = locator.caution;
      if (caution) throw new Error(caution);
    });
  }

  async function copy() {
    const asked = pendingLocator;
    await asked;
    if (asked !== pendingLocator) return;
    status.run("", async () => {
      if (!code.textContent) {
        // The locator of another element must not be pasted in place of this one's.
        await navigator.clipboard.writeText("");
        throw new Error("Nothing was copied: this element has no locator. Inspect the window again.");
      }
      await navigator.clipboard.writeText(code.textContent);
      if (caution) throw new Error(`Copied. ${caution}`);
      return "Copied.";
    });
  }

  const view = treeView(tree, { onSelect, onHover: (node) => outline(hoverBox, node), onEnter: copy });
  function rowUnderPointer({ clientX, clientY, target }) {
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
      onclick: (event) => view.reveal(rowUnderPointer(event)),
      onpointermove: (event) => outline(hoverBox, rowUnderPointer(event).node),
      onpointerleave: () => outline(hoverBox),
    }),
    hoverBox,
    selectionBox,
  );
  return [
    h("div.panes", {}, h("div.card.stage", {}, photo), h("div.card", {}, view.element)),
    h("div.card.locator", {}, about, status.line, code, copyButton),
  ];
}

export async function inspectPage() {
  const status = statusLine();
  const stage = h("div");
  const windowSelect = h("select", { "aria-label": "Window", onchange: () => fill(stage, hint()) });
  const hint = () =>
    h(
      "p.empty",
      {},
      windows.length
        ? "Choose a window and press Inspect. It may come to the front for a moment."
        : "No window is open that may be looked at.",
    );
  let windows = [];

  async function loadWindows() {
    const before = windows[windowSelect.selectedIndex];
    windows = await callServer("windows");
    fill(
      windowSelect,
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
    const window = windows[windowSelect.selectedIndex];
    if (!window) return;
    status.run("Looking…", async (signal) => {
      fill(stage);
      const result = await callServer("windows/inspect", window, signal);
      if (window === windows[windowSelect.selectedIndex]) fill(stage, inspectionView(result));
    });
  }

  await loadWindows();
  const refresh = button("Refresh list", () => status.run("", loadWindows));
  return [
    h("form.toolbar", { onsubmit }, windowSelect, h("button.primary", {}, "Inspect"), refresh, status.line),
    stage,
  ];
}

/** The helpers that all pages are built with. A string only ever becomes a text node, never markup. */

/**
 * Creates an element. `tag` may carry classes, as in "p.hint". An attribute that starts with "on" is a
 * listener.
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * Replaces the element's children. Falsy children are left out, so `condition && child` makes one optional.
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

/**
 * A line that shows the state of some work. `run` shows `busyText`, and then what `work` returns, which is a text or
 * a `{ state, text }`, or the message of its error. Whatever is shown next aborts the signal that `work` is given,
 * and hides that work's result. The `cancel` button is visible during work that is `cancellable`.
 */
export function statusLine() {
  const line = h("p.status", { role: "status" });
  const cancel = button("Cancel", () => show("plain", "Cancelled."), "cancel");
  cancel.hidden = true;
  let running;
  function show(state, text = "") {
    running?.abort();
    cancel.hidden = true;
    line.dataset.state = state;
    line.textContent = text;
  }
  async function run(busyText, work, { cancellable = false } = {}) {
    show("busy", busyText);
    cancel.hidden = !cancellable;
    running = new AbortController();
    const { signal } = running;
    try {
      const result = await work(signal);
      if (!signal.aborted) show(result?.state ?? "good", result?.text ?? result);
    } catch (error) {
      if (!signal.aborted) show("bad", error.message);
    }
  }
  return { line, cancel, show, run };
}

export function button(label, onclick, kind = "plain") {
  return h(`button.${kind}`, { type: "button", onclick }, label);
}

export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, {}, text);
}

/**
 * Shows a dialog, and returns whether the user chose `verb`. The focus starts on Cancel, unless there is a
 * field to fill.
 */
export function confirmDialog(title, verb, content, kind = "primary") {
  const cancel = button("Cancel", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("h2", {}, title),
    ...content,
    h("div.buttons", {}, cancel, button(verb, () => dialog.close("yes"), kind)),
  );
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("[aria-invalid]") ?? dialog.querySelector("textarea") ?? cancel).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    })
  );
}

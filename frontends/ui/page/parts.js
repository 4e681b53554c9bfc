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

/** Calls an action of the server, and returns its result. */
export async function callServer(action, body = {}) {
  const response = await fetch(action, {
    method: "POST",
    headers: { authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error(`Cannot reach Deskhand: it has ended. Run "agent ui" again.`);
  });
  if (response.status === 401) {
    throw new Error(`Cannot sign in: open the whole address that "agent ui" printed.`);
  }
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

/**
 * A line that shows the state of some work. `run` shows `busyText`, and then the text that `work` returns or
 * the message of its error. Only the latest run's result is shown.
 */
export function statusLine() {
  const line = h("p.status", { role: "status" });
  let latestRun = 0;
  const show = (state, text = "") => {
    line.dataset.state = state;
    line.textContent = text;
  };
  async function run(busyText, work) {
    const thisRun = ++latestRun;
    show("busy", busyText);
    try {
      const text = await work();
      if (thisRun === latestRun) show("good", text);
    } catch (error) {
      if (thisRun === latestRun) show("bad", error.message);
    }
  }
  return { line, show, run, busy: () => line.dataset.state === "busy" };
}

export function button(label, onclick, kind = "plain") {
  return h(`button.${kind}`, { type: "button", onclick }, label);
}

export function field(label, control, hint) {
  const id = crypto.randomUUID();
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div.field",
    {},
    h("label", { for: id }, label),
    control,
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
}

export function lineList(values, attributes) {
  return h("textarea", { spellcheck: "false", rows: 2, ...attributes }, values.join("\n"));
}

export function linesOf({ value }) {
  return value.split("\n").map((line) => line.trim()).filter(Boolean);
}

export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, {}, text);
}

/**
 * A form with a Save button. The form is marked while it holds changes, so that leaving the page asks first.
 */
export function savingForm({ path, revision, action, values, buttons = () => [] }, ...content) {
  const status = statusLine();
  const form = h(
    "form",
    {
      oninput() {
        form.dataset.unsaved = "";
        status.show("plain", "Not saved yet.");
      },
      onsubmit(event) {
        event.preventDefault();
        if (status.busy()) return;
        status.run("Saving…", async () => {
          const sent = JSON.stringify(values());
          revision = await callServer(action, { ...values(), revision });
          if (JSON.stringify(values()) !== sent) {
            throw new Error("Saved, but not your latest change. Save again.");
          }
          delete form.dataset.unsaved;
          return `Saved to ${path}`;
        });
      },
    },
    ...content,
    h("div.actions", {}, h("button.primary", {}, "Save"), buttons(status), status.line),
  );
  return form;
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
  (dialog.querySelector("textarea") ?? cancel).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    })
  );
}

/** What the pages are made of. A text only ever becomes a text node. */

/** `tag` may carry classes, as in "p.hint". An attribute that starts with "on" is a listener. */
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

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export async function ask(action, body = {}) {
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

/** A line that tells how some work goes. `work` gives the words for its success. */
export function statusLine() {
  const line = h("p.status", { role: "status" });
  let latest;
  const say = (state, text = "") => {
    line.dataset.state = state;
    line.textContent = text;
  };
  async function run(doing, work) {
    const own = latest = Symbol();
    say("busy", doing);
    const outcome = await work().then((text) => ["good", text], (error) => ["bad", error.message]);
    if (own === latest) say(...outcome);
  }
  return { line, say, run, busy: () => line.dataset.state === "busy" };
}

export function button(label, onclick, kind = "plain") {
  return h(`button.${kind}`, { type: "button", onclick }, label);
}

export function field(label, control, hint) {
  const id = control.id = crypto.randomUUID();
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

/** A form with a Save button. It is marked while it holds changes, so that leaving the page asks first. */
export function savingForm({ path, revision, action, values, buttons = () => [] }, ...content) {
  const status = statusLine();
  const form = h(
    "form",
    {
      oninput() {
        form.dataset.unsaved = "";
        status.say("plain", "Not saved yet.");
      },
      onsubmit(event) {
        event.preventDefault();
        if (status.busy()) return;
        status.run("Saving…", async () => {
          const sent = JSON.stringify(values());
          revision = await ask(action, { ...values(), revision });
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

/** Gives whether the user chose `verb`. The focus starts on Cancel, unless there is a field to fill. */
export function confirmed(title, verb, content, kind = "primary") {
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

/** The fields of a form, the notes beside them, and the form that saves them. */
import { h, statusLine } from "./parts.js";
import { callServer } from "./server.js";

const LINE_BREAK = /\r\n?|\n/;

/** Returns the place for a problem or a warning about the control, which `showNotes` fills. */
export function noteFor(control) {
  const id = crypto.randomUUID();
  control.setAttribute("aria-describedby", id);
  control.addEventListener("input", () => showNote(control));
  return h("p.note", { id });
}

/** `tone` is "bad" for a refusal and "warn" for a warning. Without a text, the note is removed. */
export function showNote(control, text = "", tone = "") {
  const [id] = control.getAttribute("aria-describedby").split(" ");
  const note = control.parentElement.querySelector(`[id="${id}"]`);
  note.textContent = text;
  note.className = `note ${tone}`;
  control.ariaInvalid = text && tone === "bad" ? "true" : null;
}

/** Shows each text beside the control of that name, and removes the other notes. Returns the first such control. */
export function showNotes(container, texts, tone) {
  const controls = [...container.querySelectorAll("[name][aria-describedby]")];
  for (const control of controls) showNote(control, texts[control.name], tone);
  return controls.find(({ name }) => texts[name]);
}

export function field(label, control, hint) {
  const id = crypto.randomUUID();
  const note = noteFor(control);
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${note.id} ${id}-hint`);
  return h(
    "div.field",
    {},
    h("label", { for: id }, label),
    control,
    note,
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
}

/**
 * Returns the values in a text with one on each line. What the user has typed is trimmed, and its blank lines are
 * dropped. A value that was there `before` stays as it was, even if it is blank or has several lines.
 */
function valuesIn(text, before) {
  const lines = text.split(LINE_BREAK);
  const unused = before.map((value, index) => ({ value, index, own: value.split(LINE_BREAK) }))
    .sort((a, b) => b.own.length - a.own.length);
  const values = [];
  function comesNext({ value, index, own }) {
    if (!own.every((line, offset) => line === lines[offset])) return false;
    // An empty line is an old empty value only next to one of that value's neighbours.
    return value !== "" || values.at(-1) === before[index - 1] || lines[1] === before[index + 1];
  }
  while (lines.length > 0) {
    const position = unused.findIndex(comesNext);
    if (position >= 0) {
      const [{ value, own }] = unused.splice(position, 1);
      values.push(value);
      lines.splice(0, own.length);
    } else {
      const typed = lines.shift().trim();
      if (typed) values.push(typed);
    }
  }
  return values;
}

/** A text area with one value on each line. */
export function lineList(before, attributes) {
  const control = h("textarea", { spellcheck: "false", rows: 2, ...attributes }, before.join("\n"));
  return { control, values: () => valuesIn(control.value, before) };
}

/**
 * A form with a Save button. The form is marked while it holds changes, so that leaving the page asks first.
 * `buttons` is given the form's status line, and its `submit`, which shows a refusal beside the fields.
 * `warnings` returns the texts to show beside the fields after a save.
 */
export function savingForm(
  { path, revision, action, values, buttons = () => [], warnings = () => ({}) },
  ...content
) {
  const status = statusLine();
  let isSaving = false;

  async function submit(action, body, signal) {
    try {
      return await callServer(action, body, signal);
    } catch (error) {
      const first = error.fields && showNotes(form, error.fields, "bad");
      if (!first) throw error;
      first.focus();
      throw new Error("Correct the marked fields first.");
    }
  }

  async function save() {
    const sent = JSON.stringify(values());
    isSaving = true;
    try {
      revision = await submit(action, { ...values(), revision });
    } finally {
      isSaving = false;
    }
    if (JSON.stringify(values()) !== sent) throw new Error("Saved, but not your latest change. Save again.");
    delete form.dataset.unsaved;
    const firstWarned = showNotes(form, await warnings(), "warn");
    if (!firstWarned) return `Saved to ${path}`;
    firstWarned.parentElement.scrollIntoView({ block: "nearest" });
    return { state: "warn", text: `Saved to ${path}, with a warning. Check the marked fields.` };
  }

  const form = h(
    "form",
    {
      oninput() {
        form.dataset.unsaved = "";
        // A save that is under way reports this change itself.
        if (!isSaving) status.show("plain", "Not saved yet.");
      },
      onsubmit(event) {
        event.preventDefault();
        if (!isSaving) status.run("Saving…", save);
      },
    },
    ...content,
    h(
      "div.actions",
      {},
      h("button.primary", {}, "Save"),
      buttons({ status, submit }),
      status.cancel,
      status.line,
    ),
  );
  return form;
}

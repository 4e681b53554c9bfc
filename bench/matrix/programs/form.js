// The form as a web page, for Chromium and Firefox. ../channel.ts describes the controls and the requests.
const DECOY = "Memo";
const MAX_LENGTH = 6;
const BUSY_MS = 400;
const SHIFT_INTERVAL_MS = 900;

const controls = (await (await fetch("controls")).json()).map((description) => {
  const [column, kind, way, label, initial, options] = description.split("|");
  return { column, kind, way, label, initial, options: options.split(",") };
});
const dialog = document.querySelector("dialog");
const setters = [];
let model;

const digitsOf = (text) => text.replace(/\D/g, "");
const masked = (text) => digitsOf(text).replace(/^(...)(.)/, "$1-$2");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function take(control, value) {
  model.values[control.label] = control.way === "mask" ? digitsOf(value) : String(value);
}

/** Takes the value on `type` events. The way "edit" ignores an event that no user caused. */
function takeOn(type, control, widget, read) {
  widget.addEventListener(type, (event) => {
    if (control.way !== "edit" || event.isTrusted) take(control, read());
  });
}

function press(label) {
  model.events.push(`press ${label}`);
  if (label !== "Save") return;
  const takenOnLeaving = controls.filter(({ way }) => way === "leave");
  model.values.Save = takenOnLeaving.map((control) => model.values[control.label]).join("|");
}

function pressInRow(verb, index) {
  model.events.push(`press ${verb} ${model.rows[index]}`);
  if (!model.timer) return;
  model.events.push(
    `note the rows moved ${Math.round(performance.now() - model.shiftedAt)} ms before the press`,
  );
}

function labelled(control, widget, show = (value) => widget.value = value) {
  widget.id = control.label;
  setters.push(() => show(control.initial));
  return [
    element("label", { className: "caption", htmlFor: widget.id, id: `${widget.id}-label` }, control.label),
    widget,
  ];
}

function textField(control, field, read = () => field.value, show = undefined) {
  field.spellcheck = false;
  field.autocomplete = "off";
  if (control.way === "limit") field.maxLength = MAX_LENGTH;
  const rewrite = { validator: digitsOf, mask: masked }[control.way];
  field.addEventListener("input", () => {
    if (rewrite && field.value !== rewrite(field.value)) field.value = rewrite(field.value);
    if (model.armed && read() && --model.countdown === 0) disturb(model.armed);
  });
  if (control.way === "enter") {
    field.addEventListener("keydown", ({ key }) => key === "Enter" && take(control, read()));
  } else {
    takeOn(control.way === "leave" ? "blur" : "input", control, field, read);
  }
  return labelled(control, field, show);
}

function choiceList(control, size) {
  const select = element(
    "select",
    { size },
    ...control.options.map((option) => element("option", {}, option)),
  );
  takeOn("change", control, select, () => select.value);
  if (size) select.ondblclick = () => model.events.push(`open ${select.value}`);
  return labelled(control, select);
}

/** Each builder returns the elements of one kind of control. */
const BUILDERS = {
  text: (control) => textField(control, element("input")),
  password: (control) => textField(control, element("input", { type: "password" })),
  multiline: (control) => textField(control, element("textarea")),
  spin: (control) => textField(control, element("input", { type: "number", min: 0, max: 100 })),
  dropdown: (control) => choiceList(control, 0),
  list: (control) => choiceList(control, control.options.length),
  button: ({ label }) => [element("button", { id: label, onclick: () => press(label) }, label)],
  rich(control) {
    const editor = element("div", { contentEditable: "true", role: "textbox", ariaMultiLine: "true" });
    editor.setAttribute("aria-labelledby", `${control.label}-label`);
    const show = (value) => editor.replaceChildren(element("b", {}, value));
    return textField(control, editor, () => editor.innerText.replace(/\n$/, ""), show);
  },
  slider(control) {
    const slider = element("input", { type: "range", min: 0, max: 20 });
    takeOn(control.way === "edit" ? "input" : "change", control, slider, () => slider.value);
    return labelled(control, slider);
  },
  checkbox(control) {
    const box = element("input", { type: "checkbox" });
    takeOn(control.way === "edit" ? "click" : "change", control, box, () => box.checked);
    setters.push(() => box.checked = control.initial === "true");
    return [element("label", {}, box, control.label)];
  },
  radio: (control) =>
    control.options.map((option) => {
      const radio = element("input", { type: "radio", name: control.label });
      takeOn(control.way === "edit" ? "click" : "change", control, radio, () => option);
      setters.push(() => radio.checked = option === control.initial);
      return element("label", {}, radio, option);
    }),
  tabs(control) {
    const tabs = control.options.map((option) => element("button", { role: "tab" }, option));
    const show = (value) => tabs.forEach((tab) => tab.ariaSelected = String(tab.textContent === value));
    for (const tab of tabs) {
      tab.onclick = () => {
        show(tab.textContent);
        take(control, tab.textContent);
      };
    }
    setters.push(() => show(control.initial));
    return [element("div", { role: "tablist" }, ...tabs)];
  },
  rows(control) {
    const rows = control.options.map((_, index) =>
      element(
        "li",
        { className: "row" },
        element("span"),
        element("button", { onclick: () => pressInRow("View", index) }),
        element("button", { onclick: () => pressInRow("Mark", index) }, "Mark"),
      )
    );
    return [element("ul", {}, element("li", { id: "banner" }, "News"), ...rows)];
  },
};

function showRows() {
  document.getElementById("banner").hidden = !model.banner;
  document.querySelectorAll(".row").forEach(({ children: [label, view] }, index) => {
    if (label.textContent === model.rows[index]) return;
    label.textContent = model.rows[index];
    view.textContent = `View ${model.rows[index]}`;
  });
}

const DISTURBANCES = {
  dialog: () => dialog.showModal(),
  focus: () => document.getElementById(DECOY).focus(),
  busy() {
    const end = performance.now() + BUSY_MS;
    while (performance.now() < end);
  },
  shift() {
    model.banner = !model.banner;
    model.shiftedAt = performance.now();
    showRows();
  },
  reuse() {
    model.rows.unshift(model.rows.pop());
    showRows();
  },
  timer() {
    DISTURBANCES.shift();
    model.timer = setInterval(DISTURBANCES.shift, SHIFT_INTERVAL_MS);
  },
};

function disturb(name) {
  model.armed = undefined;
  DISTURBANCES[name]();
}

function reset() {
  clearInterval(model?.timer);
  dialog.close();
  document.getElementById("Save").focus();
  document.querySelector("ul").scrollTop = 0;
  model = {
    values: Object.fromEntries(controls.map(({ label, initial }) => [label, initial])),
    events: [],
    rows: [...controls.find(({ kind }) => kind === "rows").options],
  };
  for (const setter of setters) setter();
  showRows();
}

function answer() {
  const pairs = [...Object.entries(model.values), ...model.events.map((event) => ["event", event])];
  socket.send(new URLSearchParams(pairs).toString());
  if (model.armed === "busy" && model.countdown === 0) disturb("busy");
}

for (const control of controls) {
  const row = element("div", { className: "control" }, ...BUILDERS[control.kind](control));
  document.querySelectorAll(".column")[control.column].append(row);
}
dialog.onsubmit = ({ submitter }) => model.events.push(`answer ${submitter.value}`);
dialog.oncancel = () => model.events.push("answer Escape");
reset();

const socket = new WebSocket(`ws://${location.host}/channel`);
socket.onmessage = ({ data }) => {
  const [request, name, count] = data.split(" ");
  if (request === "reset") reset();
  if (request === "arm") {
    Object.assign(model, { armed: name, countdown: Number(count) });
    if (model.countdown === 0 && name !== "busy") disturb(name);
  }
  // A browser hands queued input to the page before it draws the next frame.
  requestAnimationFrame(() => setTimeout(answer));
};

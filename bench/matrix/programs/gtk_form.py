"""The form in GTK 3 or GTK 4."""
import gi
from model import DECOY, MAX_LENGTH, TITLE, Model, controls, digits_of, masked, variant

GTK4 = variant == "gtk4"
gi.require_version("Gtk", "4.0" if GTK4 else "3.0")
from gi.repository import Gio, GLib, Gtk

VERTICAL = Gtk.Orientation.VERTICAL


def box(*children, **properties):
    container = Gtk.Box(spacing=8, **properties)
    for child in children:
        container.append(child) if GTK4 else container.add(child)
    return container


def holding(container, child):
    container.set_child(child) if GTK4 else container.add(child)
    return container


def scrolled(child, height):
    window = Gtk.ScrolledWindow(min_content_height=height, min_content_width=220)
    window.set_policy(Gtk.PolicyType.NEVER, Gtk.PolicyType.AUTOMATIC)
    return holding(window, child)


def button(label, on_click):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: on_click())
    return widget


def on_leave(widget, callback):
    if GTK4:
        controller = Gtk.EventControllerFocus()
        controller.connect("leave", lambda _: callback())
        widget.add_controller(controller)
    else:
        widget.connect_after("focus-out-event", lambda *_: callback())


def on_key_release(widget, callback):
    if GTK4:
        controller = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
        controller.connect("key-released", lambda *_: callback())
        widget.add_controller(controller)
    else:
        widget.connect("key-release-event", lambda *_: callback())


class Form(Model):
    def __init__(self, application):
        super().__init__()
        self.dialog = None
        self.widgets = {}
        self.window = Gtk.ApplicationWindow(application=application, title=TITLE, show_menubar=True)
        grids = [Gtk.Grid(row_spacing=8, column_spacing=8, margin_start=12, margin_top=12) for _ in range(3)]
        for row, control in enumerate(controls):
            widget = self.build(control)
            if widget:
                grids[control.column].attach(widget, 1, row, 1, 1)
            if control.label in self.widgets and control.kind != "button":
                label = Gtk.Label(label=control.label, xalign=0)
                label.set_mnemonic_widget(self.widgets[control.label])
                grids[control.column].attach(label, 0, row, 1, 1)
        holding(self.window, box(*grids, margin_end=12, margin_bottom=12))
        self.window.present() if GTK4 else self.window.show_all()
        GLib.io_add_watch(self.socket.fileno(), GLib.PRIORITY_DEFAULT, GLib.IO_IN, self.on_request)

    def on_request(self, *_):
        self.serve(self.requests.readline())
        return True

    def build_text(self, control):
        entry = self.widgets[control.label] = Gtk.Entry(visibility=control.kind != "password")
        take = lambda *_: self.take(control, entry.get_text())
        entry.connect("changed", lambda _: self.text_changed(control, entry.get_text()))
        if control.way == "edit":
            on_key_release(entry, take)
        elif control.way == "leave":
            on_leave(entry, take)
        elif control.way == "enter":
            entry.connect("activate", take)
        elif control.way == "limit":
            entry.set_max_length(MAX_LENGTH)
        elif control.way == "validator":
            (entry.get_delegate() if GTK4 else entry).connect("insert-text", self.refuse_letters)
        elif control.way == "mask":
            entry.connect("changed", lambda _: GLib.idle_add(self.apply_mask, entry))
        return entry, entry.set_text

    build_password = build_text

    def refuse_letters(self, editable, text, *_):
        if text != digits_of(text):
            editable.stop_emission_by_name("insert-text")

    def apply_mask(self, entry):
        if entry.get_text() != masked(entry.get_text()):
            entry.set_text(masked(entry.get_text()))
            entry.set_position(-1)

    def build_multiline(self, control):
        view = self.widgets[control.label] = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
        buffer = view.get_buffer()
        buffer.connect("changed", lambda _: self.text_changed(control, buffer.props.text))
        if control.way == "leave":
            on_leave(view, lambda: self.take(control, buffer.props.text))
        return scrolled(view, 70), buffer.set_text

    def build_spin(self, control):
        spin = self.widgets[control.label] = Gtk.SpinButton.new_with_range(0, 100, 1)

        def take_shown():
            self.take(control, spin.get_text())

        if control.way == "leave":
            on_leave(spin, take_shown)
        else:
            spin.connect("value-changed", lambda _: self.take(control, spin.get_value_as_int()))

        def show(value):
            spin.set_value(int(value))
            spin.set_text(value)

        return spin, show

    def build_slider(self, control):
        scale = self.widgets[control.label] = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 20, 1)
        scale.set_round_digits(0)
        if control.way == "edit":
            scale.connect("change-value", lambda _, __, value: self.take(control, min(20, max(0, round(value)))))
        else:
            scale.connect("value-changed", lambda _: self.take(control, round(scale.get_value())))
        return scale, lambda value: scale.set_value(int(value))

    def build_checkbox(self, control):
        check = Gtk.CheckButton(label=control.label)
        check.connect("toggled", lambda _: self.take(control, str(check.get_active()).lower()))
        return check, lambda value: check.set_active(value == "true")

    def build_radio(self, control):
        radios = {}
        for option in control.options:
            radio = radios[option] = (Gtk.CheckButton if GTK4 else Gtk.RadioButton)(label=option)
            if len(radios) > 1:
                (radio.set_group if GTK4 else radio.join_group)(radios[control.options[0]])
            radio.connect("toggled", lambda it: it.get_active() and self.take(control, it.get_label()))
        return box(*radios.values()), lambda value: radios[value].set_active(True)

    def build_dropdown(self, control):
        if GTK4:
            widget, name = Gtk.DropDown.new_from_strings(control.options), "selected"
        else:
            widget, name = Gtk.ComboBoxText(), "active"
            for option in control.options:
                widget.append_text(option)
        self.widgets[control.label] = widget
        widget.connect(f"notify::{name}", lambda *_: self.take(control, control.options[widget.get_property(name)]))
        return widget, lambda value: widget.set_property(name, control.options.index(value))

    def build_list(self, control):
        widget = self.widgets[control.label] = Gtk.ListBox(activate_on_single_click=False)
        for option in control.options:
            widget.insert(Gtk.Label(label=option, xalign=0), -1)
        widget.connect("row-selected", lambda _, row: row and self.take(control, control.options[row.get_index()]))
        widget.connect("row-activated", lambda _, row: self.record(f"open {control.options[row.get_index()]}"))
        return widget, lambda value: widget.select_row(widget.get_row_at_index(control.options.index(value)))

    def build_tabs(self, control):
        notebook = Gtk.Notebook()
        for option in control.options:
            notebook.append_page(Gtk.Label(label="Nothing yet"), Gtk.Label(label=option))
        notebook.connect("switch-page", lambda _, __, index: self.take(control, control.options[index]))
        return notebook, lambda value: notebook.set_current_page(control.options.index(value))

    def build_button(self, control):
        self.widgets[control.label] = button(control.label, lambda: self.press(control.label))
        return self.widgets[control.label], None

    def build_menu(self, control):
        application, items, bar = self.window.get_application(), Gio.Menu(), Gio.Menu()
        for option in control.options:
            action = Gio.SimpleAction(name=option)
            action.connect("activate", lambda it, _: self.record(f"menu {it.get_name()}"))
            application.add_action(action)
            items.append(option, f"app.{option}")
        bar.append_submenu(control.label, items)
        application.set_menubar(bar)
        return None, None

    def build_rows(self, control):
        self.row_widgets = [
            (
                Gtk.Label(width_chars=8, xalign=0),
                button("", lambda index=index: self.press_in_row("View", index)),
                button("Mark", lambda index=index: self.press_in_row("Mark", index)),
            )
            for index in range(len(control.options))
        ]
        for _, view, _ in self.row_widgets:
            view.set_size_request(140, -1)
        self.banner_label = Gtk.Label(label="News", height_request=34)
        rows = [box(*widgets, margin_end=20) for widgets in self.row_widgets]
        self.scroller = scrolled(box(self.banner_label, *rows, orientation=VERTICAL), 250)
        return self.scroller, None

    def show_rows(self):
        self.banner_label.set_visible(self.banner)
        for name, (label, view, _) in zip(self.rows, self.row_widgets):
            label.set_label(name)
            view.set_label(f"View {name}")

    def open_dialog(self):
        self.dialog = Gtk.MessageDialog(transient_for=self.window, modal=True, title="Reminder", text="A reminder is due.")
        self.dialog.add_buttons("Dismiss", 0, "Snooze", 1)
        self.dialog.set_default_response(0)
        self.dialog.connect("response", self.on_answer)
        self.dialog.present()

    def on_answer(self, _, response):
        self.record(f"answer {response}")
        self.close_dialog()

    def close_dialog(self):
        if self.dialog:
            self.dialog.destroy()
            self.dialog = None

    def focus_decoy(self):
        self.widgets[DECOY].grab_focus()

    def restore(self):
        self.close_dialog()
        self.widgets["Save"].grab_focus()
        self.scroller.get_vadjustment().set_value(0)

    def later(self, ms, callback):
        GLib.timeout_add(ms, callback)

    def when_idle(self, callback):
        self.window.get_display().sync()
        GLib.idle_add(callback, priority=GLib.PRIORITY_LOW)


GLib.set_prgname(f"form-{variant}")
app = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
app.connect("activate", Form)
app.run([])

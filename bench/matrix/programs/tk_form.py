"""The form in Tk, which has no accessibility tree."""
import tkinter as tk
from tkinter import font, ttk

from model import DECOY, MAX_LENGTH, TITLE, Model, controls, digits_of, masked

UNLABELLED = ("checkbox", "radio", "tabs", "button", "rows")


class Form(Model):
    def __init__(self):
        super().__init__()
        self.dialog = None
        self.widgets = {}
        self.window = tk.Tk(className="form-tk")
        self.window.title(TITLE)
        for name in ("TkDefaultFont", "TkTextFont", "TkMenuFont", "TkFixedFont"):
            font.nametofont(name).configure(family="DejaVu Sans", size=11)
        columns = [ttk.Frame(self.window, padding=12) for _ in range(3)]
        for column in columns:
            column.pack(side="left", fill="both")
        for row, control in enumerate(controls):
            column = columns[control.column]
            widget = self.widgets[control.label] = self.build(control, column)
            if widget:
                widget.grid(row=row, column=1, sticky="w", pady=7)
                if control.kind not in UNLABELLED:
                    place = {"sticky": "nw", "pady": (15, 0)} if control.kind in ("multiline", "list") else {"sticky": "w"}
                    ttk.Label(column, text=control.label).grid(row=row, column=0, padx=8, **place)
        self.window.createfilehandler(self.socket, tk.READABLE, lambda *_: self.serve(self.requests.readline()))

    def variable(self, on_write):
        variable = tk.StringVar()
        variable.trace_add("write", lambda *_: on_write(variable.get()))
        return variable

    def build_text(self, control, parent):
        text = self.variable(lambda value: self.text_changed(control, value))
        entry = ttk.Entry(parent, textvariable=text, width=24, show="*" if control.kind == "password" else "")
        sequence = {"edit": "<KeyRelease>", "leave": "<FocusOut>", "enter": "<Return>"}.get(control.way)
        if sequence:
            entry.bind(sequence, lambda _: self.take(control, text.get()))
        accepts = {"validator": lambda new: new == digits_of(new), "limit": lambda new: len(new) <= MAX_LENGTH}
        if control.way in accepts:
            entry.configure(validate="key", validatecommand=(entry.register(accepts[control.way]), "%P"))
        if control.way == "mask":
            text.trace_add("write", lambda *_: entry.after_idle(self.apply_mask, entry, text))
        return entry, text.set

    build_password = build_text

    def apply_mask(self, entry, text):
        if text.get() != masked(text.get()):
            text.set(masked(text.get()))
            entry.icursor("end")

    def build_multiline(self, control, parent):
        area = tk.Text(parent, width=26, height=4, padx=4, pady=6)
        content = lambda: area.get("1.0", "end-1c")

        def on_modified(_):
            if area.edit_modified():
                area.edit_modified(False)
                self.text_changed(control, content())

        area.bind("<<Modified>>", on_modified)
        if control.way == "leave":
            area.bind("<FocusOut>", lambda _: self.take(control, content()))
        return area, lambda value: area.replace("1.0", "end", value)

    def build_spin(self, control, parent):
        text = self.variable(lambda value: control.way == "change" and self.take(control, value))
        spin = ttk.Spinbox(parent, to=100, textvariable=text, width=22)
        if control.way == "leave":
            spin.bind("<FocusOut>", lambda _: self.take(control, text.get()))
        return spin, text.set

    def build_slider(self, control, parent):
        number = self.variable(lambda value: self.take(control, round(float(value))))
        return ttk.Scale(parent, to=20, variable=number, length=200), number.set

    def choice_variable(self, control):
        """Returns a variable and a command. The variable tells of every change, the command of a user's."""
        variable = self.variable(lambda value: control.way == "change" and self.take(control, value))
        return variable, lambda *_: control.way == "edit" and self.take(control, variable.get())

    def build_checkbox(self, control, parent):
        state, command = self.choice_variable(control)
        options = {"onvalue": "true", "offvalue": "false", "variable": state, "command": command}
        check = tk.Checkbutton(parent, text=control.label, **options)
        # A classic Tk button does not take the focus by itself.
        check.bind("<Button-1>", lambda _: check.focus_set())
        return check, state.set

    def build_radio(self, control, parent):
        state, command = self.choice_variable(control)
        frame = ttk.Frame(parent)
        for option in control.options:
            radio = tk.Radiobutton(frame, text=option, value=option, variable=state, command=command)
            radio.bind("<Button-1>", lambda event: event.widget.focus_set())
            radio.pack(side="left", padx=(0, 12))
        return frame, state.set

    def build_dropdown(self, control, parent):
        state, command = self.choice_variable(control)
        combo = ttk.Combobox(parent, values=control.options, textvariable=state, state="readonly")
        combo.bind("<<ComboboxSelected>>", command)
        return combo, state.set

    def build_list(self, control, parent):
        widget = tk.Listbox(parent, height=len(control.options), exportselection=False, selectborderwidth=2)
        widget.insert("end", *control.options)
        chosen = lambda: control.options[widget.curselection()[0]]
        widget.bind("<<ListboxSelect>>", lambda _: self.take(control, chosen()))
        widget.bind("<Double-Button-1>", lambda _: self.record(f"open {chosen()}"))

        def show(value):
            widget.selection_clear(0, "end")
            widget.selection_set(control.options.index(value))

        return widget, show

    def build_tabs(self, control, parent):
        notebook = ttk.Notebook(parent)
        for option in control.options:
            notebook.add(ttk.Label(notebook, text="Nothing yet", padding=8), text=option, padding=4)
        ttk.Style().configure("TNotebook.Tab", padding=(14, 4))
        notebook.bind("<<NotebookTabChanged>>", lambda _: self.take(control, notebook.tab("current", "text")))
        return notebook, lambda value: notebook.select(control.options.index(value))

    def build_button(self, control, parent):
        return ttk.Button(parent, text=control.label, command=lambda: self.press(control.label)), None

    def build_menu(self, control, _):
        bar = tk.Menu(self.window)
        menu = tk.Menu(bar, tearoff=False)
        for option in control.options:
            menu.add_command(label=option, command=lambda option=option: self.record(f"menu {option}"))
        bar.add_cascade(label=control.label, menu=menu)
        self.window.configure(menu=bar)
        return None, None

    def build_rows(self, control, parent):
        frame = ttk.Frame(parent)
        self.scroller = tk.Canvas(frame, width=370, height=250)
        bar = ttk.Scrollbar(frame, command=self.scroller.yview)
        self.scroller.configure(yscrollcommand=bar.set)
        self.scroller.pack(side="left")
        bar.pack(side="left", fill="y")
        content = ttk.Frame(self.scroller)
        self.scroller.create_window(0, 0, window=content, anchor="nw")
        content.bind("<Configure>", lambda _: self.scroller.configure(scrollregion=self.scroller.bbox("all")))
        self.banner_label = ttk.Label(content, text="News")
        self.banner_label.grid(row=0, pady=10)
        self.row_widgets = []
        for index in range(len(control.options)):
            label = ttk.Label(content, width=8)
            view = ttk.Button(content, width=14, command=lambda index=index: self.press_in_row("View", index))
            mark = ttk.Button(content, text="Mark", command=lambda index=index: self.press_in_row("Mark", index))
            for column, widget in enumerate((label, view, mark)):
                widget.grid(row=index + 1, column=column, padx=5, pady=5)
            self.row_widgets.append((label, view))
        return frame, None

    def show_rows(self):
        self.banner_label.grid() if self.banner else self.banner_label.grid_remove()
        for name, (label, view) in zip(self.rows, self.row_widgets):
            label.configure(text=name)
            view.configure(text=f"View {name}")

    def open_dialog(self):
        dialog = self.dialog = tk.Toplevel(self.window)
        dialog.title("Reminder")
        dialog.transient(self.window)
        ttk.Label(dialog, text="A reminder is due.", padding=20).pack()
        buttons = [ttk.Button(dialog, text=text, command=lambda text=text: self.on_answer(text)) for text in ("Dismiss", "Snooze")]
        for button in buttons:
            button.pack(side="left", padx=10, pady=10)
        dialog.bind("<Return>", lambda _: buttons[0].invoke())
        dialog.bind("<Visibility>", lambda _: dialog.grab_set())
        buttons[0].focus_set()

    def on_answer(self, text):
        self.record(f"answer {text}")
        self.close_dialog()

    def close_dialog(self):
        if self.dialog:
            self.dialog.destroy()
            self.dialog = None

    def focus_decoy(self):
        self.widgets[DECOY].focus_set()

    def restore(self):
        self.close_dialog()
        self.window.focus_set()
        self.scroller.yview_moveto(0)

    def later(self, ms, callback):
        self.window.after(ms, callback)

    def when_idle(self, callback):
        # Asking for the pointer's position is a round trip to the X server, which brings in all earlier input.
        self.window.winfo_pointerxy()
        self.window.after_idle(callback)


Form().window.mainloop()

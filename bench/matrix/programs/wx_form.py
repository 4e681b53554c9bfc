"""The form in wxWidgets."""
import threading

import wx
from model import DECOY, MAX_LENGTH, TITLE, Model, controls, masked

UNLABELLED = ("checkbox", "radio", "tabs", "button", "rows")


def listen(widget, event_type, callback):
    """Calls back on an event, and leaves the event to the widget too."""

    def handle(event):
        event.Skip()
        callback()

    widget.Bind(event_type, handle)
    return widget


def sizer_of(orientation, *children):
    sizer = wx.BoxSizer(orientation)
    for child in children:
        sizer.Add(child, 0, wx.ALL, 4)
    return sizer


class Form(Model):
    def __init__(self):
        super().__init__()
        self.dialog = None
        self.widgets = {}
        self.window = wx.Frame(None, title=TITLE)
        self.panel = wx.Panel(self.window)
        grids = [wx.FlexGridSizer(2, 8, 8) for _ in range(3)]
        for control in controls:
            if control.kind == "menu":
                self.build(control)
                continue
            label = (0, 0) if control.kind in UNLABELLED else wx.StaticText(self.panel, label=control.label)
            widget = self.widgets[control.label] = self.build(control)
            grids[control.column].Add(label, 0, wx.ALIGN_CENTER_VERTICAL)
            grids[control.column].Add(widget, 0, wx.EXPAND)
        self.panel.SetSizer(sizer_of(wx.HORIZONTAL, *grids))
        self.window.SetClientSize(self.panel.GetBestSize() + (20, 40))
        self.window.Show()
        threading.Thread(target=self.read_requests, daemon=True).start()

    def read_requests(self):
        for line in self.requests:
            wx.CallAfter(self.serve, line)
        wx.CallAfter(self.serve, "")

    def build_text(self, control):
        style = {"password": wx.TE_PASSWORD, "multiline": wx.TE_MULTILINE}.get(control.kind, 0)
        if control.way == "enter":
            style |= wx.TE_PROCESS_ENTER
        field = wx.TextCtrl(self.panel, style=style, size=(220, 70 if control.kind == "multiline" else -1))
        take = lambda: self.take(control, field.GetValue())
        listen(field, wx.EVT_TEXT, lambda: self.text_changed(control, field.GetValue()))
        if control.way == "edit":
            listen(field, wx.EVT_KEY_UP, take)
        elif control.way == "leave":
            listen(field, wx.EVT_KILL_FOCUS, take)
        elif control.way == "enter":
            field.Bind(wx.EVT_TEXT_ENTER, lambda _: take())
        elif control.way == "limit":
            field.SetMaxLength(MAX_LENGTH)
        elif control.way == "validator":
            field.Bind(wx.EVT_CHAR, self.refuse_letters)
        elif control.way == "mask":
            listen(field, wx.EVT_TEXT, lambda: wx.CallAfter(self.apply_mask, field))
        return field, field.SetValue

    build_password = build_multiline = build_text

    def refuse_letters(self, event):
        key = event.GetUnicodeKey()
        if key < wx.WXK_SPACE or key == wx.WXK_DELETE or chr(key).isdigit():
            event.Skip()

    def apply_mask(self, field):
        if field.GetValue() != masked(field.GetValue()):
            field.ChangeValue(masked(field.GetValue()))
            field.SetInsertionPointEnd()

    def build_spin(self, control):
        spin = wx.SpinCtrl(self.panel, max=100)
        event_type = wx.EVT_KILL_FOCUS if control.way == "leave" else wx.EVT_SPINCTRL
        listen(spin, event_type, lambda: self.take(control, spin.GetValue()))
        return spin, lambda value: spin.SetValue(int(value))

    def build_slider(self, control):
        slider = wx.Slider(self.panel, maxValue=20)
        listen(slider, wx.EVT_SLIDER, lambda: self.take(control, slider.GetValue()))
        return slider, lambda value: slider.SetValue(int(value))

    def build_checkbox(self, control):
        check = wx.CheckBox(self.panel, label=control.label)
        listen(check, wx.EVT_CHECKBOX, lambda: self.take(control, str(check.GetValue()).lower()))
        return check, lambda value: check.SetValue(value == "true")

    def build_radio(self, control):
        radios = {}
        for option in control.options:
            radios[option] = wx.RadioButton(self.panel, label=option, style=0 if radios else wx.RB_GROUP)
            listen(radios[option], wx.EVT_RADIOBUTTON, lambda option=option: self.take(control, option))
        return sizer_of(wx.HORIZONTAL, *radios.values()), lambda value: radios[value].SetValue(True)

    def build_dropdown(self, control):
        choice = wx.Choice(self.panel, choices=control.options)
        listen(choice, wx.EVT_CHOICE, lambda: self.take(control, choice.GetStringSelection()))
        return choice, choice.SetStringSelection

    def build_list(self, control):
        widget = wx.ListBox(self.panel, choices=control.options, size=(-1, 110))
        listen(widget, wx.EVT_LISTBOX, lambda: self.take(control, widget.GetStringSelection()))
        listen(widget, wx.EVT_LISTBOX_DCLICK, lambda: self.record(f"open {widget.GetStringSelection()}"))

        def show(value):
            # wxWidgets sends no event for the item that the user chose last, unless the list is filled anew.
            widget.Set(control.options)
            widget.SetStringSelection(value)

        return widget, show

    def build_tabs(self, control):
        notebook = wx.Notebook(self.panel, size=(-1, 70))
        for option in control.options:
            notebook.AddPage(wx.StaticText(notebook, label="Nothing yet"), option)
        notebook.Bind(wx.EVT_NOTEBOOK_PAGE_CHANGED, lambda event: self.take(control, control.options[event.Selection]))
        return notebook, lambda value: notebook.ChangeSelection(control.options.index(value))

    def build_button(self, control):
        button = wx.Button(self.panel, label=control.label)
        return listen(button, wx.EVT_BUTTON, lambda: self.press(control.label)), None

    def build_menu(self, control):
        menu, bar = wx.Menu(), wx.MenuBar()
        for option in control.options:
            item = menu.Append(wx.ID_ANY, option)
            self.window.Bind(wx.EVT_MENU, lambda _, option=option: self.record(f"menu {option}"), item)
        bar.Append(menu, control.label)
        self.window.SetMenuBar(bar)
        return None, None

    def build_rows(self, control):
        self.scroller = wx.ScrolledWindow(self.panel, size=(380, 250))
        self.scroller.SetScrollRate(0, 10)
        self.banner_label = wx.StaticText(self.scroller, label="News", size=(-1, 42))
        self.row_widgets, rows = [], []
        for index in range(len(control.options)):
            row = wx.Panel(self.scroller)
            label = wx.StaticText(row, size=(80, -1))
            view, mark = wx.Button(row, size=(140, -1)), wx.Button(row, label="Mark")
            listen(view, wx.EVT_BUTTON, lambda index=index: self.press_in_row("View", index))
            listen(mark, wx.EVT_BUTTON, lambda index=index: self.press_in_row("Mark", index))
            row.SetSizer(sizer_of(wx.HORIZONTAL, label, view, mark))
            self.row_widgets.append((label, view))
            rows.append(row)
        self.scroller.SetSizer(sizer_of(wx.VERTICAL, self.banner_label, *rows))
        return self.scroller, None

    def show_rows(self):
        self.banner_label.Show(self.banner)
        for name, (label, view) in zip(self.rows, self.row_widgets):
            if label.GetLabel() != name:
                label.SetLabel(name)
                view.SetLabel(f"View {name}")
        self.scroller.FitInside()
        self.scroller.Layout()

    def open_dialog(self):
        dialog = self.dialog = wx.Dialog(self.window, title="Reminder")
        text = wx.StaticText(dialog, label="A reminder is due.")
        buttons = [wx.Button(dialog, wx.ID_OK, "Dismiss"), wx.Button(dialog, wx.ID_CANCEL, "Snooze")]
        buttons[0].SetDefault()
        dialog.SetSizerAndFit(sizer_of(wx.VERTICAL, text, sizer_of(wx.HORIZONTAL, *buttons)))
        answer = dialog.ShowModal()
        if answer != wx.ID_ABORT:
            self.record(f"answer {answer}")
        self.dialog = None
        dialog.Destroy()

    def focus_decoy(self):
        self.widgets[DECOY].SetFocus()

    def restore(self):
        if self.dialog:
            self.dialog.EndModal(wx.ID_ABORT)
        self.widgets["Save"].SetFocus()
        self.scroller.Scroll(0, 0)

    def later(self, ms, callback):
        wx.CallLater(ms, callback)

    def when_idle(self, callback):
        # Asking for the pointer's position is a round trip to the X server, which brings in all earlier input.
        wx.GetMousePosition()
        self.later(1, lambda: wx.CallAfter(callback))


app = wx.App()
app.SetAppName("form-wx")
form = Form()
app.MainLoop()

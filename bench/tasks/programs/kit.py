"""What the tasks' programs share: a log that the checks read, and short ways to lay out GTK 3 widgets."""
import json
import os
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib

GLib.set_prgname(os.path.basename(sys.argv[0]))
from gi.repository import Gtk


def log(event, value=None):
    with open(os.environ["TASK_LOG"], "a", encoding="utf-8") as file:
        file.write(json.dumps([event, value]) + "\n")


def row(*widgets, orientation=Gtk.Orientation.HORIZONTAL):
    box = Gtk.Box(orientation=orientation, spacing=8)
    for widget in widgets:
        box.add(widget)
    return box


def column(*widgets):
    return row(*widgets, orientation=Gtk.Orientation.VERTICAL)


def labelled(name, widget):
    return row(Gtk.Label(label=f"{name}:", mnemonic_widget=widget), widget)


def button(name, then):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", lambda _: then())
    return widget


def menu_bar(menus):
    """A dict is a menu, and a function is what an item does."""

    def filled(shell, items):
        for name, content in items.items():
            item = Gtk.MenuItem(label=name)
            if callable(content):
                item.connect("activate", lambda _, then=content: then())
            else:
                item.set_submenu(filled(Gtk.Menu(), content))
            shell.append(item)
        return shell

    return filled(Gtk.MenuBar(), menus)


def table(name, headers, rows):
    """Gives the scrolling widget, its rows and its selection."""
    store = Gtk.ListStore(*[str] * len(headers))
    for values in rows:
        store.append(values)
    view = Gtk.TreeView(model=store)
    view.get_accessible().set_name(name)
    for index, header in enumerate(headers):
        view.append_column(Gtk.TreeViewColumn(header, Gtk.CellRendererText(), text=index))
    return Gtk.ScrolledWindow(child=view, expand=True), store, view.get_selection()


def ask(dialog, accept, then, reject="Cancel"):
    """Shows a modal dialog, and calls `then` if it is accepted."""

    def answered(_, response):
        if response == Gtk.ResponseType.OK:
            then()
        dialog.destroy()

    dialog.add_buttons(reject, Gtk.ResponseType.CANCEL, accept, Gtk.ResponseType.OK)
    dialog.set_default_response(Gtk.ResponseType.OK)
    dialog.set_transient_for(window)
    dialog.set_modal(True)
    dialog.connect("response", answered)
    dialog.show_all()


def show(title, *widgets, height=-1):
    global window
    window = Gtk.Window(title=title, child=column(*widgets), default_width=520, default_height=height)
    window.connect("destroy", Gtk.main_quit)
    window.show_all()
    log("start")
    Gtk.main()

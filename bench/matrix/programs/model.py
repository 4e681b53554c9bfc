"""What the Python forms share: their own model, the side channel and the disturbances.

A form is started as `PROGRAM VARIANT PORT CONTROL...`. ../channel.ts describes the arguments and the requests.
"""
import re
import socket
import sys
import time
from types import SimpleNamespace
from urllib.parse import urlencode

TITLE = "Order form"
DECOY = "Memo"
MAX_LENGTH = 6
BUSY_SECONDS = 0.4
SHIFT_INTERVAL_MS = 900

variant, port, *descriptions = sys.argv[1:]


def parse_control(description):
    column, kind, way, label, initial, options = description.split("|")
    return SimpleNamespace(
        column=int(column), kind=kind, way=way, label=label, initial=initial, options=options.split(",")
    )


controls = [parse_control(description) for description in descriptions]


def digits_of(text):
    return re.sub("[^0-9]", "", text)


def masked(text):
    digits = digits_of(text)
    return f"{digits[:3]}-{digits[3:]}" if len(digits) > 3 else digits


class Model:
    """Holds the values that the program has taken. A subclass adds one toolkit's widgets.

    The subclass has a method `build_KIND(control)` for each kind of control, which returns the widget and a
    function that shows a value in it. It also has `later`, `when_idle`, `open_dialog`, `focus_decoy`,
    `show_rows` and `restore`.
    """

    def __init__(self):
        self.socket = socket.create_connection(("127.0.0.1", int(port)))
        self.requests = self.socket.makefile()
        self.setters = []
        self.resetting = False
        self.clear()

    def clear(self):
        self.values = {control.label: control.initial for control in controls}
        self.events = []
        self.armed, self.countdown = None, 0
        self.rows = next(control.options for control in controls if control.kind == "rows")
        self.banner, self.timer, self.shifted_at = False, None, None

    def build(self, control, *context):
        widget, setter = getattr(self, f"build_{control.kind}")(control, *context)
        if setter:
            self.setters.append((setter, control.initial))
        return widget

    def take(self, control, value):
        if not self.resetting:
            self.values[control.label] = digits_of(value) if control.way == "mask" else str(value)

    def record(self, event):
        if not self.resetting:
            self.events.append(event)

    def press(self, label):
        self.record(f"press {label}")
        if label == "Save":
            self.values["Save"] = "|".join(self.values[each.label] for each in controls if each.way == "leave")

    def press_in_row(self, verb, index):
        self.record(f"press {verb} {self.rows[index]}")
        if self.timer and self.shifted_at:
            self.record(f"note the rows moved {(time.monotonic() - self.shifted_at) * 1000:.0f} ms before the press")

    def text_changed(self, control, text):
        """Takes the text if the field's way is a kind of "on change", and counts towards the disturbance."""
        if control.way in ("change", "validator", "limit", "mask"):
            self.take(control, text)
        if self.armed and text and not self.resetting:
            self.countdown -= 1
            if self.countdown == 0:
                self.disturb(self.armed)

    def disturb(self, name):
        self.armed = None
        if name == "dialog":
            self.open_dialog()
        elif name == "focus":
            self.focus_decoy()
        elif name == "busy":
            time.sleep(BUSY_SECONDS)
        elif name == "shift":
            self.banner, self.shifted_at = not self.banner, time.monotonic()
            self.show_rows()
        elif name == "reuse":
            self.rows = self.rows[-1:] + self.rows[:-1]
            self.show_rows()
        elif name == "timer":
            self.timer = object()
            self.shift_on_timer(self.timer)

    def shift_on_timer(self, timer):
        if timer is self.timer:
            self.disturb("shift")
            self.later(SHIFT_INTERVAL_MS, lambda: self.shift_on_timer(timer))

    def reset(self):
        self.resetting = True
        self.clear()
        self.restore()
        for setter, initial in self.setters:
            setter(initial)
        self.show_rows()

    def serve(self, line):
        if not line:
            sys.exit()
        request, *arguments = line.split()
        if request == "reset":
            self.reset()
        elif request == "arm":
            self.armed, self.countdown = arguments[0], int(arguments[1])
            if self.countdown == 0 and self.armed != "busy":
                self.disturb(self.armed)
        self.when_idle(self.answer)

    def answer(self):
        self.resetting = False
        pairs = [*self.values.items(), *(("event", event) for event in self.events)]
        self.socket.sendall(f"{urlencode(pairs)}\n".encode())
        if self.armed == "busy" and self.countdown == 0:
            self.disturb("busy")

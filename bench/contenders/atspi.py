"""pyatspi as a contender; see protocol.ts.

With the argument "cached" it uses libatspi's cache. With a request as its argument it is a plain script, which
does that one task.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import pyatspi
from gi.repository import Atspi, GLib

CACHED = "cached" in sys.argv
PATIENCE_S = 5
# GTK 4 fires a button 250 ms after its action, and drops another action on that button meanwhile.
PRESS_S = 0.26
LAYOUT = {pyatspi.ROLE_PANEL, pyatspi.ROLE_FILLER, pyatspi.ROLE_SCROLL_PANE, pyatspi.ROLE_VIEWPORT}
UNSAID = {pyatspi.ROLE_SCROLL_BAR, pyatspi.ROLE_SEPARATOR}
WITH_TEXT = {pyatspi.ROLE_TEXT, pyatspi.ROLE_ENTRY, pyatspi.ROLE_SPIN_BUTTON, pyatspi.ROLE_TABLE_CELL}
WITH_TEXT |= {pyatspi.ROLE_PARAGRAPH}
WITH_NUMBER = {pyatspi.ROLE_SLIDER, pyatspi.ROLE_PROGRESS_BAR, pyatspi.ROLE_LEVEL_BAR}

# A container with more children than this is a spreadsheet.
MAX_CHILDREN = 100_000

Found = tuple[Atspi.Accessible, Atspi.Role, str, Atspi.StateSet]


def attach(pid: int) -> Iterator[Found]:
    # Events keep the list of programs, and the cache, up to date.
    while GLib.MainContext.default().iteration(False):
        pass
    app = next(app for app in pyatspi.Registry.getDesktop(0) if app and app.get_process_id() == pid)
    if CACHED:
        app.set_cache_mask(Atspi.Cache.DEFAULT)
    # GTK 4.8 leaves SHOWING unset, and so does what is scrolled out of view.
    scrolls = app.get_toolkit_version().startswith("4") or app.name == "widgets"
    return shown(app, pyatspi.STATE_VISIBLE if scrolls else pyatspi.STATE_SHOWING)


def children_of(parent: Atspi.Accessible) -> Iterator[Atspi.Accessible]:
    """Of a spreadsheet, gives only the cells in view, as AT-SPI asks of a container that manages its descendants."""
    count = parent.get_child_count()
    if 0 <= count <= MAX_CHILDREN:
        return (parent.get_child_at_index(index) for index in range(count))
    area = Atspi.Component.get_extents(parent, Atspi.CoordType.SCREEN)
    corners = (area.x + 4, area.y + 4), (area.x + area.width - 4, area.y + area.height - 4)
    cells = [Atspi.Component.get_accessible_at_point(parent, x, y, Atspi.CoordType.SCREEN) for x, y in corners]
    indexes = [cell.get_index_in_parent() for cell in cells]
    top, bottom = (Atspi.Table.get_row_at_index(parent, index) for index in indexes)
    left, right = (Atspi.Table.get_column_at_index(parent, index) for index in indexes)
    rows, columns = range(top, bottom + 1), range(left, right + 1)
    return (Atspi.Table.get_accessible_at(parent, row, column) for row in rows for column in columns)


def shown(parent: Atspi.Accessible, mark: Atspi.StateType) -> Iterator[Found]:
    """Leaves out hidden branches, layout containers and what is inside a named button."""
    for child in children_of(parent):
        if child is None:
            continue
        states = child.get_state_set()
        if not states.contains(mark) or (role := child.get_role()) in UNSAID:
            continue
        name = child.get_name()
        # GTK 4.8 gives an unnamed widget its class as its name.
        named = name and not re.fullmatch(r"([A-Z][a-z]+){2,}", name)
        if named or role not in LAYOUT:
            yield child, role, name, states
        if not (named and role == pyatspi.ROLE_PUSH_BUTTON):
            yield from shown(child, mark)


def text_of(node: Atspi.Accessible) -> str:
    # GTK 4.8 gives nothing for "up to the end".
    return Atspi.Text.get_text(node, 0, min(500, Atspi.Text.get_character_count(node)))


def facts_of(node: Atspi.Accessible, role: Atspi.Role, name: str, states: Atspi.StateSet) -> dict:
    interfaces = node.get_interfaces()
    facts = {"role": role.value_nick, "name": name, "states": [s.value_nick for s in states.get_states()]}
    if role in WITH_TEXT and "Text" in interfaces:
        facts["value"] = text_of(node)
    elif role in WITH_NUMBER and "Value" in interfaces:
        facts["value"] = f"{Atspi.Value.get_current_value(node):g}"
    if "Component" in interfaces:
        area = Atspi.Component.get_extents(node, Atspi.CoordType.SCREEN)
        facts["bounds"] = {"x": area.x, "y": area.y, "width": area.width, "height": area.height}
    return facts


def snapshot(app: str, pid: int) -> list[dict]:
    return [facts_of(*found) for found in attach(pid)]


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.perf_counter() + PATIENCE_S
    while not holds():
        if time.perf_counter() > deadline:
            raise TimeoutError("the program does not show what was expected")
        time.sleep(0.001)


def calculate(app: str, pid: int, keys: list[str], answer: str) -> str:
    display = None
    buttons = {}
    for node, role, name, _ in attach(pid):
        if role == pyatspi.ROLE_PUSH_BUTTON:
            buttons[name.split(" ")[0]] = node
        elif role == pyatspi.ROLE_TEXT and display is None:
            display = node
    pressed = {}
    for key in keys:
        if key in pressed:
            time.sleep(max(0, pressed[key] + PRESS_S - time.perf_counter()))
        Atspi.Action.do_action(buttons[key], 0)
        pressed[key] = time.perf_counter()
    wait_until(lambda: re.sub(r"\D", "", text_of(display)) == answer)
    return answer


def enter(app: str, pid: int, rows: list[dict[str, str]]) -> None:
    """Waits for each input to arrive, because a change of focus would overtake the keys and clicks before it."""
    found = list(attach(pid))
    controls = {name: node for node, role, name, _ in found if role != pyatspi.ROLE_LABEL}
    status = next(node for node, _, name, _ in found if name == "0 rows")
    area = Atspi.Component.get_extents(controls["Add"], Atspi.CoordType.SCREEN)
    middle = [str(area.x + area.width // 2), str(area.y + area.height // 2)]
    for count, row in enumerate(rows, 1):
        for label, text in row.items():
            Atspi.Component.grab_focus(controls[label])
            subprocess.run(["xdotool", "key", "--delay=0", "ctrl+a", "type", "--delay=0", text], check=True)
            wait_until(lambda: Atspi.Text.get_text(controls[label], 0, -1) == text)
        subprocess.run(["xdotool", "mousemove", *middle, "click", "--delay=0", "1"], check=True)
        wait_until(lambda: status.get_name() == f"{count} rows")


TASKS = {"snapshot": snapshot, "calculate": calculate, "enter": enter}

if sys.argv[-1].startswith("{"):
    request = json.loads(sys.argv[-1])
    print(TASKS[request["task"]](**request["input"]))
    sys.exit()

for line in sys.stdin:
    request = json.loads(line)
    started = time.perf_counter()
    try:
        result = TASKS[request["task"]](**request["input"])
        reply = {"ms": (time.perf_counter() - started) * 1000, "result": result}
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps(reply), flush=True)

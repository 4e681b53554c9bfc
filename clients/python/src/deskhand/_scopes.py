"""Apps, windows and locators. Each is a description, which `agent` resolves anew at each use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._connection import Remote
from ._types import ActionResult, Button, ElementInfo, Name, OcrText, Path, Point, Rect, Screenshot, WaitState
from ._values import snake_keys

# The methods of Playwright that have another name here.
OTHER_NAMES = {
    "aria_snapshot": "snapshot",
    "bounding_box": "info",
    "bring_to_front": "activate",
    "get_by_test_id": "get_by_id",
    "inner_text": "text",
    "input_value": "value",
    "press_sequentially": "type",
    "scroll_into_view_if_needed": "scroll",
    "select_option": "select",
    "text_content": "text",
}


def expression_of(value: Any) -> Any:
    return value._expression if isinstance(value, Scope) else value


class Capturable(Remote):
    """What a screenshot can be taken of: a scope, or the screen."""

    def screenshot(
        self,
        *,
        path: Path | None = None,
        marks: bool | None = None,
        region: Rect | None = None,
        timeout: float | None = None,
    ) -> Screenshot:
        """Takes a screenshot. With `path`, also saves it there, which needs `allow_write`."""
        return self._call("screenshot", path=path, marks=marks, region=region, timeout=timeout)


class Scope(Capturable):
    """An app, a window or an element to search in. Timeouts are in milliseconds."""

    def _locator(self, method: str, /, *args: Any, **options: Any) -> Locator:
        return Locator(self._connection, self._expression.call(method, *args, **options))

    # A type checker would take this method for a promise that every attribute exists.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            hint = f". Use {OTHER_NAMES[name]!r}." if name in OTHER_NAMES else ""
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{hint}")

    def __repr__(self) -> str:
        return str(self._call("toString")) if self._connection.is_open else super().__repr__()

    def get_by_role(
        self, role: str, *, name: Name | None = None, exact: bool | None = None, image: Path | None = None
    ) -> Locator:
        """The elements with this role. A `name` that is a string must match the whole name."""
        return self._locator("getByRole", role, name=name, exact=exact, image=image)

    def get_by_text(self, text: Name, *, image: Path | None = None) -> Locator:
        """The innermost element that shows this text."""
        return self._locator("getByText", text, image=image)

    def get_by_label(self, label: Name) -> Locator:
        """The control that has this label."""
        return self._locator("getByLabel", label)

    def get_by_id(self, id: str) -> Locator:
        """The element with this id, which the program's makers gave it."""
        return self._locator("getById", id)

    def get_by_image(self, path: Path) -> Locator:
        """The element that looks like this image file, which needs `allow_read`."""
        return self._locator("getByImage", path)

    def get_by_description(self, words: str) -> Locator:
        """The element that a vision model finds from these words, which needs `allow_model`."""
        return self._locator("getByDescription", words)

    def snapshot(self, *, timeout: float | None = None) -> str:
        """Lists the roles and names of the elements as indented text."""
        return self._call("snapshot", timeout=timeout)

    def press(self, key: str, *, timeout: float | None = None) -> ActionResult:
        """Presses a key or a chord, such as `Enter` or `Mod+S`."""
        return self._call("press", key, timeout=timeout)

    def type(self, text: str, *, timeout: float | None = None) -> ActionResult:
        """Types with real keys at the caret."""
        return self._call("type", text, timeout=timeout)

    def wait_for(self, *, state: WaitState | None = None, timeout: float | None = None) -> None:
        """Waits until the scope is in a state, by default until it is visible."""
        self._call("waitFor", state=state, timeout=timeout)


class Locator(Scope):
    """Describes elements. An action needs exactly one match, and waits until it can be operated."""

    def click(
        self,
        *,
        button: Button | None = None,
        modifiers: Sequence[str] | None = None,
        count: int | None = None,
        position: Point | None = None,
        via: Literal["accessibility", "pointer"] | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        return self._call(
            "click",
            button=button,
            modifiers=modifiers,
            count=count,
            position=position,
            via=via,
            timeout=timeout,
        )

    def dblclick(
        self,
        *,
        button: Button | None = None,
        modifiers: Sequence[str] | None = None,
        position: Point | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        return self._call("dblclick", button=button, modifiers=modifiers, position=position, timeout=timeout)

    def hover(self, *, position: Point | None = None, timeout: float | None = None) -> ActionResult:
        return self._call("hover", position=position, timeout=timeout)

    def fill(
        self, value: str, *, via: Literal["accessibility"] | None = None, timeout: float | None = None
    ) -> ActionResult:
        """Replaces the field's whole text as a person would, and reads it back."""
        return self._call("fill", value, via=via, timeout=timeout)

    def check(self, *, timeout: float | None = None) -> ActionResult:
        return self._call("check", timeout=timeout)

    def uncheck(self, *, timeout: float | None = None) -> ActionResult:
        return self._call("uncheck", timeout=timeout)

    def select(self, option: Name, *, timeout: float | None = None) -> ActionResult:
        """Chooses an option of a drop-down, list, table or row of tabs."""
        return self._call("select", option, timeout=timeout)

    def set_value(
        self, value: float, *, via: Literal["accessibility"] | None = None, timeout: float | None = None
    ) -> ActionResult:
        """Sets the number of a slider or a spin button."""
        return self._call("setValue", value, via=via, timeout=timeout)

    def expand(self, *, timeout: float | None = None) -> ActionResult:
        return self._call("expand", timeout=timeout)

    def collapse(self, *, timeout: float | None = None) -> ActionResult:
        return self._call("collapse", timeout=timeout)

    def focus(self, *, timeout: float | None = None) -> ActionResult:
        return self._call("focus", timeout=timeout)

    def scroll(
        self,
        *,
        dx: int | None = None,
        dy: int | None = None,
        position: Point | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        """Turns the wheel by notches. Without notches, scrolls the element into view."""
        return self._call("scroll", dx=dx, dy=dy, position=position, timeout=timeout)

    def drag_to(
        self,
        target: Locator,
        *,
        source_position: Point | None = None,
        target_position: Point | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        return self._call(
            "dragTo",
            expression_of(target),
            source_position=source_position,
            target_position=target_position,
            timeout=timeout,
        )

    def select_text(
        self, phrase: str, *, occurrence: int | None = None, timeout: float | None = None
    ) -> ActionResult:
        return self._call("selectText", phrase, occurrence=occurrence, timeout=timeout)

    def selected_text(self, *, timeout: float | None = None) -> str:
        return self._call("selectedText", timeout=timeout)

    def text(self, *, timeout: float | None = None) -> str:
        """A field's content, a control's name, or the lines inside a container."""
        return self._call("text", timeout=timeout)

    def value(self, *, timeout: float | None = None) -> str:
        """A field's content, a drop-down's choice or a slider's number."""
        return self._call("value", timeout=timeout)

    def info(self, *, timeout: float | None = None) -> ElementInfo:
        return snake_keys(self._call("info", timeout=timeout))

    def count(self, *, timeout: float | None = None) -> int:
        """How many elements match now. It does not wait for matches."""
        return self._call("count", timeout=timeout)

    def is_visible(self, *, timeout: float | None = None) -> bool:
        return self._call("isVisible", timeout=timeout)

    def is_checked(self, *, timeout: float | None = None) -> bool:
        return self._call("isChecked", timeout=timeout)

    def is_enabled(self, *, timeout: float | None = None) -> bool:
        return self._call("isEnabled", timeout=timeout)

    def rows(
        self, *, from_: int | None = None, limit: int | None = None, timeout: float | None = None
    ) -> list[list[str]]:
        """The texts of a table's or a list's cells, without the headers."""
        return self._call("rows", from_=from_, limit=limit, timeout=timeout)

    def headers(self, *, timeout: float | None = None) -> list[str]:
        return self._call("headers", timeout=timeout)

    def all(self, *, timeout: float | None = None) -> list[Locator]:
        return [self.nth(index) for index in range(self.count(timeout=timeout))]

    def cell(
        self, address: str | None = None, *, row: int | Name | None = None, column: int | Name | None = None
    ) -> Locator:
        """A table's cell, by an address such as "B150", or by a row and a column."""
        if address is None:
            return self._locator("cell", row=row, column=column)
        if row is not None or column is not None:
            raise TypeError("Cannot make a locator: cell takes an address, or a row and a column.")
        return self._locator("cell", address)

    def range(self, cells: str) -> CellRange:
        """The cells of a table in a range such as "A1:E5"."""
        return CellRange(self._connection, self._expression.call("range", cells))

    def filter(
        self, *, has_text: Name | None = None, has_not_text: Name | None = None, has: Locator | None = None
    ) -> Locator:
        return self._locator("filter", has_text=has_text, has_not_text=has_not_text, has=expression_of(has))

    def or_(self, other: Locator) -> Locator:
        return self._locator("or", expression_of(other))

    def right_of(self, anchor: Locator | Name) -> Locator:
        """The matches to the right of an element or a text, the nearest first."""
        return self._locator("rightOf", expression_of(anchor))

    def below(self, anchor: Locator | Name) -> Locator:
        """The matches below an element or a text, the nearest first."""
        return self._locator("below", expression_of(anchor))

    @property
    def first(self) -> Locator:
        return self._locator("first")

    @property
    def last(self) -> Locator:
        return self._locator("last")

    def nth(self, index: int) -> Locator:
        return self._locator("nth", index)


class CellRange(Remote):
    """A rectangle of a table's cells."""

    def values(self, *, timeout: float | None = None) -> list[list[str]]:
        return self._call("values", timeout=timeout)

    def fill(self, rows: Sequence[Sequence[str | float]], *, timeout: float | None = None) -> ActionResult:
        return self._call("fill", rows, timeout=timeout)


class TopLevel(Scope):
    """What apps and windows share."""

    def text(self, *, timeout: float | None = None) -> str:
        """All the text that the window shows, read by OCR."""
        return self._call("text", timeout=timeout)

    def ocr(self, *, timeout: float | None = None) -> OcrText:
        return self._call("ocr", timeout=timeout)

    def activate(self, *, timeout: float | None = None) -> None:
        self._call("activate", timeout=timeout)

    def menu(self, *path: Name) -> ActionResult:
        """Chooses an item of the menu bar: `menu("File", "Save As")`."""
        return self._call("menu", *path)

    def choose_file(self, path: Path, *, timeout: float | None = None) -> ActionResult:
        """Answers an Open or Save dialog. It needs `allow_read` or `allow_write` for the path."""
        return self._call("chooseFile", path, timeout=timeout)

    def minimize(self, *, timeout: float | None = None) -> None:
        self._call("minimize", timeout=timeout)

    def maximize(self, *, timeout: float | None = None) -> None:
        self._call("maximize", timeout=timeout)

    def restore(self, *, timeout: float | None = None) -> None:
        self._call("restore", timeout=timeout)

    def close(self, *, timeout: float | None = None) -> None:
        """Asks the app or the window to close, and fails if it stays open."""
        self._call("close", timeout=timeout)


class Window(TopLevel):
    """One window of a program."""

    def move(self, x: int, y: int, *, timeout: float | None = None) -> None:
        self._call("move", x, y, timeout=timeout)

    def resize(self, width: int, height: int, *, timeout: float | None = None) -> None:
        self._call("resize", width, height, timeout=timeout)


class App(TopLevel):
    """All windows of a program. Keys, menus and screenshots go to its front window."""

    def window(self, title: Name | None = None) -> Window:
        """The window with this title, or without a title the front window."""
        arguments = [] if title is None else [title]
        return Window(self._connection, self._expression.call("window", *arguments))

    def kill(self, *, timeout: float | None = None) -> None:
        """Ends a program that this agent launched, at once. What it has not saved is lost."""
        self._call("kill", timeout=timeout)

"""The mouse, the keyboard, the clipboard and the screen."""

from collections.abc import Sequence
from typing import Literal

from ._connection import Remote
from ._scopes import Capturable
from ._types import ActionResult, Button, OcrText, Point, Rect


class Mouse(Remote):
    """Real mouse input at points of the screen, which needs `allow_screen`."""

    def move(self, x: int, y: int) -> ActionResult:
        return self._call("move", x, y)

    def click(
        self,
        x: int,
        y: int,
        *,
        button: Button | None = None,
        modifiers: Sequence[str] | None = None,
        count: int | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        return self._call("click", x, y, button=button, modifiers=modifiers, count=count, timeout=timeout)

    def dblclick(
        self,
        x: int,
        y: int,
        *,
        button: Button | None = None,
        modifiers: Sequence[str] | None = None,
        timeout: float | None = None,
    ) -> ActionResult:
        return self._call("dblclick", x, y, button=button, modifiers=modifiers, timeout=timeout)

    def down(self, *, button: Button | None = None) -> ActionResult:
        return self._call("down", button=button)

    def up(self, *, button: Button | None = None) -> ActionResult:
        return self._call("up", button=button)

    def wheel(self, dx: int, dy: int) -> ActionResult:
        return self._call("wheel", dx, dy)

    def position(self) -> Point | None:
        return self._call("position")


class Keyboard(Remote):
    """Real keys for the active window, whose program must be permitted."""

    def press(self, key: str, *, timeout: float | None = None) -> ActionResult:
        return self._call("press", key, timeout=timeout)

    def type(self, text: str, *, timeout: float | None = None) -> ActionResult:
        return self._call("type", text, timeout=timeout)

    def down(self, key: str) -> ActionResult:
        return self._call("down", key)

    def up(self, key: str) -> ActionResult:
        return self._call("up", key)


class Clipboard(Remote):
    """Text on the clipboard, which needs `allow_clipboard`."""

    def read(self) -> str:
        return self._call("read")

    def write(self, text: str) -> None:
        self._call("write", text)


class Screen(Capturable):
    """The whole screen. All methods but `bounds` need `allow_screen`."""

    def bounds(self) -> Rect:
        return self._call("bounds")

    def text(self, *, timeout: float | None = None) -> str:
        return self._call("text", timeout=timeout)

    def ocr(self, *, timeout: float | None = None) -> OcrText:
        return self._call("ocr", timeout=timeout)

    def wait_for(self, *, state: Literal["still"] | None = None, timeout: float | None = None) -> None:
        """Waits until the screen's pixels stop changing."""
        self._call("waitFor", state=state, timeout=timeout)

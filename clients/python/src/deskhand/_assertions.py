from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec

from ._connection import Remote
from ._errors import AgentError, ExpectationError
from ._scopes import Locator, Scope, expression_of
from ._types import Name
from ._values import Expression

Arguments = ParamSpec("Arguments")


def negated(
    assertion: Callable[Concatenate[Assertions, Arguments], None],
) -> Callable[Concatenate[Assertions, Arguments], None]:
    def check(self: Assertions, /, *args: Arguments.args, **options: Arguments.kwargs) -> None:
        __tracebackhide__ = True
        assertion(Assertions(self._connection, self._expression.get("not")), *args, **options)

    return check


class Assertions(Remote):
    """Each assertion retries until it holds, and raises `ExpectationError` at the timeout."""

    def _check(self, method: str, /, *args: Any, **options: Any) -> None:
        __tracebackhide__ = True
        try:
            self._call(method, *args, **options)
        except AgentError as error:
            if error.code != "timeout":
                raise
            raise ExpectationError(*error.args) from None

    def to_be_visible(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeVisible", timeout=timeout)

    def to_be_hidden(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeHidden", timeout=timeout)

    def to_be_enabled(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeEnabled", timeout=timeout)

    def to_be_disabled(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeDisabled", timeout=timeout)

    def to_be_checked(self, *, checked: bool | None = None, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeChecked", checked=checked, timeout=timeout)

    def to_be_focused(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeFocused", timeout=timeout)

    def to_be_selected(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeSelected", timeout=timeout)

    def to_be_expanded(self, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toBeExpanded", timeout=timeout)

    def to_have_text(self, expected: Name, *, timeout: float | None = None) -> None:
        """A string must be the whole text."""
        __tracebackhide__ = True
        self._check("toHaveText", expected, timeout=timeout)

    def to_contain_text(self, expected: Name, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toContainText", expected, timeout=timeout)

    def to_have_value(self, value: Name | float, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toHaveValue", value, timeout=timeout)

    def to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        __tracebackhide__ = True
        self._check("toHaveCount", count, timeout=timeout)

    def to_have_screenshot(
        self,
        name: str | None = None,
        *,
        max_diff_pixels: int | None = None,
        max_diff_pixel_ratio: float | None = None,
        threshold: float | None = None,
        mask: Sequence[Locator] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Compares the pixels with a saved image. It works with the agent of the pytest fixture."""
        __tracebackhide__ = True
        self._check(
            "toHaveScreenshot",
            *[] if name is None else [name],
            max_diff_pixels=max_diff_pixels,
            max_diff_pixel_ratio=max_diff_pixel_ratio,
            threshold=threshold,
            mask=mask and [expression_of(locator) for locator in mask],
            timeout=timeout,
        )

    not_to_be_visible = negated(to_be_visible)
    not_to_be_hidden = negated(to_be_hidden)
    not_to_be_enabled = negated(to_be_enabled)
    not_to_be_disabled = negated(to_be_disabled)
    not_to_be_checked = negated(to_be_checked)
    not_to_be_focused = negated(to_be_focused)
    not_to_be_selected = negated(to_be_selected)
    not_to_be_expanded = negated(to_be_expanded)
    not_to_have_text = negated(to_have_text)
    not_to_contain_text = negated(to_contain_text)
    not_to_have_value = negated(to_have_value)
    not_to_have_count = negated(to_have_count)
    not_to_have_screenshot = negated(to_have_screenshot)


def expect(subject: Scope) -> Assertions:
    """Assertions about a locator, a window or an app."""
    if not isinstance(subject, Scope):
        raise TypeError(
            f"Cannot expect anything of a {type(subject).__name__}: use assert for a plain value."
        )
    return Assertions(subject._connection, Expression().call("expect", subject._expression))

"""Runs `agent.each` with Python's items and functions. `agent` decides which items are left to do."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ._connection import Remote
from ._types import ItemOutcome

Item = TypeVar("Item")


class Jobs(Remote):
    def each(
        self,
        name: str,
        items: Iterable[Item],
        function: Callable[[Item], Any],
        *,
        key: str | Callable[[Item], str | int] | None = None,
        max_failures: int | None = None,
        retry_if: Callable[[Exception], bool] | None = None,
    ) -> list[ItemOutcome]:
        """Calls `function` for each item that no run has done under this name in this working folder.

        The job goes on after an item fails, so look at the `status` of each outcome.
        """
        originals = list(items)
        values: dict[int, Any] = {}
        errors: list[Exception] = []

        def enter(_: Any, index: int) -> None:
            try:
                values[index] = function(originals[index])
            except Exception as error:
                errors.append(error)
                raise

        sent: list[Any] = originals
        if callable(key):
            sent, key = [{"key": key(item), "item": item} for item in originals], "key"
        may_repeat = retry_if and (lambda _: bool(retry_if(errors.pop())))
        outcomes: list[ItemOutcome] = self._call(
            "each", name, sent, enter, key=key, max_failures=max_failures, retry_if=may_repeat
        )
        for index, outcome in enumerate(outcomes):
            outcome["item"] = originals[index]
            if index in values:
                outcome["value"] = values[index]
        return outcomes

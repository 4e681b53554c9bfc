"""Converts values between Python and the JSON of frontends/client-host/protocol.ts."""

import base64
import dataclasses
import datetime
import decimal
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

BYTES, REGEXP, FUNCTION, EXPRESSION = "\0bytes", "\0regexp", "\0function", "\0expression"
MAX_EXACT_INTEGER = 2**53 - 1

REGEXP_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s"}
# JavaScript would take these spellings for plain text, or refuse them.
REGEXP_SPELLINGS = {r"\A": r"(?<![\s\S])", r"\Z": r"(?![\s\S])", "(?P<": "(?<", "{,": "{0,"}


class Expression:
    """A use of the script API, which `agent` evaluates. Making one does nothing."""

    def __init__(self, start: int = 0, path: Sequence[Any] = ()) -> None:
        self.start, self.path = start, path

    def get(self, name: str) -> "Expression":
        return Expression(self.start, [*self.path, [name]])

    def call(self, method: str, /, *args: Any, **options: Any) -> "Expression":
        """The keyword arguments that are not `None` become the method's last argument."""
        arguments = [*args, camel_keys(options)] if options else args
        return Expression(self.start, [*self.path, [method, arguments]])


def camel_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    """Turns `has_text` into `hasText` and `from_` into `from`, and leaves out what is `None`."""
    return {
        re.sub(r"_(.?)", lambda match: match[1].upper(), name): value
        for name, value in options.items()
        if value is not None
    }


def snake_keys(result: Any) -> Any:
    if not isinstance(result, dict):
        return result
    return {re.sub(r"[A-Z]", lambda match: f"_{match[0].lower()}", name): result[name] for name in result}


def encode_pattern(pattern: re.Pattern[str]) -> list[str]:
    if pattern.flags & re.VERBOSE:
        raise ValueError("Cannot use a pattern with re.VERBOSE: JavaScript, which runs it, has no such flag.")
    source = re.sub(r"^\(\?[imsu]+\)", "", pattern.pattern)
    source = re.sub(r"\\.|\(\?P<|\{,(?=\d+\})", lambda m: REGEXP_SPELLINGS.get(m[0], m[0]), source)
    return [source, "".join(letter for flag, letter in REGEXP_FLAGS.items() if pattern.flags & flag)]


def encode(value: Any, number_function: Callable[[Callable[..., Any]], int]) -> Any:
    """A number that JavaScript would change becomes a text, as do dates and decimals."""
    match value:
        case None | str() | bool():
            return value
        case int():
            return value if abs(value) <= MAX_EXACT_INTEGER else str(value)
        case float():
            return value if math.isfinite(value) else str(value)
        case bytes() | bytearray():
            return {BYTES: base64.b64encode(value).decode()}
        case re.Pattern():
            return {REGEXP: encode_pattern(value)}
        case Expression():
            return {EXPRESSION: {"start": value.start, "path": encode(value.path, number_function)}}
        case os.PathLike():
            return os.fsdecode(value)
        case datetime.date() | datetime.time() | decimal.Decimal():
            return str(value)
        case Mapping():
            return {key: encode(item, number_function) for key, item in value.items()}
        case Sequence():
            return [encode(item, number_function) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return encode(dataclasses.asdict(value), number_function)
    if callable(value):
        return {FUNCTION: number_function(value)}
    raise TypeError(f"Cannot send a value of type {type(value).__name__} to agent: expected plain data.")


def decode(data: dict[str, Any]) -> Any:
    """The `object_hook` for the messages of `agent`."""
    if BYTES in data:
        return base64.b64decode(data[BYTES])
    return Expression(**data[EXPRESSION]) if EXPRESSION in data else data

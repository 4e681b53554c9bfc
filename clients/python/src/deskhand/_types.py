"""The types of arguments and results. A result is a plain dict with the TypeScript fields in snake case."""

import os
import re
from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

Name = str | re.Pattern[str]
Path = str | os.PathLike[str]
Button = Literal["left", "right", "middle"]
WaitState = Literal[
    "visible",
    "hidden",
    "enabled",
    "disabled",
    "checked",
    "unchecked",
    "focused",
    "selected",
    "expanded",
    "still",
]
Allowed = bool | Path | Sequence[Path]


class Permissions(TypedDict, total=False):
    """Each is `True` for the whole class, one value, or a list. A denial wins over any permission."""

    allow_app: Allowed
    allow_read: Allowed
    allow_write: Allowed
    allow_net: Allowed
    allow_run: Allowed
    allow_env: Allowed
    allow_plugin: Allowed
    allow_model: Allowed
    allow_screen: bool
    allow_clipboard: bool
    deny_app: Allowed
    deny_read: Allowed
    deny_write: Allowed
    deny_net: Allowed
    deny_run: Allowed
    deny_env: Allowed
    deny_plugin: Allowed
    deny_model: Allowed
    deny_screen: bool
    deny_clipboard: bool


class Point(TypedDict):
    x: float
    y: float


class Rect(Point):
    width: float
    height: float


class ActionResult(TypedDict):
    effect: Literal["confirmed", "sent", "skipped"]
    route: NotRequired[Literal["accessibility", "pointer", "keyboard"]]


class ElementInfo(TypedDict):
    ref: str
    role: str
    name: str
    states: list[str]
    app: str
    window: str
    value: NotRequired[str]
    id: NotRequired[str]
    bounds: NotRequired[Rect]
    range: NotRequired[dict[str, float]]
    formula: NotRequired[str]
    check_unknown: NotRequired[bool]
    seen: NotRequired[str]
    confidence: NotRequired[float]


class WindowSummary(TypedDict):
    app: str
    names: list[str]
    pid: int
    title: str
    bounds: Rect
    active: bool
    minimized: bool
    modal: bool


class Screenshot(Rect):
    bytes: bytes
    format: Literal["png", "jpeg"]
    scale: float
    masked: bool
    marks: NotRequired[str]
    enlarged: NotRequired[bool]


class OcrPhrase(TypedDict):
    text: str
    confidence: float
    bounds: Rect


class OcrText(TypedDict):
    text: str
    confidence: NotRequired[float]
    phrases: list[OcrPhrase]


class FileEntry(TypedDict):
    name: str
    type: Literal["file", "folder", "link", "other"]
    size: int
    modified: str | None


class PartialResult(TypedDict):
    truncated: bool
    timed_out: NotRequired[bool]
    skipped: int


class GlobResult(PartialResult):
    paths: list[str]


class SearchMatch(TypedDict):
    path: str
    line: int
    text: str


class SearchResult(PartialResult):
    matches: list[SearchMatch]


class RunResult(TypedDict):
    code: int
    signal: str | None
    stdout: str
    stderr: str
    truncated: bool


class TaskResult(TypedDict):
    status: str
    answer: str
    actions: list[str]
    files: list[str]
    failed_calls: int
    model_calls: int
    tokens: dict[str, int]
    cost: NotRequired[float]
    ms: float
    run: str


class ItemOutcome(TypedDict):
    item: Any
    label: str
    status: Literal["done", "failed", "skipped", "unsure", "pending"]
    changed: NotRequired[bool]
    value: NotRequired[Any]
    error: NotRequired[str]

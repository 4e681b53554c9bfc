"""Automate desktop programs, with a synchronous API in the style of Playwright's."""

from ._agent import Agent
from ._assertions import Assertions, expect
from ._errors import AgentError, ExpectationError
from ._scopes import App, CellRange, Locator, Scope, Window
from ._types import ActionResult, ElementInfo, ItemOutcome, Screenshot, TaskResult, WindowSummary

__all__ = [
    "ActionResult",
    "Agent",
    "AgentError",
    "App",
    "Assertions",
    "CellRange",
    "ElementInfo",
    "ExpectationError",
    "ItemOutcome",
    "Locator",
    "Scope",
    "Screenshot",
    "TaskResult",
    "Window",
    "WindowSummary",
    "expect",
]

from typing import Any, Literal

ErrorCode = Literal["failed", "timeout", "gone", "blocked", "usage", "denied", "stopped"]


class AgentError(Exception):
    """A failed call. It has the fields of the TypeScript `AgentError`, and its text adds the call log."""

    def __init__(self, facts: dict[str, Any]) -> None:
        super().__init__(facts)
        self.message: str = facts["message"]
        self.code: ErrorCode = facts.get("code", "failed")
        self.goal: str | None = facts.get("goal")
        """What could not be done."""
        self.found: str = facts["found"]
        """What stood in the way."""
        self.hint: str | None = facts.get("hint")
        self.details: str | None = facts.get("details")
        self.sent: bool | None = facts.get("sent")
        """For an action on the desktop: whether it sent input before it failed."""
        self.log: list[str] = facts.get("log", [])
        """What the call did and waited for, in order."""
        self.permission: dict[str, str] | None = facts.get("permission")
        """The `kind` and the `value` of the permission that was missing."""
        self.waited_ms: float | None = facts.get("waitedMs")
        self.tool_hint: str | None = facts.get("toolHint")
        self.call_id: int | None = facts.get("callId")

    def __str__(self) -> str:
        return str(self.args[0].get("messageWithLog", self.message))


class ExpectationError(AgentError, AssertionError):
    """An assertion of `expect` that did not come to hold."""


def client_error(goal: str, found: str, *, code: ErrorCode, hint: str = "", details: str = "") -> AgentError:
    """Makes an error that arises in this process, and not in `agent`."""
    message = f"Cannot {goal}: {found}. {hint}".strip() + (f"\n{details}" if details else "")
    facts = {"goal": goal, "found": found, "code": code, "hint": hint, "details": details, "message": message}
    return AgentError({name: value for name, value in facts.items() if value})

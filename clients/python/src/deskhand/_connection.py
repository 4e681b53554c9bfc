"""Exchanges the messages of frontends/client-host/protocol.ts with an `agent` process."""

import itertools
import json
import logging
import os
import threading
import traceback
import weakref
from collections.abc import Callable
from typing import Any

from ._errors import AgentError, client_error
from ._process import INSTALL_HINT, AgentProcess
from ._values import Expression, decode, encode

PROTOCOL_VERSION = 1
PACKAGE = os.path.dirname(__file__) + os.sep
LOG_LEVELS = {"action": logging.INFO, "notice": logging.WARNING}

logger = logging.getLogger("deskhand")


class Connection:
    def __init__(self, options: dict[str, Any], test: dict[str, Any] | None) -> None:
        self._process = AgentProcess()
        # The process also ends when nothing uses this connection any more, and when Python exits.
        self._end_process = weakref.finalize(self, self._process.end)
        self._lock = threading.RLock()
        self._ids = itertools.count()
        self._answers: dict[int, dict[str, Any]] = {}
        self._functions: list[Callable[..., Any]] = []
        self._raised: dict[int, BaseException] = {}
        self._has_answered = False
        try:
            opening = {"type": "open", "version": PROTOCOL_VERSION, "options": options, "test": test}
            self.request(opening)
        except BaseException:
            self._end_process()
            raise

    @property
    def is_open(self) -> bool:
        return self._end_process.alive

    def evaluate(self, expression: Expression) -> Any:
        __tracebackhide__ = True
        return self.request({"type": "evaluate", "expression": vars(expression)})

    def request(self, request: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        with self._lock:
            if not self.is_open:
                raise client_error("go on", "the session is closed", code="stopped")
            request_id = next(self._ids)
            message = encode({**request, "id": request_id}, self._number_function)
            try:
                self._send(message)
                while request_id not in self._answers:
                    self._receive()
            except BaseException:
                # After Ctrl+C or a test's timeout, the call must not go on and act later.
                self._end_process()
                raise
            answer = self._answers.pop(request_id)
        if failure := answer.get("failure"):
            raise self._raised.pop(failure["thrown"]) if "thrown" in failure else AgentError(failure)
        return answer.get("value")

    def close(self, error: BaseException | None = None) -> None:
        """The journal records `error` as how the run ended."""
        try:
            if self.is_open:
                self.request({"type": "close", "failure": error and facts_of(error)})
        finally:
            self._end_process()

    def _number_function(self, function: Callable[..., Any]) -> int:
        self._functions.append(function)
        return len(self._functions) - 1

    def _send(self, message: Any) -> None:
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        except OSError:
            raise self._lost() from None

    def _receive(self) -> None:
        try:
            message = json.loads(self._process.stdout.readline(), object_hook=decode)
            kind = message["type"]
        except (ValueError, TypeError, KeyError):
            raise self._lost() from None
        self._has_answered = True
        if kind == "answer":
            self._answers[message["id"]] = message
        elif kind == "callback":
            self._call_back(message)
        else:
            logger.log(LOG_LEVELS[kind], "%s", message["line"])

    def _call_back(self, message: dict[str, Any]) -> None:
        answer = {"type": "answer", "id": message["id"]}
        try:
            answer["value"] = self._functions[message["function"]](*message["args"])
        except BaseException as error:
            if not self.is_open:
                raise
            self._raised[message["id"]] = error
            answer["failure"] = {**facts_of(error), "thrown": message["id"]}
        self._send(answer)

    def _lost(self) -> AgentError:
        details = self._end_process() or ""
        if self._has_answered:
            return client_error("go on", "the agent process has ended", code="stopped", details=details)
        found = "it did not answer as Deskhand's agent of this version does"
        goal = f"use {self._process.path!r}"
        return client_error(goal, found, code="usage", hint=INSTALL_HINT, details=details)


def facts_of(error: BaseException) -> dict[str, Any]:
    """`KeyboardInterrupt` and `SystemExit` count as a stop, which also ends a job."""
    if isinstance(error, AgentError):
        return dict(error.args[0])
    code = "failed" if isinstance(error, Exception) else "stopped"
    found = f"{type(error).__name__}: {error}".removesuffix(": ")
    # A job only prints what an item has raised, so the place is added.
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(PACKAGE)
    ]
    return {"found": found, "code": code, "details": "".join(traceback.format_list(frames[-3:])).rstrip()}


class Remote:
    """An object of the script API. Its methods have `agent` call the TypeScript method of the same name."""

    def __init__(self, connection: Connection, expression: Expression) -> None:
        self._connection, self._expression = connection, expression

    def _call(self, method: str, /, *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        return self._connection.evaluate(self._expression.call(method, *args, **options))

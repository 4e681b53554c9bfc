import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self, Unpack

from ._assertions import Assertions, expect
from ._connection import Connection
from ._devices import Clipboard, Keyboard, Mouse, Screen
from ._errors import AgentError
from ._files import Files
from ._jobs import Jobs
from ._plugins import PluginHandle
from ._scopes import App, Scope, Window
from ._types import ElementInfo, Name, Path, Permissions, RunResult, TaskResult, WindowSummary
from ._values import Expression, camel_keys, snake_keys


def rules_of(permissions: Permissions) -> dict[str, dict[str, Any]]:
    rules: dict[str, dict[str, Any]] = {"allow": {}, "deny": {}}
    for name, value in permissions.items():
        if name not in Permissions.__annotations__:
            raise TypeError(f"Agent() got an unexpected keyword argument {name!r}")
        side, kind = name.split("_")
        rules[side][kind] = [value] if isinstance(value, str | os.PathLike) else value
    return rules


class Agent(Jobs):
    """Starts an `agent` process. Nothing is permitted unless an `allow_…` argument grants it.

    The options are those of the TypeScript `createAgent`, in snake case. Times are in milliseconds.
    """

    def __init__(
        self,
        *,
        virtual: bool | None = None,
        timeout: float | None = None,
        pace: float | None = None,
        dry_run: bool | None = None,
        cwd: Path | None = None,
        yes: bool | Sequence[str] | None = None,
        confirm: Callable[[str], bool] | None = None,
        ask: Callable[[str], bool] | None = None,
        protect: Sequence[Path] | None = None,
        hidden_env: Sequence[str] | None = None,
        journal: bool | Mapping[str, Any] | None = None,
        trace: bool | None = None,
        controls: Mapping[str, Any] | None = None,
        hotkeys: Mapping[str, str] | None = None,
        sight: Mapping[str, Any] | None = None,
        model: Mapping[str, Any] | None = None,
        plugins: Mapping[str, Any] | None = None,
        limits: Mapping[str, float] | None = None,
        _test: dict[str, Any] | None = None,
        **permissions: Unpack[Permissions],
    ) -> None:
        if journal is True:
            journal = {"command": f"python {os.path.basename(sys.argv[0])}"}
        options = {
            "permissions": rules_of(permissions),
            "virtual": virtual,
            "timeout": timeout,
            "pace": pace,
            "dry_run": dry_run,
            "cwd": cwd,
            "yes": yes,
            # Only `True` approves, so that a text such as "no" from `input` does not.
            "confirm": confirm and (lambda question: confirm(question) is True),
            "ask": ask and (lambda question: ask(question) is True),
            "protect": protect,
            "hidden_env": hidden_env,
            "journal": camel_keys(journal) if journal else None,
            "trace": trace,
            "controls": controls,
            "hotkeys": hotkeys,
            "sight": sight,
            "model": model and camel_keys(model),
            "plugins": plugins,
            "limits": limits and camel_keys(limits),
        }
        connection, root = Connection(camel_keys(options), _test), Expression()
        super().__init__(connection, root)
        self.mouse = Mouse(connection, root.get("mouse"))
        self.keyboard = Keyboard(connection, root.get("keyboard"))
        self.clipboard = Clipboard(connection, root.get("clipboard"))
        self.screen = Screen(connection, root.get("screen"))
        self.fs = Files(connection, root.get("fs"))
        self._launched: list[App] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._connection.close(error)

    def close(self) -> None:
        """Releases all keys, ends a virtual desktop, and waits until the `agent` process has ended."""
        self._connection.close()

    def launch(
        self,
        command: Path,
        args: Sequence[Path] = (),
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        timeout: float | None = None,
    ) -> App:
        """Starts a program, which `allow_app` must name, and waits for its window."""
        app = App(self._connection, self._call("launch", command, args, env=env, cwd=cwd, timeout=timeout))
        self._launched.append(app)
        return app

    def app(self, name: str) -> App:
        """A running program, by its executable, desktop id or accessible name."""
        return App(self._connection, self._expression.call("app", name))

    def window(self, title: Name) -> Window:
        """A window of any permitted program, by its title."""
        return Window(self._connection, self._expression.call("window", title))

    def open(self, path: Path, *, timeout: float | None = None) -> App:
        """Opens a file, a folder or a web address in its default program."""
        return App(self._connection, self._call("open", path, timeout=timeout))

    def windows(self) -> list[WindowSummary]:
        """The windows of the permitted programs, topmost first."""
        return self._call("windows")

    def focused(self) -> ElementInfo | None:
        return snake_keys(self._call("focused"))

    def expect(self, subject: Scope) -> Assertions:
        return expect(subject)

    def on_dialog(self, title: Name, handler: Callable[[Window], object]) -> Callable[[], None]:
        """Runs the handler when this modal dialog blocks an action. Returns a function that removes it."""

        def handle(dialog: Expression) -> None:
            handler(Window(self._connection, dialog))

        removal = self._call("onDialog", title, handle).call("run")
        return lambda: self._connection.evaluate(removal)

    @contextlib.contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Groups the calls of a `with` block in the journal and the report."""
        self.call("step_mark", {"name": name, "state": "begun"})
        try:
            yield
        except BaseException:
            with contextlib.suppress(AgentError):
                self.call("step_mark", {"name": name, "state": "failed"})
            raise
        self.call("step_mark", {"name": name, "state": "done"})

    def plugin(self, name: str) -> PluginHandle:
        return PluginHandle(self._connection, self._expression.call("plugin", name))

    def run(
        self,
        command: Path,
        args: Sequence[Path] = (),
        *,
        cwd: Path | None = None,
        stdin: str | None = None,
        timeout: float | None = None,
    ) -> RunResult:
        """Runs a program to its end, which needs `allow_run`. An exit code other than 0 is no error."""
        return self._call("run", command, args, cwd=cwd, stdin=stdin, timeout=timeout)

    def env(self, name: str) -> str | None:
        return self._call("env", name)

    def secret(self, name: str) -> str:
        """Reads an environment variable, whose value then stays out of logs, errors and the journal."""
        return self._call("secret", name)

    def do(self, task: str, *, max_turns: int | None = None, token_budget: int | None = None) -> TaskResult:
        """Has the model do a task in plain words, which needs `allow_model`."""
        return snake_keys(self._call("do", task, max_turns=max_turns, token_budget=token_budget))

    def extract(
        self,
        question: str,
        schema: Mapping[str, Any] | None = None,
        *,
        max_turns: int | None = None,
        token_budget: int | None = None,
    ) -> Any:
        """Has the model answer a question. The answer fits the JSON Schema, and without one is a text."""
        options = {
            "question": question,
            "schema": schema,
            "max_turns": max_turns,
            "token_budget": token_budget,
        }
        return self.call("model_extract", camel_keys(options))

    def call(self, tool: str, args: Mapping[str, Any] | None = None) -> Any:
        """Calls a tool by its name, as `agent call` does."""
        return self._call("call", tool, args or {})

    def sleep(self, ms: float) -> None:
        """Waits for a fixed time. Prefer `expect` or `wait_for`, which end as soon as they can."""
        time.sleep(ms / 1000)

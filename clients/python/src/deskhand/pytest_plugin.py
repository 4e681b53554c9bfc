"""The `agent` fixture. pytest loads this module by itself once the package is installed."""

import contextlib
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from ._agent import Agent
from ._errors import AgentError

AGENT = pytest.StashKey[Agent]()
FAILURE = pytest.StashKey[BaseException]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("deskhand")
    group.addoption(
        "--deskhand-virtual", action="store_true", help="give each test a virtual desktop (Linux)"
    )
    group.addoption("--deskhand-output", default="test-results", help="the folder for the files of failures")
    group.addoption(
        "--deskhand-update-snapshots", action="store_true", help="save the images of to_have_screenshot anew"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "deskhand(**options): arguments of the Agent of the agent fixture")


@pytest.fixture
def agent_options() -> dict[str, Any]:
    """The arguments of each test's `Agent`. Override this fixture, or use the `deskhand` marker."""
    return {}


@pytest.fixture
def agent(request: pytest.FixtureRequest, agent_options: dict[str, Any]) -> Iterator[Agent]:
    """An `Agent` for one test. The programs that it launches end with the test."""
    node, config = request.node, request.config
    options = {"virtual": config.getoption("deskhand_virtual"), **agent_options}
    for marker in reversed(list(node.iter_markers("deskhand"))):
        options.update(marker.kwargs)
    test = {
        "file": request.path,
        "name": node.nodeid.partition("::")[2],
        "folder": config.invocation_params.dir / config.getoption("deskhand_output"),
        "update": config.getoption("deskhand_update_snapshots"),
    }
    opened = node.stash[AGENT] = Agent(**options, _test=test)
    yield opened
    for app in opened._launched:
        # The program may have ended already, or may be one that was running before the test.
        with contextlib.suppress(AgentError):
            app.kill()
    opened._connection.close(node.stash.get(FAILURE, None))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Saves what a failed test's programs show, before a fixture closes them."""
    report = yield
    if report.failed and call.excinfo and call.when != "teardown" and AGENT in item.stash:
        item.stash[FAILURE] = call.excinfo.value
        try:
            lines = item.stash[AGENT]._connection.request({"type": "saveScreen"})
        except AgentError as error:
            lines = [error.message]
        if lines:
            report.sections.append(("Deskhand", "\n".join(lines)))
    return report

"""Operates test/fixtures/shop-form, and judges by what that form logs."""

import json
import re
from pathlib import Path

import pytest

from deskhand import AgentError, ExpectationError, expect


@pytest.fixture
def agent_options():
    return {"allow_app": "shop-form", "allow_read": "."}


@pytest.fixture
def app(agent):
    return agent.launch("shop-form", env={"SHOP_FORM_LOG": str(Path("log").absolute())})


def save(app):
    """Returns the last value of each event that the form has received."""
    app.get_by_role("button", name="Save").click()
    expect(app.get_by_text("Saved")).to_be_visible()
    return dict(map(json.loads, Path("log").read_text().splitlines()))


def test_actions_reach_the_form(app):
    assert app.get_by_role("textbox").right_of("Customer").fill("Zoë 中")["effect"] == "confirmed"
    app.get_by_text("No such box").or_(app.get_by_label("Express")).check()
    app.get_by_label("Country").select(re.compile("^sp", re.IGNORECASE))
    app.get_by_label("Copies").set_value(3)
    table = app.get_by_role("table", name="Items")
    table.cell(row="Pears", column="Qty").fill("5")
    assert table.rows(from_=1, limit=1) == [["Pears", "5"]]
    assert [tab.text() for tab in app.get_by_role("tab").all()] == ["Billing", "Shipping"]
    area = app.get_by_role("generic", name="Map")
    area.drag_to(area, source_position={"x": 10, "y": 10}, target_position={"x": 90, "y": 60})
    assert app.screenshot()["bytes"].startswith(b"\x89PNG")
    expected = {
        "saved": "Zoë 中",
        "Express": True,
        "Country": "Spain",
        "Copies": 3,
        "quantities": ["4", "5", "6"],
        "down": [10, 10],
        "up": [90, 60],
    }
    received = save(app)
    assert {event: received[event] for event in expected} == expected


def test_failures_have_their_fields(app):
    undo = app.get_by_role("button", name="Undo")
    with pytest.raises(AgentError) as caught:
        undo.click(timeout=1500)
    error = caught.value
    assert (error.code, error.found, error.sent) == ("timeout", "it is disabled", False)
    assert error.goal == 'click button "Undo" in shop-form'
    assert error.log[-1] in str(error)
    expect(undo).not_to_be_enabled()
    with pytest.raises(ExpectationError):
        expect(undo).not_to_be_visible(timeout=1500)
    with pytest.raises(AgentError, match="as a name"):
        app.get_by_text(None).click()


def test_a_dialog_handler_runs_and_its_exception_comes_through(agent, app):
    app.menu("Help", "Tip of the Day")
    app.window("Tip of the Day").wait_for()
    agent.on_dialog(re.compile("^Tip"), lambda dialog: dialog.get_by_role("button", name="Close").click())
    remove = agent.on_dialog("Tip of the Day", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        save(app)
    remove()
    assert save(app)["tip closed"]


@pytest.mark.parametrize(("kind", "saves"), [(KeyError, 2), (ValueError, 1)])
def test_retry_if_decides_whether_a_submitted_item_is_repeated(agent, app, kind, saves):
    def enter(name):
        app.get_by_label("Customer").fill(name)
        save(app)
        raise KeyError("late")

    for _ in range(2):
        agent.each("job", ["Grace"], enter, retry_if=lambda error: isinstance(error, kind))
    assert Path("log").read_text().count('["saved", "Grace"]') == saves


def test_the_fixture_compares_screenshots_and_keeps_a_failure(pytester):
    pytester.makepyfile(
        test_form="""
        import pytest
        from deskhand import expect

        @pytest.mark.deskhand(allow_app="shop-form")
        def test_looks(agent):
            expect(agent.launch("shop-form").get_by_role("button", name="Undo")).to_have_screenshot("undo")
    """
    )
    first = pytester.runpytest_subprocess("--deskhand-virtual")
    first.assert_outcomes(failed=1)
    first.stdout.fnmatch_lines(["*It has been saved now*", "*test-results/*/snapshot.txt"])
    assert 'button "Undo"' in next(pytester.path.glob("test-results/*/snapshot.txt")).read_text()
    pytester.runpytest_subprocess("--deskhand-virtual").assert_outcomes(passed=1)

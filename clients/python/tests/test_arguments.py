"""`agent` checks a call's arguments first, so any later failure shows that the arguments were valid."""

import inspect

import pytest

from deskhand import AgentError, expect

POINT = {"x": 1, "y": 1}
BY_NAME = {
    "role": "button",
    "key": "a",
    "button": "left",
    "modifiers": ["Shift"],
    "via": "accessibility",
    "cells": "A1:A1",
    "address": "A1",
    "threshold": 0.5,
    "max_diff_pixel_ratio": 0.5,
    "locale": "de-DE",
    "encoding": "gbk",
    "separator": ";",
    "schema": {"type": "string"},
    "timeout": 50,
    "state": "still",
    "partial": True,
    "region": {**POINT, "width": 9, "height": 9},
    "row": None,
    "column": None,
    "token_budget": 5000,
    "path": "a.csv",
    "cwd": ".",
}
NOT_CALLED = {"close", "sleep", "step", "each", "on_dialog", "call", "expect", "plugin", "app", "window"}


def sample(parameter, locator):
    if parameter.name in BY_NAME:
        return BY_NAME[parameter.name]
    annotation = str(parameter.annotation)
    by_type = {
        "Sequence[Sequence": [["a"]],
        "Sequence[Locator": [locator],
        "Sequence[collections": [{"a": "b"}],
        "Sequence": ["a"],
        "Mapping": {"a": "b"},
        "Locator": locator,
        "Point": POINT,
        "bool": True,
        "bytes": b"a",
        "str": "a",
        "int": 1,
        "float": 1,
    }
    return next((value for text, value in by_type.items() if text in annotation), "a")


def is_about_arguments(error):
    return (error.goal or "").startswith(("call ", "make a locator")) or "does not have it" in error.found


def test_a_wrong_argument_is_recognised(agent):
    with pytest.raises(AgentError) as caught:
        agent.app("x").get_by_role("button").click(button="fourth")
    assert is_about_arguments(caught.value)


@pytest.mark.deskhand(timeout=50)
def test_agent_accepts_every_argument_of_every_method(agent):
    app = agent.app("x")
    locator = app.get_by_role("table")
    owners = [
        agent,
        app,
        app.window("x"),
        locator,
        locator.range("A1:A1"),
        expect(locator),
        agent.plugin("x"),
    ]
    owners += [agent.fs, agent.mouse, agent.keyboard, agent.clipboard, agent.screen]
    refused, count = {}, 0
    for owner in owners:
        for name, method in inspect.getmembers(owner, inspect.ismethod):
            if name.startswith(("_", "not_")) or owner is agent and name in NOT_CALLED:
                continue
            args, options = [], {}
            for parameter in inspect.signature(method).parameters.values():
                if parameter.kind == parameter.KEYWORD_ONLY:
                    options[parameter.name] = sample(parameter, locator)
                else:
                    args.append(sample(parameter, locator))
            count += 1
            try:
                result = method(*args, **options)
                if isinstance(result, type(locator)):
                    result.count()
            except AgentError as error:
                if is_about_arguments(error):
                    refused[f"{type(owner).__name__}.{name}"] = error.message
    assert count > 130
    assert refused == {}

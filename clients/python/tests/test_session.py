import dataclasses
import datetime
import json
import logging
import os
import pickle
import re
import signal
import subprocess
from pathlib import Path

import pytest

from deskhand import Agent, AgentError


@pytest.fixture
def agent_options():
    return {"allow_read": ".", "allow_write": Path(".")}


@pytest.mark.deskhand(deny_write="private")
def test_a_denial_wins_and_a_text_is_one_value(agent):
    for path in "private/a.txt", "../a.txt":
        with pytest.raises(AgentError) as caught:
            agent.fs.write_text(path, "a")
        assert caught.value.code == "denied"
        assert not os.path.exists(path)
    assert caught.value.permission == {"kind": "write", "value": os.path.realpath("../a.txt")}
    assert pickle.loads(pickle.dumps(caught.value)).hint == caught.value.hint


def test_wrong_options_are_refused():
    with pytest.raises(TypeError, match="dryrun"):
        Agent(dryrun=True)
    with pytest.raises(AgentError, match="expected boolean or list"):
        Agent(yes="delete")
    with pytest.raises(AgentError, match='"overwite" is no class'):
        Agent(yes=["overwite"])
    with pytest.raises(AgentError, match="no such file or folder"):
        Agent(cwd="missing")


def test_a_method_of_playwright_leads_to_ours(agent):
    with pytest.raises(AttributeError, match="Use 'value'"):
        agent.app("x").get_by_label("Name").input_value()


def test_values_cross_unchanged(agent):
    data, text = bytes(range(256)) * 10_000, "中文 \u2028\n🙂" * 50_000
    agent.fs.write_bytes(Path("a.bin"), data)
    agent.fs.write_text("a.txt", text)
    assert (Path("a.bin").read_bytes(), Path("a.txt").read_text()) == (data, text)
    assert (agent.fs.read_bytes("a.bin"), agent.fs.read_text("a.txt")) == (data, text)
    agent.fs.write_table("a.csv", [{"order_id": 2**63 + 1, "dueDate": datetime.date(2027, 3, 1)}])
    assert agent.fs.read_table("a.csv") == [{"order_id": "9223372036854775809", "dueDate": "2027-03-01"}]


@pytest.mark.parametrize("pattern", [r"\Aab\Z", r"(?i)^AB$", r"^(?P<first>a)b{,1}$", r"b\\Z"])
def test_a_pattern_means_what_it_means_in_python(agent, pattern):
    lines = ["ab", "Aab", "abZ", "abb", "b\\Z"]
    Path("a.txt").write_text("\n".join(lines))
    found = [match["text"] for match in agent.fs.search(re.compile(pattern))["matches"]]
    assert found == [line for line in lines if re.search(pattern, line)] != []


def test_only_true_confirms_and_actions_are_logged(caplog):
    answers = ["no", True]
    Path("old.txt").touch()
    with Agent(allow_write=".", confirm=lambda _: answers.pop(0)) as agent, caplog.at_level(logging.INFO):
        with pytest.raises(AgentError) as caught:
            agent.fs.remove("old.txt")
        assert (caught.value.code, os.listdir()) == ("denied", ["old.txt"])
        agent.fs.remove("old.txt")
    assert os.listdir() == []
    assert [message[:15] for message in caplog.messages] == ["[ACTION] remove"]


@dataclasses.dataclass
class Order:
    number: int


def test_a_job_does_each_item_once_and_goes_on_after_a_failure(agent, caplog):
    orders = [Order(2**60), Order(2**60 + 1), Order(3)]

    def enter(order):
        if order.number == 3:
            raise ValueError("too small")
        agent.fs.write_text("log", f"{order.number}\n", append=True)
        return order

    first = agent.each("orders", orders[1:], enter, key=lambda order: order.number)
    assert [(outcome["status"], outcome.get("error")) for outcome in first] == [
        ("done", None),
        ("failed", "ValueError: too small"),
    ]
    assert 'raise ValueError("too small")' in caplog.text
    assert first[0]["item"] is first[0]["value"] is orders[1]
    second = agent.each("orders", orders, enter, key=lambda order: order.number)
    assert [outcome["status"] for outcome in second] == ["done", "skipped", "failed"]
    assert Path("log").read_text().split() == [str(2**60 + 1), str(2**60)]


def test_an_exit_ends_a_job(agent):
    begun = []

    def enter(item):
        begun.append(item)
        raise SystemExit(4)

    with pytest.raises(SystemExit):
        agent.each("job", ["a", "b"], enter)
    assert begun == ["a"]


def test_the_journal_has_the_steps_and_the_exception():
    def run():
        with Agent(allow_write=".", journal=True) as agent, agent.step("Write"):
            agent.fs.write_text("a.txt", "a")
            raise ValueError("on purpose")

    with pytest.raises(ValueError, match="on purpose"):
        run()
    history = subprocess.check_output(["agent", "history", "last", "--json"])
    run_row, *calls = map(json.loads, history.splitlines())
    assert (run_row["status"], run_row["error"].splitlines()[0]) == ("failed", "ValueError: on purpose")
    assert [call["tool"] for call in calls] == ["step_mark", "fs_write", "step_mark"]


def test_ctrl_c_ends_the_call_and_its_program():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Agent(allow_run="sh") as agent:
        with pytest.raises(KeyboardInterrupt):
            agent.run("sh", ["-c", f"echo $$ > pid; kill -INT {os.getpid()}; exec sleep 1000"], timeout=1e6)
        assert not os.path.exists(f"/proc/{Path('pid').read_text().strip()}")
        with pytest.raises(AgentError, match="closed"):
            agent.windows()


def test_the_death_of_agent_fails_the_call():
    with Agent(allow_run="sh") as agent, pytest.raises(AgentError) as caught:
        agent.run("sh", ["-c", "kill -9 $PPID"])
    assert caught.value.code == "stopped"


@pytest.mark.parametrize("program", ["/no/such/agent", "/bin/echo", "/bin/ls"])
def test_a_wrong_program_is_named(monkeypatch, program):
    monkeypatch.setenv("DESKHAND_BIN", program)
    with pytest.raises(AgentError, match=program) as caught:
        Agent()
    assert "DESKHAND_BIN" in caught.value.hint

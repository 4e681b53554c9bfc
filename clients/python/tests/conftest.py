"""test/clients/python.test.ts runs these tests, with `agent` and test/fixtures on the PATH."""

import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "工作 folder").mkdir()
    monkeypatch.chdir(tmp_path / "工作 folder")
    monkeypatch.setenv("AGENT_HOME", str(tmp_path / "home"))

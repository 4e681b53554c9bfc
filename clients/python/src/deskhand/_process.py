"""Finds, starts and ends the `agent` process."""

import os
import shutil
import subprocess
import sys
import tempfile

from ._errors import client_error

MAX_ERROR_OUTPUT = 2000
SECONDS_TO_END = 30
INSTALL_HINT = "Install Deskhand's agent command and put it on the PATH, or set DESKHAND_BIN to its path."


def find_agent() -> str:
    named = os.environ.get("DESKHAND_BIN")
    path = shutil.which(os.path.expanduser(named or "agent"))
    if path is None:
        found = f"DESKHAND_BIN is {named!r}, which is no program" if named else "it is not on the PATH"
        raise client_error("start agent", found, code="usage", hint=INSTALL_HINT)
    return path


class AgentProcess:
    def __init__(self) -> None:
        self.path = find_agent()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (`end` closes it)
        self._popen = subprocess.Popen(
            [self.path, "--internal-client"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            # The process leaves the terminal's process group, so that Ctrl+C reaches only Python.
            start_new_session=True,
        )
        assert self._popen.stdin
        assert self._popen.stdout
        self.stdin, self.stdout = self._popen.stdin, self._popen.stdout

    def end(self) -> str:
        """Stops the process, waits until it has cleaned up, and returns the end of its error output."""
        # The end of its input stops it too, but a forked child of this process may keep that pipe open.
        # On Windows, `terminate` would leave it no time to release its keys.
        if sys.platform != "win32":
            self._popen.terminate()
        try:
            self._popen.communicate(timeout=SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._popen.kill()
            self._popen.wait()
        with self._stderr as stderr:
            stderr.seek(0)
            return stderr.read()[-MAX_ERROR_OUTPUT:].decode(errors="replace").strip()

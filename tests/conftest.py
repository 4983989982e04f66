import subprocess
import sys

import pytest
from click.testing import CliRunner

from fcm_maps.cli.group import cli as group

PROGRAM = [sys.executable, "-m", "fcm_maps"]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links or file modes")


@pytest.fixture
def cli(monkeypatch):
    """Runs `fcm-maps` in this process: `cli("score", "-", stdin=...)` has exit_code, stdout and stderr."""
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(group, words, input=stdin, catch_exceptions=False, prog_name="fcm-maps")

    return run


@pytest.fixture
def program():
    """Runs `fcm-maps` as a process, and gives the CompletedProcess."""

    def run(*arguments, stdin="", **settings):
        command = [*PROGRAM, *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300, **settings)

    return run

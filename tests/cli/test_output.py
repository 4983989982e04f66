"""What Windows does differently, as far as it can be simulated."""

import errno
import io
import os
import sys

import pytest

from fcm_maps.cli.output import Output, ReaderGone


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="makes a named pipe")
def test_an_invalid_argument_on_a_pipe_means_that_its_reader_has_left(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "r+b", buffering=0), Output(str(tmp_path / "pipe")) as output:
        monkeypatch.setattr(os, "write", refuse)
        with pytest.raises(ReaderGone):
            output.line("a map")
        monkeypatch.undo()


def test_a_windows_console_is_written_through_pythons_own_stream(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with monkeypatch.context() as windows:
        for name, value in {"platform": "win32", "stdout": console, "__stdout__": console}.items():
            windows.setattr(sys, name, value)
        windows.setattr(os, "isatty", lambda _: True)
        with Output() as output:
            output.line("┌─π")
    assert output.is_terminal
    assert console.buffer.getvalue().decode() == "┌─π\n"


def test_a_finished_file_that_cannot_take_its_place_is_kept(cli, tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    target = tmp_path / "maps.csv"
    target.write_text("old")
    monkeypatch.setattr("os.replace", locked)
    result = cli("score", "K3-C0-D2/G2-N0-M1/R3-F2-O1", "-o", target)
    (kept,) = set(tmp_path.iterdir()) - {target}
    assert (result.exit_code, target.read_text(), kept.suffix) == (2, "old", ".csv")
    assert f"Access is denied; the result is kept in {kept}" in result.stderr
    assert kept.read_text().splitlines()[1].startswith("K3-C0-D2")

"""The program as a process: signals, pipes, terminals and start-up."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest

from fcm_maps.cli.group import COMMANDS
from tests.conftest import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")

GOOD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
ENDLESS = ("generate", "-p", "2", "-n", "1e10", "--threads", "1")
PATIENCE = 120  # only so that a hang fails


@contextlib.contextmanager
def running(*arguments, program=PROGRAM, **settings):
    settings = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | settings
    command = [*program, *map(str, arguments)]

    def hear_ctrl_c():  # a test run in the background would pass on its deafness
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, text=True, preexec_fn=hear_ctrl_c, **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_output(stream):
    assert select.select([stream], [], [], PATIENCE)[0]


def on_a_terminal(*arguments, until=None, **environment):
    """What the terminal shows. The program is interrupted once that matches `until`."""
    screen, terminal = os.openpty()
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_COLOR")}
    environment = inherited | {"TERM": "xterm-256color"} | environment
    shown = b""
    with running(*arguments, stdin=terminal, stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # how a terminal says that the program has left
            while select.select([screen], [], [], PATIENCE)[0]:
                shown += os.read(screen, 1 << 16)
                if until and re.search(until, shown):
                    process.send_signal(signal.SIGINT)
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize(
    "arguments",
    ["--help", "--version", "generate", "generate -p 9", *(f"{name} --help" for name in COMMANDS)],
)
def test_help_and_usage_errors_import_nothing_heavy(program, arguments):
    result = program(*arguments.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert result.returncode in (0, 2)
    assert "click" in imported
    assert not imported & {"numpy", "numba", "ortools", "fastapi", "PIL"}


@pytest.mark.parametrize("reading", [True, False])
def test_ctrl_c_leaves_a_valid_json_array(reading):
    with running(*ENDLESS, "--format", "json") as process:
        wait_for_output(process.stdout)
        process.send_signal(signal.SIGINT)
        if not reading:
            process.wait(PATIENCE)
        written, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130
    assert all(score["balanced"] for score in json.loads(written))
    assert errors.endswith("interrupted\n")


def test_ctrl_c_leaves_whole_lines_in_a_pipe_that_nobody_reads():
    with running(*ENDLESS) as process:
        wait_for_output(process.stdout)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert {len(line) for line in process.stdout} == {len(GOOD) + 1}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_puts_what_was_found_in_the_file(tmp_path, number):
    with running(*ENDLESS, "-o", tmp_path / "maps.txt") as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(PATIENCE) == 128 + number
    assert os.listdir(tmp_path) == ["maps.txt"]
    assert {len(line) for line in (tmp_path / "maps.txt").read_text().splitlines(True)} == {len(GOOD) + 1}


def test_the_first_compilation_is_announced_and_can_be_interrupted(tmp_path):
    (tmp_path / "scores.csv").write_text("precious")
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"}
    with running("score", GOOD, "-o", tmp_path / "scores.csv", env=cold) as process:
        assert "compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert (tmp_path / "scores.csv").read_text() == "precious"
    assert set(os.listdir(tmp_path)) <= {"cache", "scores.csv"}


def test_it_is_quiet_when_the_reader_leaves():
    with running(*ENDLESS) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
        assert all(line.startswith(("seed", "compiling")) for line in process.stderr)


def test_score_answers_each_line_as_it_comes():
    with running("score", "-", "--format", "jsonl") as process:
        for text in (GOOD, GOOD.replace("-", " ")):
            print(text, file=process.stdin, flush=True)
            wait_for_output(process.stdout)
            assert json.loads(process.stdout.readline())["code"] == GOOD
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "-o /dev/full"])
def test_a_full_disk_or_a_closed_stream_gets_one_line(redirection):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *PROGRAM, "rules"]
    result = subprocess.run(shell, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    assert re.fullmatch(r"error: cannot write .*\n", result.stderr)


def test_a_disk_that_fills_up_spoils_no_file(tmp_path):
    (tmp_path / "rules.toml").write_text("precious")
    shell = ["sh", "-c", 'ulimit -f 1; "$@"', "sh", *PROGRAM, "rules", "-o", "rules.toml"]
    assert subprocess.run(shell, cwd=tmp_path, capture_output=True, timeout=PATIENCE).returncode == 2
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"rules.toml": "precious"}


def test_o_writes_to_standard_output_and_to_a_named_pipe(program, tmp_path):
    expected = program("rules").stdout
    assert program("rules", "-o", "/dev/stdout").stdout == expected
    os.mkfifo(tmp_path / "pipe")
    with running("rules", "-o", tmp_path / "pipe"):
        assert (tmp_path / "pipe").read_text() == expected


def test_a_terminal_gets_a_drawn_map_in_colour_unless_it_asks_for_none():
    shown = on_a_terminal("generate", "--from", GOOD)
    assert GOOD in shown
    assert "\x1b[" in shown
    plain = on_a_terminal("generate", "--from", GOOD, NO_COLOR="1", PYTHONIOENCODING="ascii")
    assert GOOD in plain
    assert plain.isascii()
    assert plain.count("\n") > 15
    assert "\x1b" not in plain


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_drawn_map_keeps_its_shape_in_a_poor_encoding(program, encoding):
    def drawn(encoding):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return program("show", "U0-V1-W2/X0-.-Y3", env=environment, encoding=encoding).stdout

    plain, rich = drawn(encoding), drawn("utf-8")
    assert {"π", "¾", "┌"} <= set(rich)
    assert "?" not in plain
    assert list(map(len, plain.splitlines())) == list(map(len, rich.splitlines()))


def test_a_terminal_is_not_waited_on_for_a_map():
    assert on_a_terminal("score").startswith("error: give a MAP")


def test_long_work_shows_a_progress_bar():
    bar = rb"\[[^]]+\] [\d,]+ of 10,000,000,000 maps"
    assert re.search(bar, on_a_terminal(*ENDLESS, "-o", os.devnull, until=bar).encode())


WINDING_UP = """
import sys, time
from fcm_maps.cli.process import graceful, supervise

def command():
    with graceful() as cancel:
        print("searching", flush=True)
        cancel.wait()
        time.sleep(float(sys.argv[1]))
        print("the best so far")

supervise(command)
"""


@pytest.mark.parametrize(("seconds", "presses", "written"), [(0.6, 1, "the best so far\n"), (9, 2, "")])
def test_ctrl_c_lets_a_command_wind_up_unless_it_is_pressed_again(seconds, presses, written):
    with running(seconds, program=[sys.executable, "-c", WINDING_UP]) as process:
        assert process.stdout.readline() == "searching\n"
        for press in range(presses):
            time.sleep(press)
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE) == (written, "interrupted\n")
    assert process.returncode == 130

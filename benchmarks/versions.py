"""Runs one piece of code under release 1.1.0 and under today's source, each in a process of its own."""

import inspect
import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

RELEASE = "e552b25"
ROOT = Path(__file__).parent.parent
_PLACES = {"engine": "fcm_maps", "kernels": "fcm_maps/kernels", "tiles": "fcm_maps/tiles"}
_TIMER = """
import json, sys, time
for line in sys.stdin:
    start = time.process_time()
    {}(*json.loads(line))
    print(time.process_time() - start, flush=True)
"""


class Version(NamedTuple):
    """`folder` holds the package; with none, it is the installed one."""

    folder: Path | None = None

    def process(self, *arguments, **variables):
        """What `subprocess` needs to start its Python. `variables` go into the environment."""
        environment = os.environ | {"PYTHONPATH": str(self.folder or "")} | variables
        command = [sys.executable, "-P", *map(str, arguments)]
        return {"args": command, "env": environment, "stdout": subprocess.PIPE}

    def python(self, *arguments, **variables):
        return subprocess.run(**self.process(*arguments, **variables), check=True).stdout

    def call(self, function, *arguments):
        """The function must import all that it uses. Its arguments and result go through JSON."""
        call = f"import json; print(json.dumps({function.__name__}(*json.loads({json.dumps(arguments)!r}))))"
        return json.loads(self.python("-c", inspect.getsource(function) + call))

    def command_seconds(self, *arguments, **variables):
        start = time.perf_counter()
        self.python("-m", "fcm_maps", *arguments, **variables)
        return time.perf_counter() - start


def side_by_side(versions, function, cases):
    """[case, version]: the processor time of the function, which must import all that it uses.

    The versions take each case at once and on one core, so that a busy spell slows them all alike.
    """
    source = inspect.getsource(function) + _TIMER.format(function.__name__)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(subprocess.Popen(**each.process("-c", source), stdin=subprocess.PIPE))
            for each in versions
        ]
        for worker in workers if sys.platform == "linux" else ():
            os.sched_setaffinity(worker.pid, {max(os.sched_getaffinity(0))})

        def seconds(case):
            for worker in workers:
                worker.stdin.write(f"{json.dumps(case)}\n".encode())
                worker.stdin.flush()
            return [float(worker.stdout.readline()) for worker in workers]

        return np.array([seconds(case) for case in cases])


def processor_seconds(run):
    """Those of the processes that `run` starts, and of their own children. Windows does not count them."""
    before = os.times()
    run()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def fresh_release(folder):
    """Lays the release out as a package. None without git and the project's history."""
    archive = folder / "source.zip"
    try:
        subprocess.run(["git", "archive", "-o", archive, RELEASE, *_PLACES], cwd=ROOT, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder / "source")
    for name, place in _PLACES.items():
        (folder / "source" / name).rename(folder / place)
    return Version(folder)

"""Ctrl-C during a repair."""

import json
import signal
import sys

import pytest

from tests.end_to_end.test_cli_process import PATIENCE, running
from tests.support import reference

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals")]

FAR = "A0-B0-C0-D0/E0-F0-G0-H0/I0-J0-K0-L0/M0-N0-O0-P0"
# The real program, which also tells when its search first holds a repair.
WATCHED = """if True:
    import gc, os, sys, threading, time
    from fcm_maps.cli import main
    from fcm_maps.search.repair import Bounds

    def watch():
        while not any(type(each) is Bounds and vars(each).get("best") for each in gc.get_objects()):
            time.sleep(0.3)
        os.write(2, b"found one\\n")

    threading.Thread(target=watch, daemon=True).start()
    main()
"""


def test_ctrl_c_writes_the_repair_so_far(tmp_path):
    path = tmp_path / "repair.json"
    arguments = "repair", FAR, "--rule", "road_systems=8", "--time-limit", 600, "-o", path
    with running(*arguments, program=[sys.executable, "-c", WATCHED]) as process:
        assert "found one\n" in process.stderr
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    (record,) = json.loads(path.read_text())
    assert len(reference.measure(record["code"])["road_systems"]) == 8
    assert record["steps"]
    assert not record["proved"]

"""Each test upgrades a small package of kernels, which runs in a process of its own."""

import os
import subprocess
import sys

import numba
import pytest

from fcm_maps.kernels.cache import prepare_cache

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size")]

KERNEL = """
from fcm_maps.kernels import (
    amounts,
)
from fcm_maps.kernels.jit import kernel

@kernel
def answer():
    return amounts.AMOUNT
"""
PROGRAM = """
import resource, sys
import fcm_maps.kernels
fcm_maps.kernels.__path__.append(sys.argv[1])
{}
from fcm_maps.kernels.trial import answer
print(answer(), "loaded" if answer.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "trial.py").write_text(KERNEL)
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"}

    def run(amount, first="", **more):
        (tmp_path / "amounts.py").write_text(f"AMOUNT = {amount}\n")
        command = [sys.executable, "-B", "-c", PROGRAM.format(first), tmp_path]
        return subprocess.check_output(
            command, text=True, env=os.environ | settings | more, timeout=300
        ).strip()

    return run


def test_a_failed_write_after_an_upgrade_does_not_bring_back_the_old_kernel(run, tmp_path):
    assert run(1) == "1 compiled"
    assert run(2, "resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))") == "2 compiled"
    assert len(list(tmp_path.rglob("*.nbc"))) == 1
    assert run(2) == "2 compiled"
    assert run(2) == "2 loaded"


def test_two_installs_share_the_folder_and_unused_kernels_go(run, tmp_path):
    assert [run(1), run(2)] == ["1 compiled", "2 compiled"]
    for file in tmp_path.rglob("*.nbc"):
        os.utime(file, (0, 0))
    assert [run(1), run(3), run(1), run(2)] == ["1 loaded", "3 compiled", "1 loaded", "2 compiled"]


def test_a_portable_kernel_serves_until_there_is_one_for_this_processor(run, monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    assert run(1, **prepare_cache(portable=True)) == "1 compiled"
    assert run(1) == "1 loaded"
    assert run(1, **prepare_cache(portable=False)) == "1 compiled"
    max(tmp_path.rglob("*.nbc"), key=os.path.getmtime).write_bytes(b"damaged")
    assert run(1) == "1 loaded"


def test_it_runs_uncached_if_numba_has_other_internals(run):
    assert run(3, "import numba.core.compiler; del numba.core.compiler.CompileResult._reduce") == "3 compiled"

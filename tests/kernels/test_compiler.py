"""The shortcuts through Numba: they hold, they change no result, and kernels compile without them."""

import gc

import numba
import numpy as np
import pytest
from numba.core import codegen, compiler_machinery

from fcm_maps.kernels.jit import helper, kernel

VALUES = np.arange(-5, 20)
EXPECTED = sum(min(max(value, 0), 9) ** 2 for value in VALUES)


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """A kernel and its helper that nothing has compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    @helper
    def clipped(value):
        return min(max(value, 0), 9)

    def squares(values):
        total = 0
        for value in values:
            total += clipped(value) * clipped(value)
        return total

    return lambda: kernel(squares), clipped


def has_machine_code(function):
    (compiled,) = function.overloads.values()
    return bool(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def test_only_the_kernel_gets_machine_code_and_it_is_kept(trial):
    new_kernel, clipped = trial
    first, second = new_kernel(), new_kernel()
    assert first(VALUES) == second(VALUES) == EXPECTED
    assert has_machine_code(first)
    assert not has_machine_code(clipped)
    assert second.stats.cache_hits


def test_a_hosts_own_use_of_numba_is_untouched(trial):
    run_pass = compiler_machinery.PassManager._runPass
    trial[0]()(VALUES)
    assert compiler_machinery.PassManager._runPass is run_pass
    assert gc.isenabled()

    @numba.njit
    def clipped(value):
        return np.full(3, min(max(value, 0), 9))

    assert numba.njit(lambda value: clipped(value).sum())(12) == 27
    assert has_machine_code(clipped)


@pytest.mark.parametrize("hook", ["_replaced", "_run_pass", "_post_process", "KernelCache"])
def test_a_kernel_compiles_in_the_plain_way_if_a_hook_fails(trial, monkeypatch, hook):
    def gone(*_):
        raise AttributeError("this Numba has other internals")

    monkeypatch.setattr(f"fcm_maps.kernels.compiler.{hook}", gone)
    new_kernel, clipped = trial
    assert new_kernel()(VALUES) == EXPECTED
    assert type(clipped.overloads.popitem()[1].library) is codegen.JITCodeLibrary


def test_a_fault_in_a_kernel_is_reported():
    with pytest.raises(numba.TypingError, match="no_such_field"):
        kernel(lambda values: values.no_such_field)(VALUES)

"""The two decorators for all compiled code.

Both switch off Numba's reference counting, which costs more than some kernels do. So compiled
code cannot allocate: the caller passes in every array, scratch space too.
"""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compiles, on its first call, a function that Python calls."""
    dispatcher = numba.njit(**_OPTIONS | options)(function)
    with contextlib.suppress(Exception):  # if Numba's internals are not as we know them, it goes uncached
        from fcm_maps.kernels.compiler import take_over

        take_over(dispatcher)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compiles a function that only other compiled code may call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))

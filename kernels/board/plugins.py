"""Kernels that are compiled apart and called through a pointer, so only requests that use one pay for it.

A plugin takes `(board, faces, grid, state, settings)`, where `state` describes the whole map. It returns
the map's value, or `NULL`. One for a measure of every part writes `state.values` and returns how many.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.types.function_type import CompileResultWAP

from fcm_maps.kernels.bits import BYTE, Array, Record, signed
from fcm_maps.kernels.board.records import BOARD_STATE, GRID, ORIENTED_TILE
from fcm_maps.kernels.intrinsics import I8, I64, instruction
from fcm_maps.kernels.jit import helper, kernel

NULL = -1  # no value, which fails any rule
NO_SETTINGS = np.dtype([("unused", np.uint8)])
_NULL_MISS = 12.0
_FAR = 1000.0  # no value misses by more

# What a plugin looks at: only each cell's road pattern; its tile, and the totals; the planes and systems too;
# or all the state. The walk fills no more than that.
Reads = Literal["patterns", "tiles", "roads", "all"]


class Plugin:
    def __init__(self, function: Callable[..., Any], settings: np.dtype[Any], reads: Reads) -> None:
        self.settings, self.reads = settings, reads
        self._dispatcher: Any = kernel(function, no_cfunc_wrapper=False, no_cpython_wrapper=True)

    @cached_property
    def address(self) -> int:
        """Compiles it, or loads it from the cache."""
        records = map(numba.from_dtype, (GRID, BOARD_STATE, self.settings))
        signature = types.int64(types.uint16[::1], numba.from_dtype(ORIENTED_TILE)[::1], *records)
        return int(CompileResultWAP(self._dispatcher.get_compile_result(signature)).__wrapper_address__())


def plugin(
    settings: np.dtype[Any] = NO_SETTINGS, reads: Reads = "all"
) -> Callable[[Callable[..., Any]], Plugin]:
    return lambda function: Plugin(function, settings, reads)


@instruction
def _call(_: Any, function: Any, settings: Any, board: Any, faces: Any, grid: Any, state: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arguments = [*args[2:], builder.inttoptr(args[1], I8.as_pointer())]
        kind = ir.FunctionType(I64, [argument.type for argument in arguments])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), arguments)

    return types.int64(types.uint64, types.uint64, board, faces, grid, state), emit


@helper
def plugin_values(entry: Record, board: Array, faces: Array, grid: Record, state: Record) -> Any:
    """Leaves the values in `state.values`, and returns how many there are."""
    result = _call(entry.function, entry.settings, board, faces, grid, state)
    if entry.of_parts:
        return result
    state.values[0] = result
    return 1


@helper
def plugins_miss(
    plugins: Array, board: Array, faces: Array, grid: Record, state: Record, ceiling: float, miss: float
) -> float:
    """Adds to `miss`, unless all are in bounds. It may stop short once it is above `ceiling`.

    Roots of the distances are added, so that a measure that runs to hundreds does not drown the others.
    The costly plugins come last, and run only on a map that misses nothing cheaper. Till then they count as
    far off, but once in all: annealing and `count` cannot cross a higher step.
    """
    is_near = miss == 0
    for entry in plugins:
        if entry.is_costly and not is_near:
            return miss + _NULL_MISS
        state.work += entry.cost
        total = state.totals >> entry.total & BYTE
        low, high = entry.bounds[total, 0], entry.bounds[total, 1]
        state.floor, state.cap, state.excess = low, high if miss < ceiling else 0, 0
        slack = signed(min(ceiling - miss, _FAR) ** 2)
        state.too_low, state.too_high = low - slack, high + slack + 1
        for index in range(plugin_values(entry, board, faces, grid, state)):
            value = state.values[index]
            if not low <= value <= high:
                distance = max(low - value, value - high)
                miss += _NULL_MISS if value == NULL else max(math.sqrt(distance), state.excess)
        if miss > ceiling:
            break
        is_near &= entry.is_costly != 0 or miss == 0
    return miss

"""The kernels' vocabulary of bits and random numbers.

Words are uint64: mixed with a signed integer they become floats. The random generator is counter-based:
it scrambles a counter that the caller keeps.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fcm_maps.kernels.intrinsics import I1, I8, I32, I64, instruction, splat, vector_at
from fcm_maps.kernels.jit import helper

Word = Any  # a uint64 in compiled code
Array = Any
Record = Any  # one element of a structured array, passed by reference

word: Callable[[Any], Word] = np.uint64
signed: Callable[[Any], Any] = np.int64
ZERO, ONE = word(0), word(1)
BYTE = word(0xFF)
_TOP_BITS = word(0x8080808080808080)
_STRIDE, _SALT = word(0x9E3779B97F4A7C15), word(0xD1B54A32D192ED03)


@instruction
def popcount(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.cttz(args[0], I1(0))


@instruction
def pick(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, kept free of a branch that the processor would mispredict."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = builder.select(*args)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    return types.uint64(types.boolean, types.uint64, types.uint64), emit


@instruction
def scramble(_: Any, first: Any, second: Any) -> Any:
    """The two halves of a 128-bit product, folded together."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), I64)

    return types.uint64(types.uint64, types.uint64), emit


@instruction
def relabel(_: Any, labels: Any, old: Any, new: Any) -> Any:
    """Turns every `old` among 64 bytes into `new`, without a branch."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = vector_at(context, builder, labels, args[0], I64(0), 64)
        vector = builder.load(address, align=1)
        found = builder.icmp_unsigned("==", vector, splat(builder, args[1], 64))
        builder.store(builder.select(found, splat(builder, args[2], 64), vector), address, align=1)

    return types.void(labels, types.uint8, types.uint8), emit


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to bring `array[index]` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(vector_at(context, builder, array, args[0], args[1], 1), I8.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, I32, I32, I32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, I32(1), I32(3), I32(1)])

    return types.void(array, types.int64), emit


@helper
def tile_of(oriented: Word) -> Word:
    return word(oriented) >> word(2)


@helper
def with_turns(oriented: Word, turns: Word) -> Word:
    """The same tile, turned by the lowest two bits of `turns`."""
    return oriented & ~word(3) | turns & word(3)


@helper
def within(counts: Word, low: Word, high: Word) -> Any:
    """Whether each of eight byte-wide counts, all below 128, lies between its two bounds.

    A subtraction borrows a byte's top bit just where it would go below 0.
    """
    return ((counts | _TOP_BITS) - low) & ((high | _TOP_BITS) - counts) & _TOP_BITS == _TOP_BITS


@helper
def draw(state: Word) -> tuple[Word, Word]:
    """The next state, and 64 random bits."""
    state += _STRIDE
    return state, scramble(scramble(state, state ^ _SALT), _STRIDE)


@helper
def below(bits: Word, count: Word) -> Word:
    """A number below `count`, from the lowest 28 of `bits`."""
    return (bits & word(0xFFFFFFF)) * count >> word(28)


@helper
def exponential(bits: Word) -> float:
    """A number of mean 1, from the lowest 32 of `bits`."""
    return -math.log((float(bits & word(0xFFFFFFFF)) + 0.5) * 2.0**-32)

"""`Lanes` is 64 unsigned bytes in registers, one for each of 64 chains.

`& | ^ + -` and the comparisons work lane by lane, with a number too. Sums wrap around. A comparison gives a
*mask*: 255 where it holds, so subtracting a mask counts. Only the top bit of a mask is ever tested.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import for_range_slice, pointer_add

from fcm_maps.kernels.intrinsics import I8, I32, I64, VectorType, call_llvm, instruction, splat, vector_at
from fcm_maps.kernels.walk.records import CHUNK, LANES

Lanes = Any
Rows = Any  # a pointer to a run of `Lanes` in memory


_TYPE = VectorType("Lanes", 8, LANES, types.int64)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, *pair: builder.sext(builder.icmp_unsigned(sign, *pair), _TYPE.llvm)


def _top_bits(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _TYPE.llvm(None))


_TYPE.define(ir.IRBuilder.and_, operator.and_, operator.iand)
_TYPE.define(ir.IRBuilder.or_, operator.or_, operator.ior)
_TYPE.define(ir.IRBuilder.xor, operator.xor)
_TYPE.define(ir.IRBuilder.add, operator.add, operator.iadd)
_TYPE.define(ir.IRBuilder.sub, operator.sub, operator.isub)
_TYPE.define(_comparison("=="), operator.eq)
_TYPE.define(_comparison("!="), operator.ne)
_TYPE.define(_comparison("<="), operator.le)


@instruction
def in_all(_: Any, number: Any) -> Any:
    return _TYPE(types.int64), _TYPE.emitter(lambda builder, vector: vector)


@instruction
def choose(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    emit = _TYPE.emitter(lambda builder, mask, *arms: builder.select(_top_bits(builder, mask), *arms))
    return _TYPE.of(mask, chosen, otherwise), emit


@instruction
def least(_: Any, first: Any, second: Any) -> Any:
    return _TYPE.of(first, second), _TYPE.emitter(partial(call_llvm, "umin"))


@instruction
def most(_: Any, first: Any, second: Any) -> Any:
    return _TYPE.of(first, second), _TYPE.emitter(partial(call_llvm, "umax"))


@instruction
def capped_sum(_: Any, first: Any, second: Any) -> Any:
    """It stops at 255."""
    return _TYPE(_TYPE, _TYPE), _TYPE.emitter(partial(call_llvm, "uadd.sat"))


@instruction
def ones(_: Any, bits: Any) -> Any:
    """The popcount of each lane."""
    return _TYPE(_TYPE), _TYPE.emitter(partial(call_llvm, "ctpop"))


@instruction
def lanes_of(_: Any, mask: Any) -> Any:
    """A word with a bit for each lane of a mask."""

    def build(builder: Any, mask: Any) -> Any:
        return builder.zext(builder.bitcast(_top_bits(builder, mask), ir.IntType(LANES)), I64)

    return types.uint64(_TYPE), _TYPE.emitter(build)


@instruction
def rows_of(_: Any, array: Any) -> Any:
    """The array must start on a multiple of 64 bytes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # A loop over rows is short. Unrolled, it runs no faster and takes longer to compile.
        builder.function.attributes.add("optsize")
        return builder.bitcast(
            context.make_array(array)(context, builder, args[0]).data, _TYPE.llvm.as_pointer()
        )

    return types.CPointer(_TYPE)(array), emit


@instruction
def note_offsets(_: Any, offsets: Any, tiles: Any, turns: Any, width: Any) -> Any:
    """Where each lane's entry begins, in a table with `width` bytes for each turn of each tile."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        wide = ir.VectorType(I32, LANES)
        entries = builder.add(builder.mul(builder.zext(args[1], wide), wide(4)), builder.zext(args[2], wide))
        starts = builder.mul(entries, splat(builder, builder.trunc(args[3], I32), LANES))
        builder.store(starts, vector_at(context, builder, offsets, args[0], I64(0), LANES), align=4)

    return types.void(offsets, _TYPE, _TYPE, types.int64), emit


@instruction
def look_up_rows(_: Any, rows: Any, first_row: Any, table: Any, column: Any, offsets: Any) -> Any:
    """Fills 16 rows: each lane gets the 16 bytes of `table` from its own offset plus `column` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        entries = builder.gep(context.make_array(table)(context, builder, args[2]).data, [args[3]])
        starts = context.make_array(offsets)(context, builder, args[4]).data

        def shuffle(first: Any, second: Any, picks: Any) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(I32, len(picks))(list(picks)))

        def bytes_of(first: Any, lane: int) -> Any:
            offset = builder.load(builder.gep(starts, [builder.add(first, I64(lane))]))
            entry = builder.gep(entries, [builder.zext(offset, I64)])
            return builder.load(builder.bitcast(entry, ir.VectorType(I8, CHUNK).as_pointer()), align=1)

        # Interleaving four times over transposes 16 by 16 bytes. A vector holds two such squares, not all
        # four, as those would not fit in the registers of AVX2.
        width = 2 * CHUNK
        low = [part + at + side for part in (0, CHUNK) for at in range(CHUNK // 2) for side in (0, width)]
        both, out = (low, [at + CHUNK // 2 for at in low]), builder.gep(args[0], [args[1]])
        with for_range_slice(builder, I64(0), I64(LANES), I64(width)) as (first, _):
            halves = ((bytes_of(first, lane), bytes_of(first, lane + CHUNK)) for lane in range(CHUNK))
            vectors = [shuffle(*pair, range(width)) for pair in halves]
            for _ in range(4):
                pairs = zip(vectors[: CHUNK // 2], vectors[CHUNK // 2 :], strict=True)
                vectors = [shuffle(*pair, picks) for pair in pairs for picks in both]
            for row, vector in enumerate(vectors):
                offset = builder.add(first, I64(row * LANES))
                builder.store(vector, pointer_add(builder, out, offset, vector.type.as_pointer()))

    return types.void(rows, types.int64, table, types.int64, offsets), emit

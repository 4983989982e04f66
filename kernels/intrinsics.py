"""Pieces of LLVM IR, for the instructions that Numba has no name for.

A *vector* (Vec8) is eight words in registers. `& | + - << >>` work word by word, with a number too.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

I1, I8, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
_WIDTH = 8
VEC8 = np.uint64(_WIDTH)


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def splat(builder: Any, value: Any, width: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, width)(None), value, I32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, width)(None))


def vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: int) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(element, ir.VectorType(context.get_data_type(kind.dtype), width).as_pointer())


def call_llvm(name: str, builder: Any, *vectors: Any) -> Any:
    """Calls one of LLVM's own functions, whose result is of its arguments' type."""
    kind = vectors[0].type
    signature, name = ir.FunctionType(kind, [kind] * len(vectors)), f"llvm.{name}.v{kind.count}{kind.element}"
    return builder.call(get_or_insert_function(builder.module, signature, name), vectors)


class VectorType(types.Type):  # type: ignore[misc]
    """A Numba type for a vector in registers. A `number` that meets one is copied to all its elements."""

    def __init__(self, name: str, bits: int, width: int, number: Any) -> None:
        super().__init__(name)
        self.llvm, self.number = ir.VectorType(ir.IntType(bits), width), number

    def of(self, *operands: Any) -> Any:
        """The signature of a function that takes vectors and numbers, and gives a vector."""
        return self(*(kind if kind == self else self.number for kind in operands))

    def emitter(self, build: Callable[..., Any]) -> Callable[..., Any]:
        """`build` takes an IR builder, and every operand as a vector."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            llvm = self.llvm
            vectors = (
                a if a.type == llvm else splat(builder, builder.trunc(a, llvm.element), llvm.count)
                for a in args
            )
            return build(builder, *vectors)

        return emit

    def define(self, build: Callable[..., Any], *operators: Any) -> None:
        vector = self

        class Typing(AbstractTemplate):  # type: ignore[misc]
            def generic(self, args: Any, keywords: Any) -> Any:
                return vector.of(*args) if vector in args else None

        for function in operators:
            infer_global(function)(Typing)
            for operands in ((self, self), (self, self.number), (self.number, self)):
                lower_builtin(function, *operands)(self.emitter(build))


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))

_TYPE = VectorType("Vec8", 64, _WIDTH, types.uint64)
_TYPE.define(ir.IRBuilder.and_, operator.and_)
_TYPE.define(ir.IRBuilder.or_, operator.or_)
_TYPE.define(ir.IRBuilder.add, operator.add)
_TYPE.define(ir.IRBuilder.sub, operator.sub)
_TYPE.define(ir.IRBuilder.shl, operator.lshift)
_TYPE.define(ir.IRBuilder.lshr, operator.rshift)


@instruction
def read_vector(_: Any, words: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(vector_at(context, builder, words, args[0], args[1], _WIDTH), align=8)

    return _TYPE(words, types.uint64), emit


@instruction
def write_vector(_: Any, words: Any, first: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], vector_at(context, builder, words, args[0], args[1], _WIDTH), align=8)

    return types.void(words, types.uint64, _TYPE), emit


@instruction
def popcounts(_: Any, bits: Any) -> Any:
    """Of each word of a vector, or of a single word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call_llvm("ctpop", builder, args[0]) if bits == _TYPE else builder.ctpop(args[0])

    return (_TYPE(_TYPE) if bits == _TYPE else types.int64(types.uint64)), emit


@instruction
def negatives(_: Any, vector: Any) -> Any:
    """Bit i is the top bit of word i."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_signed("<", args[0], _TYPE.llvm(None)), I8), I64)

    return types.uint64(_TYPE), emit

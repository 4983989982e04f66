"""Makes Numba compile our kernels in half the time. This file and cache.py hold all our private hooks.

The shortcuts hold only while one of our kernels compiles. Numba's lock keeps every other compile out
for that time, so a host's own use of Numba is untouched. If a hook fails, Numba compiles in its plain way.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

from numba.core import codegen, compiler_machinery, postproc, transforms, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from fcm_maps.kernels.cache import KernelCache
from fcm_maps.kernels.waiting import clock, heed, in_background


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The LLVM code of one function.

    Numba optimizes each helper and makes machine code for it, and then does both again inside each caller.
    Here a helper is only simplified, and the rest is done once, for the kernel.
    """

    def _is_helper(self) -> bool:
        """A kernel has a wrapper, through which Python or a pointer calls it."""
        return not any(
            each.name.startswith(("_ZN7cpython", "cfunc.")) for each in self._final_module.functions
        )

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:  # reference counting, which is off
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        if not module.name.endswith("wrapper"):
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        if not self._is_helper():  # Numba runs a first set of passes too, to prune reference counts
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        is_loaded = self._shared_module is not None
        if is_loaded or not self._is_helper():
            super()._finalize_final_module()
        self._finalized = True


def _run_pass(manager: Any, index: int, step: Any, state: Any) -> None:
    """Numba's own first describes the arguments for its listeners, and our record types are long."""
    if index == 0:  # between two functions, so that no work is lost
        heed()
    step.analysis = manager._analysis
    step.run_initialization(state)
    step.run_pass(state)
    step.run_finalizer(state)


def _post_process(processor: Any, *_: Any, **__: Any) -> None:
    """Numba's own also finds where each variable dies, which only reference counting needs."""
    function = processor.func_ir
    function.blocks = transforms.canonicalize_cfg(function.blocks)
    function.variable_lifetime = postproc.VariableLifetime(function.blocks)
    function.generator_info = None


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


def _remembered(get_call_type: Callable[..., Any]) -> Callable[..., Any]:
    """Numba works out the type of `a & b` anew at each use, and in each round of its inference."""
    recall = cache(lambda function, context, kinds: get_call_type(function, context, kinds, {}))
    return lambda function, context, kinds, keywords: (
        get_call_type(function, context, kinds, keywords)
        if keywords
        else recall(function, context, tuple(kinds))
    )


@contextmanager
def _shortcuts(context: Any) -> Iterator[None]:
    generator = context.codegen()
    set_env = generator.set_env

    def set_env_of_kernel(name: str, environment: Any) -> None:
        if generator._engine.get_global_value_address(name):  # a helper has no machine code to hold it
            set_env(name, environment)

    with ExitStack() as undo:
        if gc.isenabled():  # a compile makes millions of objects, and nearly all live to its end
            gc.disable()
            undo.callback(gc.enable)
        context.refresh()  # builds Numba's runtime, which needs the plain way
        for replacement in (
            (generator, "_library_class", _Library),
            (generator, "set_env", set_env_of_kernel),
            (compiler_machinery.PassManager, "_runPass", _run_pass),
            (postproc.PostProcessor, "run", _post_process),
            (types.BaseFunction, "get_call_type", _remembered(types.BaseFunction.get_call_type)),
        ):
            undo.enter_context(_replaced(*replacement))
        yield


def take_over(dispatcher: Any) -> None:
    """Gives a kernel our cache and the shortcuts, and compiles it where a cancel need not wait for it."""
    kept = KernelCache(dispatcher.py_func)
    load_or_compile, compile_plainly = dispatcher.compile, dispatcher._compiler.compile

    def compile_quickly(*signature: Any) -> Any:
        with clock.stopped():
            with suppress(Exception), _shortcuts(dispatcher.targetctx):
                return compile_plainly(*signature)
            return compile_plainly(*signature)

    def get(signature: Any) -> Any:
        with global_compiler_lock, kept.claim(signature, dispatcher.targetctx):
            return load_or_compile(signature)

    def get_in_background(signature: Any) -> Any:
        is_nested = global_compiler_lock.is_locked()  # by this thread: another kernel calls this one
        return get(signature) if is_nested else in_background(lambda: get(signature))

    dispatcher._cache = kept
    dispatcher._compiler.compile = compile_quickly
    dispatcher.compile = get_in_background

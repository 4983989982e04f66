"""Compiled kernels on disk, in the user's cache folder."""

import contextlib
import hashlib
import os
import pickle
import re
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core import caching, compiler, serialize

from fcm_maps.kernels.waiting import clock

_PORTABLE = "generic"  # LLVM's name for a processor with only the instructions that all of its family have
_COMPILER = "fcm_maps.kernels.compiler"
_PATIENCE = 120  # seconds to wait for another process that compiles the same kernel
_UNUSED_SECONDS = 30 * 24 * 3600  # after which a file is removed
_IMPORT = re.compile(r"^(?:from|import) (fcm_maps[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def _source(module: str) -> str:
    return Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")


@cache
def _imports(module: str) -> set[str]:
    """Our modules that it imports as it loads."""
    named = {
        name
        for package, members in _IMPORT.findall(_source(module))
        for name in (package, *(f"{package}.{member}" for member in re.findall(r"\w+", members)))
    }
    return named & sys.modules.keys()


@cache
def _stamp(module: str) -> str:
    """Covers Numba's version, our way of compiling, a module, and all that it imports of ours."""
    modules: set[str] = set()
    while (wider := {module, _COMPILER}.union(modules, *map(_imports, modules))) != modules:
        modules = wider
    parts = [numba.__version__, str(numba.config.BOUNDSCHECK), *map(_source, sorted(modules))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def cache_folder() -> Path:
    named = numba.config.CACHE_DIR
    return Path(named, "fcm-maps") if named else platformdirs.user_cache_path("fcm-maps", appauthor=False)


def prepare_cache(portable: bool) -> dict[str, str]:
    """Raises an OSError if it cannot be written. Returns the environment for a process that is to fill it."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache_folder()).close()
    if portable:
        return {"NUMBA_CPU_NAME": _PORTABLE, "NUMBA_CPU_FEATURES": ""}
    return {"NUMBA_CPU_NAME": numba.config.CPU_NAME or get_host_cpu_name()}


@cache
def _remove_unused() -> None:
    for file in cache_folder().glob("*.nbc*"):
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                file.unlink()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One file a compiled kernel, named by a hash of all that its code depends on.

    So any number of installs and processes can share the folder. Numba's own cache notices changes in a
    function's file only, lies inside the package, and fails the call on a bad disk.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._stamp = _stamp(function.__module__)

    def _file(self, signature: Any, processor: tuple[str, ...]) -> Path:
        key = repr((self._stamp, sys.implementation.cache_tag, str(signature), processor))
        return cache_folder() / f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"

    def _files(self, signature: Any, context: Any) -> list[Path]:
        """The one for this processor, and then the portable one, unless a processor was asked for by name."""
        own = context.codegen().magic_tuple()
        processors = [own] if numba.config.CPU_NAME else [own, (own[0], _PORTABLE, "")]
        return [self._file(signature, processor) for processor in processors]

    @contextlib.contextmanager
    def claim(self, signature: Any, context: Any) -> Iterator[None]:
        """Of several processes that lack a kernel, one compiles it, and the others wait and then load it."""
        files = self._files(signature, context)
        with contextlib.ExitStack() as held:
            if not any(map(os.path.exists, files)):
                held.enter_context(clock.stopped())
                from filelock import FileLock

                with contextlib.suppress(OSError, NotImplementedError):  # it only saves work
                    held.enter_context(FileLock(f"{files[0]}.lock", _PATIENCE))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        for file in self._files(signature, context):
            with contextlib.suppress(Exception):  # a damaged file can fail to unpickle in any way
                content = file.read_bytes()
                # This imports all that Numba can compile, a fifth of a short run. Few kernels call any of it.
                if b"NRT_" in content:
                    context.refresh()
                compiled = compiler.CompileResult._rebuild(context, *pickle.loads(content))
                with contextlib.suppress(OSError):
                    os.utime(file)
                return compiled
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            if compiled.library.has_dynamic_globals:  # addresses of this process
                return
            file = self._file(signature, compiled.codegen.magic_tuple())
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_stem(uuid.uuid4().hex)
            try:
                draft.write_bytes(serialize.dumps(compiled._reduce()))
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
            _remove_unused()

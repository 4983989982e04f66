"""Compiled kernels on disk. All our use of Numba's internals for that is here."""

import contextlib
import hashlib
import os
import pickle
import re
import sys
import time
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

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
    """Covers Numba's version, a module, and all of ours that it imports, directly or not."""
    modules: set[str] = set()
    while (wider := {module}.union(modules, *map(_imports, modules))) != modules:
        modules = wider
    parts = [numba.__version__, str(numba.config.BOUNDSCHECK), *map(_source, sorted(modules))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def cache_folder() -> Path:
    named = numba.config.CACHE_DIR
    return Path(named, "fcm-maps") if named else platformdirs.user_cache_path("fcm-maps", appauthor=False)


@cache
def _remove_unused() -> None:
    for file in cache_folder().glob("*.nbc"):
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

    def _file(self, signature: Any, codegen: Any) -> Path:
        key = repr((self._stamp, sys.implementation.cache_tag, str(signature), codegen.magic_tuple()))
        return cache_folder() / f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(Exception):  # a damaged file can fail to unpickle in any way
            file = self._file(signature, context.codegen())
            compiled = compiler.CompileResult._rebuild(context, *pickle.loads(file.read_bytes()))
            with contextlib.suppress(OSError):
                os.utime(file)
            return compiled
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            if compiled.library.has_dynamic_globals:  # addresses of this process
                return
            file = self._file(signature, compiled.codegen)
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_stem(uuid.uuid4().hex)
            try:
                draft.write_bytes(serialize.dumps(compiled._reduce()))
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
            _remove_unused()

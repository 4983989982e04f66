"""Balanced maps for Food Chain Magnate.

The names in `__all__` are the public API, which `__init__.pyi` lists. Each is imported on first use, so that
importing the package loads neither Numba nor OR-Tools.
"""

import os
from importlib import import_module

__version__ = "1.2.0"

with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as _stub:
    _HOMES = {words[3]: words[1] for words in map(str.split, _stub) if words[:1] == ["from"]}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

# SPDX-License-Identifier: MIT OR Apache-2.0
"""Object-based image and terrain analysis.

Each tool is a function, made from the library's own declaration of it::

    result = arpent.segment("image.tif", scale=[30, 80], polygons="objects.gpkg")
    print(result.summary["objects"])

`dir(arpent)` lists the tools, and `help(arpent.segment)` explains one.
"""

from __future__ import annotations

from typing import Any

from ._errors import (
    Cancelled,
    Error,
    InputError,
    InternalError,
    LibraryError,
    MemoryBudgetError,
    OutputError,
    UsageError,
)
from ._functions import functions as _functions
from ._raster import Raster
from ._result import Result
from ._run import describe, run
from ._table import Layer, Table

__all__ = [
    "Cancelled",
    "Error",
    "InputError",
    "InternalError",
    "Layer",
    "LibraryError",
    "MemoryBudgetError",
    "OutputError",
    "Raster",
    "Result",
    "Table",
    "UsageError",
    "describe",
    "run",
]


def __getattr__(name: str) -> Any:
    # The library is loaded on first use, so that importing never fails.
    if name == "__version__":
        return describe()["version"]
    if not name.startswith("_") and name in _functions():
        return _functions()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_functions()]

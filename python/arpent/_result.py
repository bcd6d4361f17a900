"""What a tool gives back."""

from __future__ import annotations

import json
from ctypes import c_char_p, c_int, c_size_t, c_void_p, string_at
from typing import Any

from ._context import Context, Handle, encoded
from ._raster import Raster
from ._table import Layer, Table

_RASTER, _LAYER, _TABLE = 1, 2, 3


class Result:
    """A tool's figures and outputs. Each output is an attribute, such as `result.polygons`.

    It is a `Raster`, a `Layer`, a `Table` or a file's `bytes`, whether it was kept or written.
    """

    def __init__(self, handle: Handle, messages: list[str]) -> None:
        context = Context()
        self._handle = handle
        #: As `arpent TOOL --json` prints it. Its "outputs" are the paths that were written.
        self.summary: dict[str, Any] = json.loads(context.text("result_summary", handle))
        #: The lines that the tool had for its user.
        self.messages = messages
        self._outputs: dict[str, tuple[int, int]] = {}
        self._opened: dict[str, list[Any]] = {}
        for index in range(*context.get([c_size_t], "result_count", handle)):
            facts = context.get([c_char_p, c_int, c_size_t], "result_output", handle, index)
            self._outputs[facts[0].decode()] = facts[1], facts[2]

    def levels(self, name: str) -> list[Any]:
        """Every level of a layer or table, finest first. A raster has its levels as bands."""
        if name not in self._outputs:
            made = ", ".join(self._outputs) or "none"
            raise AttributeError(
                f"the result has no output '{name}' (it has {made}); "
                "ask for an output with a path, or with True to keep it in memory"
            )
        if name not in self._opened:
            kind, count = self._outputs[name]
            self._opened[name] = [self._open(name, kind, level) for level in range(count)]
        return list(self._opened[name])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.levels(name)[0]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._outputs]

    def __repr__(self) -> str:
        return f"<arpent.Result with {', '.join(['summary', *self._outputs])}>"

    def _open(self, name: str, kind: int, level: int) -> Any:
        context, which = Context(), (self._handle, encoded(name))
        if kind == _RASTER:
            return Raster(context.new("raster", "result_raster", *which))
        if kind == _LAYER:
            return Layer(context.new("layer", "result_layer", *which, level))
        if kind == _TABLE:
            return Table(context.new("table", "result_table", *which, level))
        paths = self.summary["outputs"].get(name)
        if paths:
            with open(paths[level], "rb") as file:
                return file.read()
        return string_at(*context.get([c_void_p, c_size_t], "result_bytes", *which))

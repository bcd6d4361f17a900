"""Python values as an `arpent_args`."""

from __future__ import annotations

import os
from typing import Any, Iterable, Mapping

from ._context import Context, Handle, encoded


class Data:
    """A raster, layer or table that the library holds."""

    #: As in `arpent_{kind}_write`.
    _kind: str
    _handle: Handle

    def write(self, path: str | os.PathLike[str], overwrite: bool = False, co: Any = None) -> None:
        """Writes a file, whose extension chooses the format. `co` holds GDAL's creation options."""
        args, context = Args(), Context()
        args.add_values("overwrite", overwrite)
        args.add_values("co", co, many=True)
        name = f"{self._kind}_write"
        context.attend(lambda: context.call(name, self._handle, encoded(path), args.handle))


class Args:
    def __init__(self) -> None:
        self._context = Context()
        self.handle = self._context.new("args", "args_new")

    def add_values(self, name: str, value: Any, many: bool = False) -> None:
        """Adds a value as it would be typed. Unless the option takes `many`, commas join a list."""
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        if value is None:
            return
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        items = list(value) if is_list else [value]
        if is_list and items and not many:
            items = [",".join(map(str, items))]
        for item in items:
            text = encoded(item if isinstance(item, os.PathLike) else str(item))
            self._context.call("args_add_text", self.handle, encoded(name), text)

    def add_data(self, name: str, data: Data) -> None:
        self._context.call(f"args_add_{data._kind}", self.handle, encoded(name), data._handle)
        self.handle.borrowed.append(data)

    def keep(self, name: str) -> None:
        self._context.call("args_keep", self.handle, encoded(name))

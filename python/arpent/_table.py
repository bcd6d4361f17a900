"""Tables and vector layers that tools give."""

from __future__ import annotations

from array import array
from ctypes import c_char_p, c_int, c_size_t, c_void_p, string_at
from typing import Any

from ._args import Data
from ._context import Context, Handle

_INTEGER, _TEXT = 1, 3
_EMPTY = -(2**63)


class Table(Data):
    """Rows of named fields. `pandas.DataFrame(dict(table))` converts it."""

    _kind = "table"

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._table: Any = handle

    def __len__(self) -> int:
        return self._size()[0]

    def keys(self) -> list[str]:
        """The names of the fields."""
        return list(self._fields())

    def __iter__(self) -> Any:
        return iter(self.keys())

    def __getitem__(self, name: str) -> Any:
        """A column: a list of text, or an `array.array` that `numpy.asarray` takes without a copy.

        Empty cells are None in text and NaN in numbers, so integers with gaps come as floats.
        """
        (field, kind), rows, context = self._fields()[name], len(self), Context()
        if kind == _TEXT:
            return [context.text("table_text", self._table, field, row) for row in range(rows)]
        column: array[Any] = array("q" if kind == _INTEGER else "d", [0]) * rows
        if rows and kind == _INTEGER:
            address = column.buffer_info()[0]
            context.call("table_integers", self._table, field, _EMPTY, address, rows)
            if _EMPTY in column:
                column = array("d", [0]) * rows
        if rows and column.typecode == "d":
            context.call("table_numbers", self._table, field, column.buffer_info()[0], rows)
        return column

    def __repr__(self) -> str:
        return f"<arpent.{type(self).__name__} of {len(self)} rows: {', '.join(self)}>"

    def _size(self) -> list[int]:
        return Context().get([c_size_t] * 2, "table_size", self._table)

    def _fields(self) -> dict[str, tuple[int, int]]:
        """The position and type of each."""
        context, fields = Context(), {}
        for field in range(self._size()[1]):
            name, kind = context.get([c_char_p, c_int], "table_field", self._table, field)
            fields[name.decode()] = field, kind
        return fields


class Layer(Table):
    """A table whose rows each have a geometry."""

    _kind = "layer"

    def __init__(self, handle: Handle) -> None:
        super().__init__(handle)
        (self._table,) = Context().get([c_void_p], "layer_table", handle)

    @property
    def crs(self) -> str | None:
        """As WKT."""
        return Context().text("layer_crs", self._handle) or None

    def geometries(self) -> list[bytes | None]:
        """Each row's geometry as well-known binary, for `shapely.from_wkb`."""
        context, types = Context(), [c_void_p, c_size_t]
        rows = (context.get(types, "layer_geometry", self._handle, row) for row in range(len(self)))
        return [string_at(address, size) if address else None for address, size in rows]

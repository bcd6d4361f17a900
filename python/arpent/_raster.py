"""Rasters: files, the caller's arrays, and the outputs of tools."""

from __future__ import annotations

import math
import os
from ctypes import c_double, c_int, c_size_t, c_ssize_t
from typing import Any, Sequence

from ._args import Data
from ._buffer import TYPES, Buffer
from ._context import Context, Handle, encoded
from ._errors import UsageError


class Raster(Data):
    """A raster that any tool takes, and that `numpy.asarray` reads."""

    _kind = "raster"

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Raster:
        """Any file that GDAL reads."""
        return cls(Context().new("raster", "raster_from_path", encoded(path)))

    @classmethod
    def from_array(
        cls,
        array: Any,
        transform: Any = None,
        crs: Any = None,
        nodata: float | None = None,
        band_names: Sequence[str] = (),
        bands_last: bool | None = None,
    ) -> Raster:
        """Places an array of (rows, columns) or (bands, rows, columns) on the map, without a copy.

        `transform` is GDAL's geotransform or rasterio's Affine; by default cells are 1 by 1.
        `crs` is WKT or a code such as "EPSG:32611". NaN and masked cells always mean no data.
        `bands_last` says that the array is (rows, columns, bands), as pictures are.
        """
        buffer, context = Buffer(array), Context()
        (bands, band), (height, row), (width, column) = _axes(buffer, bands_last)
        strides = (c_ssize_t * 3)(column, row, band)
        layout = (buffer.address, buffer.cell_type, width, height, bands, strides)
        handle = context.new("raster", "raster_from_buffer", *layout)
        handle.borrowed.append(buffer)
        if transform is not None:
            numbers = transform.to_gdal() if hasattr(transform, "to_gdal") else transform
            if len(numbers) != 6:
                raise UsageError(f"a geotransform has 6 numbers, not {len(numbers)}")
            context.call("raster_set_geotransform", handle, (c_double * 6)(*numbers))
        if crs is not None:
            context.call("raster_set_crs", handle, encoded(str(crs)))
        if nodata is not None:
            context.call("raster_set_nodata", handle, nodata)
        for index, name in enumerate(band_names):
            context.call("raster_set_band_name", handle, index, encoded(name))
        return cls(handle)

    @property
    def shape(self) -> tuple[int, ...]:
        """(rows, columns) for one band, and otherwise (bands, rows, columns)."""
        width, height, bands = self._size()
        return (height, width) if bands == 1 else (bands, height, width)

    @property
    def dtype(self) -> str:
        """NumPy's name for the type in which the cells are stored."""
        return TYPES[int(Context().get([c_int], "raster_type", self._handle)[0]) - 1]

    @property
    def transform(self) -> tuple[float, ...]:
        """The geotransform, in GDAL's order."""
        numbers = (c_double * 6)()
        Context().call("raster_geotransform", self._handle, numbers)
        return tuple(numbers)

    @property
    def crs(self) -> str | None:
        """As WKT."""
        return Context().text("raster_crs", self._handle) or None

    @property
    def nodata(self) -> float | None:
        """The number that means no data in the first band, if one does."""
        (value,) = Context().get([c_double], "raster_nodata", self._handle, 0)
        return None if math.isnan(value) else float(value)

    @property
    def band_names(self) -> list[str]:
        context, bands = Context(), range(self._size()[2])
        return [context.text("raster_band_name", self._handle, band) for band in bands]

    def read(self, dtype: Any = None, window: Sequence[int] | None = None) -> Any:
        """The cells as a new NumPy array. `window` is (column, row, width, height).

        Cells without data are NaN in the float types, and otherwise `nodata`, or 0.
        """
        import numpy

        name = numpy.dtype(dtype or self.dtype).name
        if name not in TYPES:
            raise UsageError(f"cells are read as one of {', '.join(TYPES)}, not {name}")
        if window is not None and (len(window) != 4 or min(window) < 0):
            raise UsageError("a window is (column, row, width, height), none of them negative")
        part = None if window is None else (c_size_t * 4)(*window)
        shape = self.shape if part is None else (*self.shape[:-2], part[3], part[2])
        cells, context, code = numpy.empty(shape, name), Context(), TYPES.index(name) + 1
        context.attend(
            lambda: context.call(
                "raster_read", self._handle, part, code, cells.ctypes.data, cells.nbytes
            )
        )
        return cells

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a raster is held in tiles, so an array of it is always a copy")
        # NumPy converts to the types that the library lacks.
        return self.read(dtype if str(dtype) in TYPES else None)

    def __repr__(self) -> str:
        return f"<arpent.Raster {self.shape} {self.dtype}>"

    def _size(self) -> list[int]:
        return Context().get([c_size_t] * 3, "raster_size", self._handle)


def _axes(buffer: Buffer, bands_last: bool | None) -> list[tuple[int, int]]:
    """The length and stride of the bands, the rows and the columns."""
    axes, shape = list(zip(buffer.shape, buffer.strides)), buffer.shape
    if len(axes) == 2:
        return [(1, 0), *axes]
    if len(axes) != 3:
        raise UsageError(f"a raster is (rows, columns) or (bands, rows, columns), not {shape}")
    if bands_last is None and shape[2] <= 4 < min(shape[:2]):
        raise UsageError(
            f"an array of {shape} would be {shape[0]} bands; "
            "say which is meant, as in Raster.from_array(array, bands_last=True)"
        )
    return [axes[2], *axes[:2]] if bands_last else axes

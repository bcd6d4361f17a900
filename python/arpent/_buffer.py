"""Borrows the memory of an array through the buffer protocol, so that NumPy is never needed."""

from __future__ import annotations

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_ssize_t, c_void_p, py_object
from typing import Any

from ._errors import UsageError

#: `arpent_type`, from 1, by NumPy's names.
TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"]
_FORMATS = {**dict(zip("BbHhIifd", TYPES)), "?": "uint8"}
_NATIVE = "@=" + ("<" if sys.byteorder == "little" else ">")
_STRIDED_WITH_FORMAT = 0x1C


class _View(ctypes.Structure):
    """CPython's `Py_buffer`. ctypes' own `from_buffer` refuses read-only and strided arrays."""

    _fields_ = (
        ("buf", c_void_p),
        ("obj", c_void_p),
        ("len", c_ssize_t),
        ("itemsize", c_ssize_t),
        ("readonly", c_int),
        ("ndim", c_int),
        ("format", c_char_p),
        *((name, c_void_p) for name in ("shape", "strides", "suboffsets", "internal")),
    )


_get = ctypes.PYFUNCTYPE(c_int, py_object, POINTER(_View), c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release = ctypes.PYFUNCTYPE(None, POINTER(_View))(("PyBuffer_Release", ctypes.pythonapi))


class Buffer:
    """The cells of an array, which stay in place for as long as this lives."""

    def __init__(self, array: Any) -> None:
        try:
            self._memory = memoryview(_usable(array))
        except (TypeError, ValueError):
            raise UsageError(f"a {type(array).__name__} is neither a path nor an array") from None
        cell_type = _cell_type(self._memory)
        if cell_type is None:
            raise UsageError(f"an array's cells must be one of {', '.join(TYPES)}")
        self.cell_type = TYPES.index(cell_type) + 1
        self.shape, self.strides = self._memory.shape or (), self._memory.strides or ()
        view = _View()
        _get(self._memory, view, _STRIDED_WITH_FORMAT)
        self.address = view.buf
        _release(view)


def _cell_type(memory: memoryview) -> str | None:
    return _FORMATS.get(memory.format.lstrip(_NATIVE))


def _usable(array: Any) -> Any:
    """`array` itself, unless it is one of NumPy's that the library cannot take as it is."""
    if hasattr(array, "filled") and array.mask.any():
        return array.astype("float32" if array.itemsize < 4 else "float64").filled(float("nan"))
    is_real = hasattr(array, "astype") and array.dtype.kind in "iuf"
    return array.astype("float64") if is_real and not _cell_type(memoryview(array)) else array

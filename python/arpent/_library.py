"""Finds the shared library, and declares the functions of `arpent.h` that are used."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import LibraryError

FILE = "libarpent.so"
SONAME = f"{FILE}.0"

PROGRESS = ctypes.CFUNCTYPE(c_int, c_double, c_char_p, c_void_p)
LOG = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)

_ptr, _text, _size = c_void_p, c_char_p, c_size_t

#: The arguments after the context. Each returns a status.
CALLS: dict[str, list[Any]] = {
    "context_set_progress": [PROGRESS, _ptr],
    "context_set_log": [LOG, _ptr],
    "raster_from_path": [_text, _ptr],
    "raster_from_buffer": [_ptr, c_int, _size, _size, _size, _ptr, _ptr],
    "raster_set_geotransform": [_ptr, _ptr],
    "raster_set_crs": [_ptr, _text],
    "raster_set_nodata": [_ptr, c_double],
    "raster_set_band_name": [_ptr, _size, _text],
    "raster_size": [_ptr, _ptr, _ptr, _ptr],
    "raster_type": [_ptr, _ptr],
    "raster_geotransform": [_ptr, _ptr],
    "raster_crs": [_ptr, _ptr],
    "raster_band_name": [_ptr, _size, _ptr],
    "raster_nodata": [_ptr, _size, _ptr],
    "raster_read": [_ptr, _ptr, c_int, _ptr, _size],
    "raster_write": [_ptr, _text, _ptr],
    "layer_table": [_ptr, _ptr],
    "layer_crs": [_ptr, _ptr],
    "layer_geometry": [_ptr, _size, _ptr, _ptr],
    "layer_write": [_ptr, _text, _ptr],
    "table_size": [_ptr, _ptr, _ptr],
    "table_field": [_ptr, _size, _ptr, _ptr],
    "table_numbers": [_ptr, _size, _ptr, _size],
    "table_integers": [_ptr, _size, c_int64, _ptr, _size],
    "table_text": [_ptr, _size, _size, _ptr],
    "table_write": [_ptr, _text, _ptr],
    "args_new": [_ptr],
    "args_add_text": [_ptr, _text, _text],
    "args_add_raster": [_ptr, _text, _ptr],
    "args_add_layer": [_ptr, _text, _ptr],
    "args_add_table": [_ptr, _text, _ptr],
    "args_keep": [_ptr, _text],
    "result_summary": [_ptr, _ptr],
    "result_count": [_ptr, _ptr],
    "result_output": [_ptr, _size, _ptr, _ptr, _ptr],
    "result_raster": [_ptr, _text, _ptr],
    "result_layer": [_ptr, _text, _size, _ptr],
    "result_table": [_ptr, _text, _size, _ptr],
    "result_bytes": [_ptr, _text, _ptr, _ptr],
    "describe": [_text, _ptr],
    "run": [_text, _ptr, _ptr],
}


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    """The one named by ARPENT_LIBRARY, or else the one beside this file, or else the system's."""
    beside = Path(__file__).with_name(FILE)
    path = os.environ.get("ARPENT_LIBRARY") or (str(beside) if beside.exists() else SONAME)
    try:
        loaded = ctypes.CDLL(path)
        for name, arguments in CALLS.items():
            getattr(loaded, f"arpent_{name}").argtypes = [_ptr, *arguments]
    except (OSError, AttributeError) as cause:
        advice = f"install Arpent, or set ARPENT_LIBRARY to the path of its {FILE}"
        raise LibraryError(f"cannot load Arpent's library ({cause}); {advice}") from None
    loaded.arpent_context_error.restype = _text
    for kind in ("raster", "layer", "table", "args", "result"):
        getattr(loaded, f"arpent_{kind}_free").restype = None
    return loaded

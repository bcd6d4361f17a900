import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ARPENT_BUILD", ROOT / "target/release")).resolve()
os.environ["ARPENT_LIBRARY"] = str(BUILD / "libarpent.so")


@pytest.fixture(scope="session")
def landsat():
    return ROOT / "examples/data/landsat.tif"


@pytest.fixture(scope="session")
def command():
    """Runs the command line, and gives its summary."""

    def run(*words):
        done = subprocess.run(
            [BUILD / "arpent", *map(str, words), "--json"], check=True, stdout=subprocess.PIPE
        )
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def cells_of(tmp_path_factory):
    """Reads a file as (bands, rows, columns) with GDAL's programs, not with Arpent."""

    def read(path, dtype):
        raw = tmp_path_factory.mktemp("raw") / "cells.bin"
        subprocess.run(
            ["gdal_translate", "-q", "-of", "ENVI", "-co", "INTERLEAVE=BSQ", path, raw], check=True
        )
        width, height = json.loads(subprocess.check_output(["gdalinfo", "-json", path]))["size"]
        return np.fromfile(raw, dtype).reshape(-1, height, width)

    return read


@pytest.fixture
def quarters():
    """Four uniform squares of 8 by 8 cells, and so four objects."""
    return np.kron([[10, 80], [160, 240]], np.ones((8, 8))).astype("uint8")
